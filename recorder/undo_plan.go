package recorder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"guard/interceptors"
	"guard/recorder/keep"
)

var (
	errImported    = errors.New("an imported task has no snapshots")
	errThroughLink = errors.New("a folder above it is now a link")
	errAlreadyBack = errors.New("it is already back as it was")
)

// Undo is a plan to take back a task, a session or an earlier undo.
type Undo struct {
	Target Ref `json:"target"`
	// Steps holds the files that go back, and Left those that stay as they are.
	Steps []UndoStep `json:"steps"`
	Left  []LeftFile `json:"left"`
	// Failures counts the steps that were tried, failed, and moved to Left.
	Failures int `json:"failures"`
	// ID is set once [Store.Undo] has changed a file. It can be undone in turn.
	ID string `json:"id,omitempty"`
}

// UndoStep is what an undo does to one file.
type UndoStep struct {
	Path string          `json:"path"`
	Op   interceptors.Op `json:"op"`

	file File
}

// LeftFile is a changed file that an undo does not touch.
type LeftFile struct {
	Path string `json:"path"`
	Why  string `json:"why"`
}

// PlanUndo works out what undoing would do, and changes nothing. It takes back
// only files that are attributed, and that nobody has changed since.
func (s *Store) PlanUndo(target Ref) (*Undo, error) {
	tasks, err := s.TasksOf(target)
	if err != nil {
		return nil, err
	}
	for _, t := range tasks {
		if t.Imported {
			return nil, errImported
		}
		if t.End.IsZero() && s.dir.running(t.Session) {
			return nil, hinted{fmt.Errorf("task %s is still running", ShortID(t.ID)), "interrupt the agent or let it finish, then undo"}
		}
	}
	if _, err := os.Stat(target.Root); err != nil {
		return nil, fmt.Errorf("the folder that it worked in is gone: %w", err)
	}
	files, err := s.Changes(target)
	if err != nil {
		return nil, err
	}
	obstacles := map[string]error{}
	for _, f := range files {
		obstacles[f.Path] = s.obstacle(target, tasks, f)
	}
	spareLastCopies(target.Root, files, obstacles)
	plan := &Undo{Target: target, Steps: []UndoStep{}, Left: []LeftFile{}}
	for _, f := range files {
		if why := obstacles[f.Path]; why != nil {
			plan.Left = append(plan.Left, LeftFile{f.Path, why.Error()})
		} else {
			plan.Steps = append(plan.Steps, UndoStep{f.Path, opBetween(f.after, f.before), f})
		}
	}
	return plan, nil
}

// obstacle says why a file cannot go back, if it cannot.
func (s *Store) obstacle(target Ref, tasks []Task, f File) error {
	switch {
	case !f.Attributed:
		return errors.New("not attributed to the agent")
	case f.Skipped != "":
		return errors.New("not copied: " + f.Skipped)
	}
	if _, err := current(target.Root, f); err != nil {
		return err
	}
	if throughLink(filepath.Join(target.Root, f.Path)) {
		return errThroughLink
	}
	if len(tasks) > 0 {
		if err := s.rival(tasks, f); err != nil {
			return err
		}
	}
	if f.shared {
		return errors.New("somebody else may have edited it too")
	}
	_, err := s.dir.blobs(f.Task).Get(f.before)
	return err
}

// current returns a file's content, if it still stands as the task left it.
func current(root string, f File) ([]byte, error) {
	now, content := keep.Read(root, f.Path)
	switch {
	case now.Same(f.after):
		return content, nil
	case now.Same(f.before):
		return nil, errAlreadyBack
	}
	return nil, errors.New("it has changed since")
}

// rival finds another session whose write to the file lies inside this change.
func (s *Store) rival(tasks []Task, f File) error {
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
	return nil
}

// throughLink reports whether a folder on the way to path is a symbolic link.
func throughLink(path string) bool {
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		if keep.Stat(dir).Type == keep.Link {
			return true
		}
	}
	return false
}
