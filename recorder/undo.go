package recorder

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/recorder/keep"
)

// Undo carries out a plan. What it replaces is stored before any file changes,
// so even an undo that is interrupted can be undone. A step that can no longer be
// taken moves to Left.
func (s *Store) Undo(plan *Undo) error {
	if len(plan.Steps) == 0 {
		return nil
	}
	id, root := NewID(), plan.Target.Root
	tasks, redo, err := s.concerned(plan)
	if err != nil {
		return err
	}
	if err := s.prepareUndo(id, plan, tasks, redo); err != nil {
		return err
	}
	// Removals go first, since a file may stand where a folder must be.
	var done, failed []UndoStep
	for _, removing := range []bool{true, false} {
		for _, step := range plan.Steps {
			if (step.Op == interceptors.Delete) != removing {
				continue
			}
			if err := s.restore(root, step.file); err != nil {
				failed, plan.Left = append(failed, step), append(plan.Left, LeftFile{step.Path, err.Error()})
			} else {
				done = append(done, step)
			}
		}
	}
	if plan.Steps, plan.Failures = append([]UndoStep{}, done...), len(failed); len(done) == 0 {
		return s.update(func(tx *sql.Tx) error { return deleteTask(tx, id) })
	}
	plan.ID = id
	return s.update(func(tx *sql.Tx) error {
		for _, step := range failed {
			if err := exec(tx, `DELETE FROM files WHERE task = ? AND path = ?`, id, step.Path); err != nil {
				return err
			}
		}
		return noteUndo(tx, id, tasks, redo)
	})
}

// concerned returns the tasks whose work a plan takes back, or brings back.
func (s *Store) concerned(plan *Undo) (tasks []string, redo bool, err error) {
	if plan.Target.Kind == UndoRef {
		err = s.db.QueryRow(`SELECT tasks, NOT redo FROM undos WHERE id = ?`, plan.Target.ID).Scan(asJSON(&tasks), &redo)
		return tasks, redo, s.dir.fault(err)
	}
	all, err := s.TasksOf(plan.Target)
	for _, t := range all {
		wrote := func(step UndoStep) bool {
			_, found := slices.BinarySearch(t.Files, step.Path)
			return found
		}
		if slices.ContainsFunc(plan.Steps, wrote) {
			tasks = append(tasks, t.ID)
		}
	}
	return tasks, false, err
}

// prepareUndo records an undo with both versions of each file on its own blob store.
func (s *Store) prepareUndo(id string, plan *Undo, tasks []string, redo bool) error {
	var files []File
	for _, step := range plan.Steps {
		f := step.file
		replaced, changed := current(plan.Target.Root, f)
		restored, err := s.dir.blobs(f.Task).Get(f.before)
		if changed == nil && f.after.Exists() && err == nil {
			err = s.dir.blobs(id).Put(replaced)
		}
		if f.before.Exists() && err == nil {
			err = s.dir.blobs(id).Put(restored)
		}
		if err != nil {
			return err
		}
		files = append(files, File{Task: id, Path: f.Path, Attributed: true, Added: f.Removed, Removed: f.Added, before: f.after, after: f.before})
	}
	return s.update(func(tx *sql.Tx) error {
		if err := exec(tx, `INSERT INTO undos (id, project, root, time, target, tasks, redo) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			id, plan.Target.Project, plan.Target.Root, millis(time.Now()), plan.Target.ID, asJSON(&tasks), redo); err != nil {
			return err
		}
		return putFiles(tx, files)
	})
}

func noteUndo(tx *sql.Tx, id string, tasks []string, redo bool) error {
	for _, task := range tasks {
		var err error
		if redo {
			err = errors.Join(exec(tx, `DELETE FROM evidence WHERE task = ? AND fact = ?`, task, Undone), reconclude(tx, task))
		} else {
			err = addEvidence(tx, task, Evidence{Fact: Undone, Text: "a person took it back with guard undo (" + ShortID(id) + ")"})
		}
		if err = errors.Join(err, unwatch(tx, task)); err != nil {
			return err
		}
	}
	return nil
}

// restore puts one file back as it was before the task.
func (s *Store) restore(root string, f File) error {
	path := filepath.Join(root, f.Path)
	content, err := s.dir.blobs(f.Task).Get(f.before)
	if err != nil {
		return err
	}
	if throughLink(path) {
		return errThroughLink
	}
	// Somebody may have saved it since the plan was made.
	if _, err := current(root, f); err != nil {
		return err
	}
	if !f.before.Exists() {
		return removeWithEmptyFolders(root, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// The task may have left an empty folder in the file's place.
	_ = syscall.Rmdir(path)
	if f.before.Type == keep.Link {
		return renameio.Symlink(string(content), path)
	}
	// renameio.WriteFile would keep the mode that the file has now.
	next, err := renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)), renameio.WithStaticPermissions(f.before.Perm))
	if err != nil {
		return err
	}
	defer next.Cleanup() //nolint:errcheck // it only removes the temporary file of a write that failed
	// Root must not take over a user's file. Anyone else may be refused, and goes on.
	if old := new(syscall.Stat_t); syscall.Lstat(path, old) == nil {
		_ = next.Chown(int(old.Uid), int(old.Gid))
	}
	if _, err := next.Write(content); err != nil {
		return err
	}
	return next.CloseAtomicallyReplace()
}

// removeWithEmptyFolders removes a file as git does, but never the folder that
// the person stands in.
func removeWithEmptyFolders(root, path string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	here, _ := syscall.Getwd()
	for dir := filepath.Dir(path); dir != root && dir != here; dir = filepath.Dir(dir) {
		if _, inside := files.Within(root, dir); !inside || syscall.Rmdir(dir) != nil {
			break
		}
	}
	return nil
}
