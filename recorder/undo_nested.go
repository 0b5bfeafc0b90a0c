package recorder

import (
	"context"
	"errors"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/keep"
	"guard/recorder/keep/repo"
	"guard/recorder/keep/restore"
)

// wholeRepository is the Kind of a GitStep that brings back a deleted git folder.
const wholeRepository repo.Kind = "repository"

// deletedRepository is a git folder that a task removed. The files of its worktree are ordinary rows.
type deletedRepository struct {
	kept keep.Entry
	// path is where it belongs now.
	path string
	// why is set where it cannot come back.
	why error
}

// deletedBy returns the git folders that a task, session or undo kept, each as it first stood.
func (s *Store) deletedBy(id string, at place) (all []deletedRepository, err error) {
	entries, err := s.dir.kept().Entries(id)
	for _, e := range entries {
		path := at.path(files.NameFrom(at.was, e.Path))
		wasThere := e.Kind == keep.Repository && e.Owner >= interceptors.Person
		if wasThere && !slices.ContainsFunc(all, func(d deletedRepository) bool { return d.path == path }) {
			all = append(all, deletedRepository{kept: e, path: path})
		}
	}
	return all, err
}

// planDeleted plans to bring back the git folders that id kept and that are not there. One that
// was made anew before until, as by a fresh clone, stands in the old one's way.
func (s *Store) planDeleted(u *Undo, id string, until time.Time) error {
	all, err := s.deletedBy(id, u.place)
	for _, d := range all {
		if info, err := os.Lstat(d.path); err == nil {
			// A submodule's new .git points where the old one did.
			if born, known := files.Birth(d.path); !known || !info.IsDir() || born.Before(d.kept.Time) || born.After(until) {
				continue
			}
			d.why = errors.New("another repository has taken its place")
		} else if !s.dir.kept().Has(d.kept.Version) {
			d.why = keep.ErrGone
		}
		u.deleted = append(u.deleted, d)
	}
	return err
}

// extractDeleted brings the git folders back, and returns how many failed.
func (s *Store) extractDeleted(u *Undo) (failures int) {
	for i, d := range u.deleted {
		if d.why != nil {
			continue
		}
		if u.deleted[i].why = s.dir.kept().Extract(d.kept, d.path); u.deleted[i].why != nil {
			failures++
		}
	}
	return failures
}

// madeRepositories returns the folders of the repositories that the tasks made and worked in, but for
// clones: new folders that keep what git checked out, and so are not emptied by an undo.
func (p place) madeRepositories(tasks []Task, changes []restore.Change) []string {
	created := map[string]bool{}
	for _, c := range changes {
		if !errors.Is(c.Obstacle, restore.ErrNotTheirs) {
			created[c.Path] = !c.Before.Exists()
		}
	}
	return slices.DeleteFunc(p.foldersAbove(maps.Keys(created)), func(dir string) bool {
		if !madeDuring(tasks, filepath.Join(dir, ".git")) {
			return true
		}
		if born, _ := files.Birth(dir); !born.After(tasks[0].Start) {
			return false
		}
		for name := range git.Find(dir).Lister(context.Background(), "").Index() {
			if !created[filepath.Join(dir, name)] {
				return true
			}
		}
		return false
	})
}

// foldersAbove returns the folders that these paths lie in, at any depth and sorted. The way up ends below the project's root.
func (p place) foldersAbove(paths iter.Seq[string]) []string {
	above := map[string]bool{}
	for path := range paths {
		for dir := filepath.Dir(path); dir != p.root && !above[dir]; dir = filepath.Dir(dir) {
			above[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(above))
}

// removedSince reports whether somebody has removed a nested repository, which leaves nothing of git's to take
// back there: its .git alone, or a folder that only gained files.
func (u *Undo) removedSince(dir string, changes []restore.Change) bool {
	if gitDir := filepath.Join(dir, ".git"); files.Exists(dir) {
		byTask := slices.ContainsFunc(u.deleted, func(d deletedRepository) bool { return d.path == gitDir })
		return dir != u.place.root && !files.Exists(gitDir) && !byTask
	}
	inside := slices.DeleteFunc(slices.Clone(changes), func(c restore.Change) bool { return !files.Contains(dir, c.Path) })
	return len(inside) > 0 && !slices.ContainsFunc(inside, func(c restore.Change) bool { return c.Before.Exists() })
}

func madeDuring(tasks []Task, gitDir string) bool {
	born, known := files.Birth(gitDir)
	end := tasks[len(tasks)-1].End
	return known && born.After(tasks[0].Start) && (end.IsZero() || born.Before(end)) && files.Exists(filepath.Join(gitDir, "objects"))
}

func (u *Undo) describeDeleted(d deletedRepository) {
	name := files.NameFrom(u.place.root, d.path)
	if d.why != nil {
		u.Left, u.Partial = append(u.Left, LeftFile{name, d.why.Error()}), true
		return
	}
	u.Git = append(u.Git, GitStep{
		Repository: filepath.Dir(name), Kind: wholeRepository, Name: filepath.Base(name), Op: interceptors.Create, Subject: name,
	})
}
