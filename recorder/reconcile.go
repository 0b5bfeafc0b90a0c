package recorder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/internal/database"
	"guard/recorder/keep"
)

// commitWindow is how long a task's changes are looked for in later commits.
const commitWindow = 30 * 24 * time.Hour

// Reconcile brings the results of a project's recent tasks up to date with what
// has happened since they ended: later commits, and a person's edits. For "" it
// covers every project. Call it before reading results. Where the store cannot
// be written it does nothing, and readers see the results as they last stood.
func Reconcile(project string) {
	s, ok := openBriefly()
	if !ok {
		return
	}
	defer s.Close()
	if s.reconcileEdits(project) == nil {
		_, _ = s.reconcileCommits(project), s.FindPastCommits(project)
	}
}

// openBriefly opens a store that is there for a reader to bring up to date. A reader does
// not wait long for a writer, and itself reports a store at fault.
func openBriefly() (*Store, bool) {
	// An agent's processes may not write guard's data.
	if _, err := os.Stat(dataDir(files.Data()).database()); err != nil || os.Getenv("GUARD_SESSION") != "" {
		return nil, false
	}
	s, err := Open()
	if err != nil {
		return nil, false
	}
	s.db.SetMaxOpenConns(1)
	if _, err := s.db.Exec("PRAGMA busy_timeout = 2000"); err != nil {
		s.Close()
		return nil, false
	}
	return s, true
}

func (s *Store) reconcileEdits(project string) error {
	tasks, err := watchedTasks(s.db, project)
	for _, t := range tasks {
		if err != nil {
			break
		}
		err = s.update(func(tx *database.Tx) {
			there := files.Exists(t.Root)
			if there {
				s.dir.findEdits(tx, t, time.Now(), func(name string) (keep.Version, []byte) { return keep.Read(t.Root, name) })
			}
			if !there || time.Since(t.End) > editWindow {
				unwatch(tx, t.ID)
			}
		})
	}
	return err
}

// candidate is a task whose changes may have been committed since, or their commit reverted.
type candidate struct {
	id, root string
	start    time.Time
	// written is when its latest change was stored.
	written int64
	// committed and reverted say what is on record.
	committed, reverted bool
}

func (s *Store) reconcileCommits(project string) error {
	clauses, args := Filter{Project: project, Since: time.Now().Add(-commitWindow), Newest: true}.clauses("session",
		`imported = '' AND EXISTS (SELECT 1 FROM files WHERE task = t.id AND attributed AND time > 0)`, "")
	fields := func(c *candidate) []any {
		return []any{&c.id, &c.root, moment{&c.start}, &c.committed, &c.reverted, &c.written}
	}
	byProject, err := grouped(s, fields, `SELECT project, id, root, started,
		EXISTS (SELECT 1 FROM evidence WHERE task = t.id AND fact = 'committed'),
		EXISTS (SELECT 1 FROM evidence WHERE task = t.id AND fact = 'reverted-commit'),
		(SELECT max(time) FROM files WHERE task = t.id) FROM tasks t`+clauses, args...)
	for id, tasks := range byProject {
		if err := s.findCommits(git.Find(id), tasks); err != nil {
			return err
		}
	}
	return err
}

// putReconciled notes how things stood when the commits were last read under a name.
const putReconciled = `INSERT OR REPLACE INTO reconciled VALUES (?, ?)`

func (s *Store) reconciledAt(name string) (string, error) {
	state, _, err := first(read(s, scanOne[string], `SELECT tips FROM reconciled WHERE project = ?`, name))
	return state, err
}

// findCommits goes through one project's tasks, newest first, unless no branch has moved since it last did.
func (s *Store) findCommits(project git.Project, tasks []candidate) error {
	tips, err := tipsOf(project)
	if err != nil {
		return nil //nolint:nilerr // A project that is gone, or is no repository, has no commits.
	}
	now := reading{tips: tips}
	for _, t := range tasks {
		now.written = max(now.written, t.written)
	}
	last, err := s.reconciledAt(project.ID())
	if last == now.String() || err != nil {
		return err
	}
	if tasks, err = s.concerned(project, tasks, parseReading(last), now); err != nil {
		return err
	}
	var log commitLog
	if len(tasks) > 0 {
		log, _ = commitsSince(project, tasks[len(tasks)-1].start, tips, nil)
	}
	for _, t := range tasks {
		if err := s.findCommit(log, t); err != nil {
			return err
		}
	}
	return s.exec(putReconciled, project.ID(), now.String())
}

func (s *Store) findCommit(log commitLog, t candidate) error {
	files, err := s.Files(t.id)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f File) bool { return !f.Attributed || f.Skipped != "" || !filepath.IsLocal(f.Path) })
	found, reverted, last, revert := 0, 0, commit{}, ""
	for _, f := range files {
		c, ok := log.commitOf(f, t.start)
		if !ok || log.tookBack(f, c) {
			continue
		}
		if found, last = found+1, c; c.revertedBy != "" {
			reverted, revert = reverted+1, c.revertedBy
		}
		// An earlier task's work is committed when what was built on it is.
		keepFirst(log.brought, content{f.Path, f.before.Hash}, c)
	}
	var news []Evidence
	if !t.committed && mostOf(found, len(files)) {
		news = append(news, Evidence{Fact: Committed, Text: fmt.Sprintf("%s, in %.8s", committedText(found, len(files)), last.id)})
	}
	switch takenBack := mostOf(reverted, len(files)); {
	case takenBack && !t.reverted:
		news = append(news, Evidence{Fact: CommitReverted, Text: fmt.Sprintf("its commit was reverted, in %.8s", revert)})
	case t.committed && !t.reverted && t.wasDropped(log, files):
		news = append(news, Evidence{Fact: CommitReverted, Text: "its commit was dropped, and its files are as they were before it"})
	case t.reverted && !takenBack && found > 0:
		return s.update(func(tx *database.Tx) { replaceEvidence(tx, t.id, []Fact{CommitReverted}) })
	}
	if len(news) == 0 {
		return nil
	}
	return s.update(func(tx *database.Tx) { addEvidence(tx, t.id, news...) })
}

// tookBack reports whether later tasks put a file back as it was before this change, on their way to a commit.
func (log commitLog) tookBack(f File, c commit) bool {
	again, seen := log.brought[content{f.Path, f.before.Hash}]
	return seen && again.id == c.id && f.before.Hash != f.after.Hash
}

// wasDropped reports whether no commit since the task touches its files any more, and they are
// back as they were. After an amend, a rebase or a squash, some commit still does.
func (t candidate) wasDropped(log commitLog, files []File) bool {
	if _, err := os.Stat(t.root); err != nil || len(files) == 0 {
		return false
	}
	return !slices.ContainsFunc(files, func(f File) bool {
		if c, touched := log.touched[f.Path]; touched && !c.at.Before(t.start.Truncate(time.Second)) {
			return true
		}
		return keep.Identify(filepath.Join(t.root, f.Path)).Hash != f.before.Hash
	})
}
