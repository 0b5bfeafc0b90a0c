package recorder

import (
	"cmp"
	"context"
	"crypto/sha1"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/internal/database"
)

// This file knows which repository a project's folder holds. Rows keep their folder, by which undo
// and restore go, and are listed by their repository: its root commit or, failing that, its remote
// or its folder. The table repositories leads from a folder or a remote to the best name known.

// repositoryOf is the SQL for the repository that a folder or remote stands for.
func repositoryOf(name string) string {
	return `coalesce((SELECT repository FROM repositories WHERE alias = ` + name + `), ` + name + `)`
}

const selectRepository = `SELECT repository FROM repositories WHERE alias = ?`

// lookUpRepository is repositoryOf in Go.
func lookUpRepository(tx *database.Tx, name string) string {
	tx.Get([]any{&name}, selectRepository, name)
	return name
}

// RepositoryOf returns the repository in a project's folder, and "" where it is not known to hold one.
func (s *Store) RepositoryOf(project string) (string, error) {
	repository, _, err := first(read(s, scanOne[string], selectRepository, project))
	return repository, err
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

func (c checkout) store(tx *database.Tx) {
	repository := c.Root
	if repository == "" && c.Remote == "" {
		return
	} else if repository == "" {
		repository = lookUpRepository(tx, c.Remote)
	}
	for _, name := range []string{c.folder, c.Remote, c.asRemote, c.former} {
		rename(tx, name, repository)
	}
	tx.Exec(`DELETE FROM repositories WHERE alias = ?`, repository)
}

// rename has name lead to repository, and moves what was filed under it. What a folder held before keeps its own repository.
func rename(tx *database.Tx, name, repository string) {
	if name == "" || name == repository {
		return
	}
	tx.Exec(`INSERT INTO repositories VALUES (?1, ?2) ON CONFLICT DO UPDATE SET repository = ?2 WHERE repository <> ?2`, name, repository)
	for _, table := range []string{"repositories", "tasks", "sessions"} {
		tx.Exec(`UPDATE `+table+` SET repository = ?2 WHERE repository = ?1`, name, repository)
	}
	tx.Exec(`UPDATE OR REPLACE notes SET project = ?2 WHERE project = ?1`, name, repository)
}

// importedRepositories finds the repositories of one transaction's imported tasks.
type importedRepositories struct {
	tx    *database.Tx
	found map[string]string
}

// of also takes the task's word for remotes of which nothing is known here.
func (r importedRepositories) of(t Task) string {
	name := cmp.Or(knownRepository(t.Repository), t.Project)
	key := name + " " + strings.Join(t.Remotes, " ")
	if repository, ok := r.found[key]; ok {
		return repository
	}
	repository := lookUpRepository(r.tx, name)
	for _, remote := range t.Remotes {
		if lookUpRepository(r.tx, remote) == remote && strings.HasPrefix(remote, git.RemotePrefix) && t.Repository != "" {
			clear(r.found)
			rename(r.tx, remote, repository)
		}
	}
	r.found[key] = repository
	return repository
}

// identityOf starts the name under which the table reconciled has a folder's [git.Project.IdentityStamp], and the
// root commit found then. While both hold, git is not asked again.
const identityOf = "identity of "

// identify files the session under its repository, in the background. The function that it returns waits a moment for that.
func (r *Recorder) identify() (finish func()) {
	if !r.project.IsRepository() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	stamp := r.project.IdentityStamp()
	type filing struct{ repository, stamp string }
	known, done := make(chan filing, 1), make(chan struct{})
	r.writer.add(func(tx *database.Tx) {
		var was filing
		tx.Get([]any{&was.repository}, selectRepository, r.project.ID())
		tx.Get([]any{&was.stamp}, `SELECT tips FROM reconciled WHERE project = ?`, identityOf+r.project.ID())
		select {
		case known <- was:
		default:
		}
	})
	go func() {
		defer close(done)
		select {
		case was := <-known:
			if stamp != "" && was.stamp == stamp+was.repository {
				return
			}
			if c := identify(ctx, r.project, was.repository); ctx.Err() == nil {
				r.writer.add(func(tx *database.Tx) {
					c.store(tx)
					refile(tx, r.id, c.folder)
					if c.Root != "" {
						tx.Exec(`INSERT OR REPLACE INTO reconciled VALUES (?, ?)`, identityOf+c.folder, stamp+c.Root)
					}
				})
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
func refile(tx *database.Tx, session, folder string) {
	repository := lookUpRepository(tx, folder)
	tx.Exec(`UPDATE sessions SET repository = ? WHERE id = ?`, repository, session)
	tx.Exec(`UPDATE tasks SET repository = ? WHERE session = ?`, repository, session)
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
	return s.exec(`DELETE FROM reconciled; DELETE FROM repositories AS r
		WHERE NOT EXISTS (SELECT 1 FROM tasks WHERE repository = r.repository)
		AND NOT EXISTS (SELECT 1 FROM sessions WHERE repository = r.repository)
		AND NOT EXISTS (SELECT 1 FROM notes WHERE project = r.repository)`)
}
