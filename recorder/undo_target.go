package recorder

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/git"
	"guard/interceptors/hints"
)

// This file chooses what to undo or redo. It goes by the order of the rows, since a clock can step back.

// inFolder selects the rows that worked in the folder ?1, whose id is ?2, under any name that it had.
func inFolder(column string) string {
	return ` AND (root = ?1 OR ` + column + ` IN (SELECT id FROM folders WHERE folder = ?2))`
}

// NextUndo plans the next step back in a worktree: the rest of an undo that was cut off, or else
// the latest task that changed something and has not been taken back. One that an undo has
// passed over counts again once some of it can go back.
func (s *Store) NextUndo(here git.Project) (*Undo, error) {
	if plan, err := s.planUnfinished(here); plan != nil || err != nil {
		return plan, err
	}
	tasks, err := Collect(read(s, scanRef, selectRefs(TaskRef)+inFolder("session")+` AND imported = ''
		AND NOT EXISTS (SELECT 1 FROM evidence WHERE task = tasks.id AND fact = 'undone')
		AND (ended = 0 OR EXISTS (SELECT 1 FROM sessions s WHERE s.id = session AND s.ended = 0)
			OR EXISTS (SELECT 1 FROM files WHERE task = tasks.id AND attributed AND time > 0)
			OR EXISTS (SELECT 1 FROM git_changes WHERE task = tasks.id)) ORDER BY rowid DESC`, here.Root, folderID(here.Root)))
	if err != nil {
		return nil, err
	}
	latest, found, err := first(read(s, scanRef, selectRefs(TaskRef)+inFolder("session")+` ORDER BY rowid DESC LIMIT 1`,
		here.Root, folderID(here.Root)))
	if !found {
		return nil, cmp.Or(err, s.noTaskIn(here))
	}
	latestTried, err := s.wasTried(latest.ID)
	if err != nil {
		return nil, err
	}
	var stuck []Ref
	for i, task := range tasks {
		plan, err1 := s.PlanUndo(task, here)
		tried, err2 := s.wasTried(task.ID)
		if err := cmp.Or(err1, err2); err != nil {
			return nil, err
		}
		if plan.Partial && i+1 < len(tasks) {
			plan.Earlier = tasks[i+1].ID
		}
		if plan.HasSteps() || plan.Partial && !tried {
			if task.ID != latest.ID && !latestTried {
				plan.Idle = &latest
			}
			return plan, nil
		}
		if plan.Partial {
			stuck = append(stuck, task)
		}
	}
	// With nothing left to do here, the latest task says why.
	plan := newUndo(latest)
	if !latestTried {
		if plan, err = s.PlanUndo(latest, here); err != nil {
			return nil, err
		}
	}
	plan.Exhausted, plan.Stuck = latestTried, stuck
	return plan, nil
}

// noTaskIn points from a worktree that has had no task to the project's latest.
func (s *Store) noTaskIn(here git.Project) error {
	other, err := s.Latest(here.ID(), here.Root, TaskRef)
	if err != nil {
		return err
	}
	return hints.Add(errors.New("no task has been recorded in this worktree"),
		"the project's latest worked in "+other.Root+"; to see what taking it back would do: guard undo "+ShortID(other.ID))
}

// wasTried reports whether an undo has taken a task back or passed over it, with no redo since.
func (s *Store) wasTried(task string) (tried bool, err error) {
	err = s.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM evidence WHERE task = ?1 AND fact = ?2)
		OR EXISTS (SELECT 1 FROM undos WHERE rowid = (SELECT max(rowid) FROM undos WHERE target = ?1) AND tasks = '')`,
		task, Undone).Scan(&tried)
	return tried, s.dir.fault(err)
}

// NextRedo plans the next step forward in a worktree: the rest of a redo that was cut off,
// or else taking back the latest undo that still stands.
func (s *Store) NextRedo(here git.Project) (*Undo, error) {
	if plan, err := s.planUnfinished(here); err != nil || plan != nil && plan.Redo {
		return plan, err
	}
	undos, err := Collect(read(s, scanRef, selectRefs(UndoRef)+inFolder("id")+` AND NOT redo
		AND id NOT IN (SELECT target FROM undos) ORDER BY rowid DESC`, here.Root, folderID(here.Root)))
	if err != nil {
		return nil, err
	}
	for _, undo := range undos {
		if plan, err := s.PlanUndo(undo, here); err != nil || plan.HasSteps() || plan.Partial {
			return plan, err
		}
	}
	return nil, hints.Add(errors.New("there is nothing to redo here"), "guard redo brings back what guard undo --yes took")
}

// planUnfinished plans the rest of an undo or redo that was cut off here; nil if there is none.
func (s *Store) planUnfinished(here git.Project) (*Undo, error) {
	undo, found, err := first(read(s, scanRef, selectRefs(UndoRef)+inFolder("id")+` AND NOT finished ORDER BY rowid DESC LIMIT 1`,
		here.Root, folderID(here.Root)))
	if !found {
		return nil, err
	}
	return s.planJournal(undo, here, true)
}

// place is where the names in a record lie now.
type place struct {
	// root is the project's folder, and was what it was called then.
	root, was string
}

// placeOf finds the folder that something worked in, which may be here under a new name.
func (s *Store) placeOf(ref Ref, here git.Project) (place, error) {
	id, _, _ := strings.Cut(ref.ID, ".")
	folder, known, err := first(read(s, scanOne[string], `SELECT folder FROM folders WHERE id = ? AND folder <> ''`, id))
	if err != nil {
		return place{}, err
	}
	if known && folder == folderID(here.Root) {
		return place{here.Root, ref.Root}, nil
	}
	if _, err := os.Stat(ref.Root); err != nil {
		return place{}, hints.Add(fmt.Errorf("the folder that it worked in is gone: %w", err), "if it was renamed, run this inside it")
	}
	return place{ref.Root, ref.Root}, nil
}

// path returns where a recorded name lies. What was outside the project did not move with it.
func (p place) path(name string) string {
	switch {
	case filepath.IsAbs(name):
		return name
	case filepath.IsLocal(name):
		return filepath.Join(p.root, name)
	}
	return filepath.Join(p.was, name)
}

// name returns a recorded name as it must be written from the folder's present place.
func (p place) name(recorded string) string {
	if filepath.IsAbs(recorded) {
		return recorded
	}
	name, _ := filepath.Rel(p.root, p.path(recorded))
	return name
}
