package recorder

import (
	"errors"
	"fmt"
	"io"
	"time"

	"guard/interceptors"
	"guard/recorder/internal/database"
	"guard/recorder/keep"
	"guard/recorder/keep/restore"
)

// Undo carries out a plan. Its steps, and what they replace, are stored before anything changes:
// that is the journal from which a later run finishes it, and from which it can be undone.
// With an error, no file has changed. A step that can no longer be taken moves to Left.
func (s *Store) Undo(u *Undo) error {
	if !u.HasSteps() && !u.Resumed {
		s.passOver(u)
		return nil
	}
	// Two at once would stage their files under the same names.
	release, err := s.dir.holdLock("undo")
	if err != nil {
		return s.dir.fault(err)
	}
	defer release()
	if !u.Resumed {
		if err := s.writeJournal(u); err != nil {
			return err
		}
	}
	if u.Failures, err = u.files.Apply(u.place.root); err != nil {
		return errors.Join(Unwritten{err}, s.dropJournal(u))
	}
	u.Failures += s.extractDeleted(u)
	for _, r := range u.repos {
		u.Failures += r.Apply(s.dir.kept())
	}
	if u.describe(); !u.HasSteps() && !u.Resumed {
		return s.dropJournal(u)
	}
	u.ID = u.journal
	return s.update(func(tx *database.Tx) {
		// What failed is tried once more, by the next undo.
		tx.Exec(`UPDATE undos SET finished = ? WHERE id = ?`, u.Failures == 0 || u.Resumed, u.ID)
		// An undo that has been taken back has nothing left to finish.
		tx.Exec(`UPDATE undos SET finished = 1 WHERE id = ?1 AND ?1 <> ?2`, u.Target.ID, u.ID)
		for _, task := range u.tasks {
			if u.Redo {
				replaceEvidence(tx, task, []Fact{Undone})
			} else {
				addEvidence(tx, task, Evidence{Fact: Undone, Text: "a person took it back with guard undo (" + ShortID(u.ID) + ")"})
			}
			unwatch(tx, task)
		}
	})
}

// passOver records an undo that could take no step, so that the next run goes on past its target.
// It names no task, since all of their work stands.
func (s *Store) passOver(u *Undo) {
	if !u.Partial {
		return
	}
	// On a full disk, the next run only says the same again.
	_ = s.update(func(tx *database.Tx) {
		tx.Exec(`INSERT INTO undos (id, project, root, time, target, tasks, redo, finished) VALUES (?, ?, ?, ?, ?, '', ?, 1)`,
			NewID(), u.Target.Project, u.place.root, millis(time.Now()), u.Target.ID, u.Redo)
	})
}

// Unwritten is the error of an undo that could not write a file, and so changed none.
type Unwritten struct{ Cause error }

func (e Unwritten) Error() string { return fmt.Sprintf("no file was changed: %v", e.Cause) }
func (e Unwritten) Unwrap() error { return e.Cause }

// Hint says what the user could do about it.
func (Unwritten) Hint() string { return "mend that, and run the same command again" }

// dropJournal forgets an undo that changed nothing.
func (s *Store) dropJournal(u *Undo) error {
	if u.Resumed {
		return nil
	}
	return s.update(func(tx *database.Tx) { deleteTask(tx, u.journal) })
}

// writeJournal records an undo as unfinished, with both versions of each file.
func (s *Store) writeJournal(u *Undo) error {
	u.journal = NewID()
	var files []File
	for _, step := range u.files.Steps {
		f, err := s.keepBoth(u, step)
		if err != nil {
			return Unwritten{fmt.Errorf("keep a copy of %s: %w", step.Name, err)}
		}
		files = append(files, f)
	}
	for _, d := range u.deleted {
		if d.why != nil {
			continue
		}
		if _, err := s.dir.kept().KeepAgain(u.entry(d.path, keep.Repository, d.kept.Version)); err != nil {
			return Unwritten{err}
		}
	}
	s.db.SetMaxOpenConns(1)
	defer s.db.SetMaxOpenConns(0)
	return s.dir.fault(database.Durably(s.db, func(tx *database.Tx) {
		tx.Exec(`INSERT INTO undos (id, project, root, time, target, tasks, redo, finished) VALUES (?, ?, ?, ?, ?, ?, ?, 0)`,
			u.journal, u.Target.Project, u.place.root, millis(time.Now()), u.Target.ID, asJSON(&u.tasks), u.Redo)
		for _, r := range u.repos {
			putRepoChanges(tx, u.journal, r.name, r.Steps)
		}
		putFolder(tx, u.journal, folderID(u.place.root))
		putFiles(tx, files)
	}))
}

func (u *Undo) entry(path string, kind keep.Kind, v keep.Version) keep.Entry {
	command := "guard undo"
	if u.Redo {
		command = "guard redo"
	}
	return keep.Entry{
		Task: u.journal, Command: command, Project: u.Target.Project, Root: u.place.root,
		Path: path, Kind: kind, Owner: interceptors.Person, Version: v,
	}
}

// keepBoth stores what a step replaces and what it writes, and returns its row.
func (s *Store) keepBoth(u *Undo, step restore.Step) (File, error) {
	replaced, err := s.keepVersion(u.entry(step.Path, keep.Replaced, step.Now), nil)
	if err != nil {
		return File{}, err
	}
	written, err := s.keepVersion(u.entry(step.Path, keep.Left, step.Want), step.Content)
	return s.recount(File{Task: u.journal, Path: step.Name, Attributed: true, before: replaced.Version, after: written.Version}), err
}

// keepVersion stores an entry's content, from the disk if open is nil. What the store has needs no copy.
func (s *Store) keepVersion(e keep.Entry, open func() (io.ReadCloser, error)) (keep.Entry, error) {
	kept := s.dir.kept()
	kept.UseReserve = true
	switch {
	case !e.Exists():
		return e, nil
	case kept.Has(e.Version):
		return kept.KeepAgain(e)
	case open == nil:
		return kept.KeepFile(e)
	}
	content, err := open()
	if err != nil {
		return e, err
	}
	defer content.Close()
	return kept.KeepContent(e, content)
}
