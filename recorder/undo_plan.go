package recorder

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/recorder/keep"
	"guard/recorder/keep/repo"
	"guard/recorder/keep/restore"
)

var errImported = errors.New("an imported task has no snapshots")

// Undo is a plan to take back a task, a session or an earlier undo.
type Undo struct {
	Target Ref `json:"target"`
	// Steps holds the files that go back, and Git what does in repositories.
	Steps []UndoStep `json:"steps"`
	Git   []GitStep  `json:"git"`
	// Left holds what stays as it is.
	Left []LeftFile `json:"left"`
	// Commits holds the commits of the work, which stay, and Notes what else stays on purpose.
	Commits []StayingCommit `json:"commits"`
	Notes   []string        `json:"notes"`
	// Partial is set where some of the work cannot be taken back.
	Partial bool `json:"partial"`
	// Failures counts the steps that were tried, failed, and moved to Left.
	Failures int `json:"failures"`
	// Resumed is set where this is the rest of an undo that was cut off.
	Resumed bool `json:"resumed,omitempty"`
	// Redo is set where it brings a task's work back.
	Redo bool `json:"redo,omitempty"`
	// ID is set once [Store.Undo] has changed something. It can be undone in turn.
	ID string `json:"id,omitempty"`
	// Earlier is the task before a Partial one that [Store.NextUndo] chose.
	Earlier string `json:"-"`
	// Idle is the latest task, where NextUndo chose an earlier one because that has nothing to take back.
	Idle *Ref `json:"-"`
	// Exhausted is set where NextUndo has gone through all tasks, and Stuck holds those of which nothing could go back.
	Exhausted bool  `json:"-"`
	Stuck     []Ref `json:"-"`

	place place
	// tasks holds those whose work this takes back, or brings back.
	tasks []string
	// journal is the id of the undo that a Resumed plan finishes.
	journal string
	rows    map[string]File
	files   *restore.Plan
	repos   []repoPlan
	deleted []deletedRepository
	// remarks holds the notes that belong to no planned repository.
	remarks []string
	// unplanned holds what stays and is in no plan, such as a repository that could not be looked at.
	unplanned []LeftFile
}

// UndoStep is what an undo does to one file.
type UndoStep struct {
	Path string          `json:"path"`
	Op   interceptors.Op `json:"op"`
	// Merged is set where somebody's later edit stays in the file.
	Merged bool `json:"merged,omitempty"`
	// Inferred is set where no interceptor saw the write: the file changed while a command ran.
	Inferred bool `json:"inferred,omitempty"`
}

// LeftFile is something changed that an undo does not touch.
type LeftFile struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

func newUndo(target Ref) *Undo {
	u := &Undo{Target: target, files: &restore.Plan{}, rows: map[string]File{}}
	u.describe()
	return u
}

// HasSteps reports whether the plan changes anything.
func (u *Undo) HasSteps() bool { return len(u.Steps)+len(u.Git) > 0 }

// PlanUndo works out what undoing would do, and changes nothing. here is the
// project that the person stands in, which may be the target's under a new name.
func (s *Store) PlanUndo(target Ref, here git.Project) (*Undo, error) {
	if target.Kind == UndoRef {
		return s.planJournal(target, here, false)
	}
	tasks, err := s.endedTasks(target)
	if err != nil {
		return nil, err
	}
	// Naming again what was cut off finishes it too.
	if rest, err := s.planUnfinished(here); err != nil || rest != nil && rest.Target.ID == target.ID {
		return rest, err
	}
	u := newUndo(target)
	if u.place, err = s.placeOf(target, here); err != nil {
		return nil, err
	}
	files, err := s.Changes(target)
	if err != nil {
		return nil, err
	}
	var changes []restore.Change
	for _, f := range files {
		c := s.changeOf(u, f)
		if c.Obstacle == nil {
			c.Obstacle = s.sharedWith(tasks, f)
		}
		changes = append(changes, c)
	}
	var end time.Time
	if len(tasks) > 0 {
		end = tasks[len(tasks)-1].End
	}
	if err := s.planDeleted(u, target.ID, end); err != nil {
		return nil, err
	}
	if err := s.planWithRepos(u, tasks, changes); err != nil {
		return nil, err
	}
	err = s.noteUnrecorded(u, tasks)
	u.describe()
	return u, err
}

func (s *Store) endedTasks(target Ref) ([]Task, error) {
	tasks, err := s.TasksOf(target)
	for _, t := range tasks {
		if session, _, _ := s.Session(t.Session); t.Imported || session.FromHistory() {
			return nil, errImported
		}
		if t.End.IsZero() && s.dir.running(t.Session) {
			return nil, hints.Add(fmt.Errorf("task %s is still running", ShortID(t.ID)), "interrupt the agent or let it finish, then undo")
		}
	}
	return tasks, err
}

// planJournal plans to take back an undo or, with resume set, what one that was cut off has yet to do.
func (s *Store) planJournal(undo Ref, here git.Project, resume bool) (*Undo, error) {
	u := newUndo(undo)
	var target string
	err := s.db.QueryRow(`SELECT target, tasks, redo FROM undos WHERE id = ?`, undo.ID).Scan(&target, asJSON(&u.tasks), &u.Redo)
	if err != nil {
		return nil, s.dir.fault(err)
	}
	if resume {
		u.Resumed, u.journal = true, undo.ID
		// The target may have been pruned since.
		if found, err := s.Find(target); err == nil {
			u.Target = found
		}
	} else {
		u.Redo = !u.Redo
	}
	if u.place, err = s.placeOf(undo, here); err != nil {
		return nil, err
	}
	recorded, err1 := s.Files(undo.ID)
	byDir, err2 := s.repoChanges(undo.ID)
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	var changes []restore.Change
	for _, f := range recorded {
		if u.Resumed {
			f.before, f.after = f.after, f.before
		}
		changes = append(changes, s.changeOf(u, f))
	}
	u.files = restore.NewPlan(changes, nil)
	u.planSteps(byDir)
	if u.Resumed {
		err = s.planDeleted(u, undo.ID, time.Time{})
	} else {
		var restored []deletedRepository
		restored, err = s.deletedBy(undo.ID, u.place)
		for _, d := range restored {
			u.remarks = append(u.remarks, files.NameFrom(u.place.root, d.path)+" stays: guard deletes no repository.")
		}
	}
	u.describe()
	return u, err
}

// changeOf returns a file's row as something to take back.
func (s *Store) changeOf(u *Undo, f File) restore.Change {
	kept := s.dir.kept()
	c := restore.Change{
		Name: u.place.name(f.Path), Path: u.place.path(f.Path), Origin: f.origin,
		Before: kept.Resolve(f.before), After: kept.Resolve(f.after),
	}
	c.Open = func(v keep.Version) (io.ReadCloser, error) {
		content, err := kept.Open(v)
		// A committed version may have found no room, or have been evicted.
		if errors.Is(err, keep.ErrGone) {
			if blob, missing := repo.Blob(u.place.root, v.Hash); missing == nil {
				return io.NopCloser(bytes.NewReader(blob)), nil
			}
		}
		return content, err
	}
	switch u.rows[c.Name] = f; {
	case !f.Attributed:
		c.Obstacle = restore.ErrNotTheirs
	case f.Skipped != "":
		c.Obstacle = errors.New("not copied: " + f.Skipped)
	}
	return c
}

// sharedWith says who else may have written the file inside this change.
func (s *Store) sharedWith(tasks []Task, f File) error {
	first, end := tasks[0], tasks[len(tasks)-1].End
	if end.IsZero() {
		end = time.Now()
	}
	for other, err := range read(s, scanOne[string], `SELECT t.session FROM files f INDEXED BY files_by_path JOIN tasks t ON t.id = f.task
		WHERE f.time > 0 AND f.time >= ?1 AND f.path = ?2 AND f.attributed AND f.new <> ?3 AND f.old <> ?4
		AND t.session <> ?5 AND t.root = ?6 AND t.started < ?7 AND (t.ended = 0 OR t.ended > ?1) LIMIT 1`,
		millis(first.Start), f.Path, asJSON(&f.before), asJSON(&f.after), first.Session, first.Root, millis(end)) {
		if err != nil {
			return err
		}
		return fmt.Errorf("session %s wrote it at the same time", ShortID(other))
	}
	if f.shared {
		return errors.New("somebody else may have edited it too")
	}
	return nil
}

// describe fills in the fields that people and programs read, from the plans for files and repositories.
func (u *Undo) describe() {
	u.Steps, u.Git, u.Left, u.Commits, u.Notes = []UndoStep{}, []GitStep{}, []LeftFile{}, []StayingCommit{}, []string{}
	u.Partial = len(u.unplanned) > 0
	for _, step := range u.files.Steps {
		u.Steps = append(u.Steps, UndoStep{
			Path: step.Name, Op: opBetween(step.Now.Exists(), step.Want.Exists()), Merged: step.Merged, Inferred: u.rows[step.Name].Inferred,
		})
	}
	for _, left := range u.files.Left {
		if !u.Resumed || restore.Blocks(left.Why) {
			u.Left, u.Partial = append(u.Left, LeftFile{left.Name, left.Why.Error()}), u.Partial || restore.Blocks(left.Why)
		}
	}
	u.Left, u.Notes = append(u.Left, u.unplanned...), append(u.Notes, u.remarks...)
	for _, d := range u.deleted {
		u.describeDeleted(d)
	}
	for _, r := range u.repos {
		u.describeRepo(r)
	}
}

// StayingCommit is a commit that an undo does not take back.
type StayingCommit struct {
	repo.Commit
	// Repository is as in [GitStep].
	Repository string `json:"repository,omitempty"`
}
