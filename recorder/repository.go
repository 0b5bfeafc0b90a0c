package recorder

import (
	"cmp"
	"context"
	"crypto/sha1"
	"database/sql"
	"errors"
	"strings"
	"time"

	"guard/interceptors/git"
)

// This file knows which repository a project's folder holds. Rows keep their folder, by which undo
// and restore go, and are listed by their repository: its root commit or, failing that, its remote
// or its folder. The table repositories leads from a folder or a remote to the best name known.

// repositoryOf is the SQL for the repository that a folder or remote stands for.
func repositoryOf(name string) string {
	return `coalesce((SELECT repository FROM repositories WHERE alias = ` + name + `), ` + name + `)`
}

// RepositoryOf returns the repository in a project's folder, and "" where it is not known to hold one.
func (s *Store) RepositoryOf(project string) (string, error) {
	found, err := Collect(read(s, scanOne[string], `SELECT repository FROM repositories WHERE alias = ?`, project))
	return strings.Join(found, ""), err
}

// Remotes returns the [git.Project.RemoteID] of each place that a repository is known to be cloned from.
func (s *Store) Remotes(repository string) ([]string, error) {
	return Collect(read(s, scanOne[string], `SELECT alias FROM repositories WHERE repository = ? AND alias LIKE ? ORDER BY alias`,
		repository, git.RemotePrefix+"%"))
}

// Identify notes which repository a project's folder holds, so that a [Filter] on it covers every
// clone. It does the same for the folders of sessions whose repository is not known yet. Like
// [Reconcile], it does nothing where the store cannot be written.
func Identify(project string) {
	s, ok := openBriefly()
	if !ok {
		return
	}
	defer s.Close()
	// Readers report a store at fault.
	folders, _ := Collect(read(s, scanOne[string], `SELECT DISTINCT project FROM sessions
		WHERE repository >= '/' AND repository < '0' AND project <> ?`, project))
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	for _, folder := range append(folders, project) {
		if found := git.Find(folder); folder != "" && found.IsRepository() && found.ID() == folder {
			known, _ := s.RepositoryOf(folder)
			_ = s.update(identify(ctx, found, known).store)
		}
	}
}

// checkout is what git says of a folder.
type checkout struct {
	git.Identity
	folder string
	// asRemote is what a clone of the folder calls it.
	asRemote string
	// former is the root commit that the folder was known by, where it still has that commit:
	// its first was amended, or it is on a branch with a history of its own.
	former string
}

func identify(ctx context.Context, project git.Project, known string) checkout {
	c := checkout{Identity: project.Identity(ctx, known), folder: project.ID(), asRemote: project.RemoteID(project.ID())}
	if c.Root != known && project.HasCommit(ctx, known) {
		c.former, c.Root = known, cmp.Or(c.Root, known)
	}
	return c
}

func (c checkout) store(tx *sql.Tx) error {
	repository, names := c.Root, []string{c.folder, c.Remote, c.asRemote, c.former}
	if repository == "" && c.Remote == "" {
		return nil
	} else if repository == "" {
		if err := tx.QueryRow(`SELECT `+repositoryOf("?1"), c.Remote).Scan(&repository); err != nil {
			return err
		}
	}
	for _, name := range names {
		if err := rename(tx, name, repository); err != nil {
			return err
		}
	}
	return exec(tx, `DELETE FROM repositories WHERE alias = ?`, repository)
}

// rename has name lead to repository, and moves what was filed under it. What a folder held before keeps its own repository.
func rename(tx execer, name, repository string) error {
	if name == "" || name == repository {
		return nil
	}
	for _, query := range []string{
		`INSERT INTO repositories VALUES (?1, ?2) ON CONFLICT DO UPDATE SET repository = ?2 WHERE repository <> ?2`,
		`UPDATE repositories SET repository = ?2 WHERE repository = ?1`,
		`UPDATE tasks SET repository = ?2 WHERE repository = ?1`,
		`UPDATE sessions SET repository = ?2 WHERE repository = ?1`,
		`UPDATE OR REPLACE notes SET project = ?2 WHERE project = ?1`,
	} {
		if err := exec(tx, query, name, repository); err != nil {
			return err
		}
	}
	return nil
}

// importedRepositories finds the repositories of one transaction's imported tasks.
type importedRepositories struct {
	tx    *sql.Tx
	found map[string]string
}

// of also takes the task's word for remotes of which nothing is known here.
func (r importedRepositories) of(t Task) (repository string, err error) {
	name := cmp.Or(knownRepository(t.Repository), t.Project)
	key := name + " " + strings.Join(t.Remotes, " ")
	if repository, ok := r.found[key]; ok {
		return repository, nil
	}
	if err := r.tx.QueryRow(`SELECT `+repositoryOf("?1"), name).Scan(&repository); err != nil {
		return "", err
	}
	for _, remote := range t.Remotes {
		var known string
		if err := r.tx.QueryRow(`SELECT `+repositoryOf("?1"), remote).Scan(&known); err != nil {
			return "", err
		}
		if known == remote && strings.HasPrefix(remote, git.RemotePrefix) && t.Repository != "" {
			clear(r.found)
			err = errors.Join(err, rename(r.tx, remote, repository))
		}
	}
	r.found[key] = repository
	return repository, err
}

// identify files the session under its repository, in the background. The function that it returns waits a moment for that.
func (r *Recorder) identify() (finish func()) {
	if !r.project.IsRepository() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	known, done := make(chan string, 1), make(chan struct{})
	r.writer.add(func(tx *sql.Tx) error {
		found, err := Collect(stream(tx, scanOne[string], `SELECT repository FROM repositories WHERE alias = ?`, r.project.ID()))
		select {
		case known <- strings.Join(found, ""):
		default:
		}
		return err
	})
	go func() {
		defer close(done)
		select {
		case was := <-known:
			if c := identify(ctx, r.project, was); ctx.Err() == nil {
				r.writer.add(func(tx *sql.Tx) error { return cmp.Or(c.store(tx), refile(tx, r.id, c.folder)) })
			}
		case <-ctx.Done():
		}
	}()
	return func() {
		// In a very long history, the next command that reads the record does it.
		defer time.AfterFunc(300*time.Millisecond, cancel).Stop()
		<-done
		cancel()
	}
}

// refile mends a session whose first rows were stored while its folder was still taken for another repository.
func refile(tx execer, session, folder string) error {
	set := ` SET repository = ` + repositoryOf("?2")
	return cmp.Or(exec(tx, `UPDATE sessions`+set+` WHERE id = ?1`, session, folder),
		exec(tx, `UPDATE tasks`+set+` WHERE session = ?1`, session, folder))
}

// knownRepository is "" for a name that is only a folder.
func knownRepository(name string) string {
	if !strings.HasPrefix(name, git.RemotePrefix) && (len(name) < sha1.Size*2 || strings.Trim(name, "0123456789abcdef") != "") {
		return ""
	}
	return name
}

// pruneRepositories forgets the folders of repositories that have no rows left.
func (s *Store) pruneRepositories() error {
	return s.update(func(tx *sql.Tx) error {
		return exec(tx, `DELETE FROM reconciled; DELETE FROM repositories AS r
			WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE repository = r.repository)
			AND NOT EXISTS (SELECT 1 FROM sessions WHERE repository = r.repository)
			AND NOT EXISTS (SELECT 1 FROM notes WHERE project = r.repository)`)
	})
}
