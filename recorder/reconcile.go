package recorder

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/keep"
)

// commitWindow is how long a task's changes are looked for in later commits.
const commitWindow = 30 * 24 * time.Hour

// Reconcile brings the results of a project's recent tasks up to date with what
// has happened since they ended: later commits, and a person's edits. For "" it
// covers every project. Call it before reading results. Where the store cannot
// be written it does nothing, and readers see the results as they last stood.
func Reconcile(project string) {
	// An agent's processes may not write guard's data.
	if _, err := os.Stat(dataDir(files.Data()).database()); err != nil || os.Getenv("GUARD_SESSION") != "" {
		return
	}
	s, err := Open()
	if err != nil {
		return
	}
	defer s.Close()
	s.db.SetMaxOpenConns(1)
	// A reader does not wait long for a writer, and itself reports a store at fault.
	if exec(s.db, "PRAGMA busy_timeout = 2000") == nil && s.reconcileEdits(project) == nil {
		_ = s.reconcileCommits(project)
	}
}

func (s *Store) reconcileEdits(project string) error {
	tasks, err := watchedTasks(s.db, project)
	for _, t := range tasks {
		if err != nil {
			break
		}
		err = s.update(func(tx *sql.Tx) error {
			if _, gone := os.Stat(t.Root); gone != nil {
				return unwatch(tx, t.ID)
			}
			err := s.dir.findEdits(tx, t, time.Now(), func(name string) (keep.Version, []byte) { return keep.Read(t.Root, name) })
			if err == nil && time.Since(t.End) > editWindow {
				return unwatch(tx, t.ID)
			}
			return err
		})
	}
	return err
}

// candidate is a task whose changes may have been committed since.
type candidate struct {
	id, project, root string
	start             time.Time
	known             bool
}

func (s *Store) reconcileCommits(project string) error {
	clauses, args := Filter{Project: project, Since: time.Now().Add(-commitWindow), Newest: true}.clauses("session",
		`imported = '' AND EXISTS (SELECT 1 FROM files WHERE task = t.id AND attributed)`, "")
	tasks, err := Collect(read(s, func(rows *sql.Rows) (c candidate, err error) {
		err = rows.Scan(&c.id, &c.project, &c.root, moment{&c.start}, &c.known)
		return c, err
	}, `SELECT id, project, root, started, EXISTS (SELECT 1 FROM evidence WHERE task = t.id AND fact IN ('committed', 'undone'))
		FROM tasks t`+clauses, args...))
	if err != nil {
		return err
	}
	byProject := map[string][]candidate{}
	for _, c := range tasks {
		byProject[c.project] = append(byProject[c.project], c)
	}
	for id, tasks := range byProject {
		if err := s.findCommits(id, tasks); err != nil {
			return err
		}
	}
	return nil
}

// content is one version of one file.
type content struct{ path, hash string }

type commit struct {
	id string
	at time.Time
}

// findCommits goes through one project's tasks, newest first.
func (s *Store) findCommits(project string, tasks []candidate) error {
	for len(tasks) > 0 && tasks[len(tasks)-1].known {
		tasks = tasks[:len(tasks)-1]
	}
	if len(tasks) == 0 {
		return nil
	}
	committed := commitsSince(project, tasks[len(tasks)-1].start)
	if len(committed) == 0 {
		return nil
	}
	for _, t := range tasks {
		files, err := s.Files(t.id)
		if err != nil {
			return err
		}
		files = slices.DeleteFunc(files, func(f File) bool { return !f.Attributed || f.Skipped != "" })
		found, last := 0, commit{}
		for _, f := range files {
			if c, ok := committed[content{f.Path, f.after.Hash}]; ok && !c.at.Before(t.start.Truncate(time.Second)) {
				found, last = found+1, c
				// An earlier task's work is committed when what was built on it is.
				committed[content{f.Path, f.before.Hash}] = c
			}
		}
		if t.known || !mostOf(found, len(files)) {
			continue
		}
		text := fmt.Sprintf("%s, in %.8s", committedText(found, len(files)), last.id)
		if err := s.update(func(tx *sql.Tx) error { return addEvidence(tx, t.id, Evidence{Fact: Committed, Text: text}) }); err != nil {
			return err
		}
	}
	return nil
}

// commitsSince returns the latest commit on any branch that brought in each
// version of a file. A deletion's hash is "".
func commitsSince(project string, since time.Time) map[content]commit {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	// A project that is gone, or is no repository, has no commits.
	fields, _ := git.Find(project).Command(ctx, "log", "--branches", "--remotes", "HEAD", "--root",
		"--since=@"+strconv.FormatInt(since.Unix()-1, 10), "-z", "--raw", "--no-abbrev", "--no-renames",
		"--no-show-signature", "--format=%H %ct").List()
	committed := map[content]commit{}
	var current commit
	for i := 0; i < len(fields); i++ {
		switch f := strings.Fields(fields[i]); {
		case len(f) == 2:
			seconds, _ := strconv.ParseInt(f[1], 10, 64)
			current = commit{f[0], time.Unix(seconds, 0)}
		case len(f) == 5 && i+1 < len(fields): // :oldMode newMode oldID newID status, then the path
			i++
			key := content{fields[i], f[3]}
			if f[4] == "D" {
				key.hash = ""
			}
			if _, later := committed[key]; !later {
				committed[key] = current
			}
		}
	}
	return committed
}
