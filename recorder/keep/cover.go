package keep

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// Limits on what a snapshot covers beside the files that git lists, where not every write is announced.
const (
	maxCovered       = 200_000_000
	maxCoveredWalked = 50_000
)

// allowance is what is left of those limits.
type allowance struct {
	bytes int64
	files int
}

func (a *allowance) take(size int64) bool {
	if size > a.bytes || a.files == 0 {
		return false
	}
	a.bytes, a.files = a.bytes-size, a.files-1
	return true
}

// cover copies the project's ignored work, nested repositories' files, and what was too large for the listing, smallest
// first. Submodules' files and git folders get what that leaves. What it has copied before costs only a stat.
func (t *Tree) cover(ctx context.Context, s *snapshot) {
	found, left := map[string]Version{}, &allowance{maxCovered, maxFiles}
	for name, v := range s.files {
		if v.Skipped == notCovered || v.Skipped == ignoredByGit && !files.IsLitter(name) {
			found[name] = v
		}
	}
	t.coverFolders(s, s.folders, found, left, smallestFirst)
	submodules := slices.Sorted(maps.Keys(s.submodules))
	s.folders = append(s.folders, submodules...)
	// Most of a submodule is as git checked it out, and an edit is newer than that.
	t.coverFolders(s, submodules, map[string]Version{}, left, newestFirst)
	t.coverRepositories(ctx, s, left)
	slices.Sort(s.uncovered)
	s.uncovered = slices.Compact(s.uncovered)
}

type ordering func(map[string]Version) []string

// listNested adds the files of nested repositories and submodules, with no content. Git lists none of them,
// so a new one would otherwise be met only after the command that made it.
func (t *Tree) listNested(s *snapshot) {
	found := map[string]Version{}
	dirs := slices.DeleteFunc(slices.Clone(s.folders), s.ignores)
	t.findWorkIn(s, append(dirs, slices.Sorted(maps.Keys(s.submodules))...), found)
	for name, v := range found {
		v.Skipped = notCovered
		s.files[name] = v
	}
}

func (t *Tree) findWorkIn(s *snapshot, dirs []string, found map[string]Version) {
	for i, dir := range dirs {
		// No folder may use up the share of those after it.
		if !t.findWork(s, dir, found, (maxCoveredWalked-len(found))/(len(dirs)-i)) {
			s.uncovered, s.unlisted[dir] = append(s.uncovered, dir+"/"), true
		}
	}
}

func (t *Tree) coverFolders(s *snapshot, dirs []string, found map[string]Version, left *allowance, order ordering) {
	t.findWorkIn(s, dirs, found)
	for _, name := range order(found) {
		v := found[name]
		// A large secret would have to be written to disk before any change.
		if (v.Size() <= maxText || !files.IsSecret(name)) && left.take(v.Size()) {
			s.files[name] = t.copy(name)
			continue
		}
		v.Skipped = notCovered
		s.files[name], s.uncovered = v, append(s.uncovered, s.outermost(name))
	}
}

func newestFirst(versions map[string]Version) []string {
	return slices.SortedFunc(maps.Keys(versions), func(a, b string) int {
		return cmp.Or(versions[b].ChangedAt().Compare(versions[a].ChangedAt()), cmp.Compare(a, b))
	})
}

func smallestFirst(versions map[string]Version) []string {
	return slices.SortedFunc(maps.Keys(versions), func(a, b string) int {
		return cmp.Or(cmp.Compare(versions[a].Size(), versions[b].Size()), cmp.Compare(a, b))
	})
}

// findWork adds the files below dir that no build would make again, and reports whether it reached them all.
func (t *Tree) findWork(s *snapshot, dir string, found map[string]Version, limit int) bool {
	_ = filepath.WalkDir(t.path(dir), func(path string, entry fs.DirEntry, err error) error {
		name, listed := t.Name(path)
		s.meet(name)
		switch limit--; {
		case limit < 0:
			return fs.SkipAll
		case err != nil:
		case t.misses(s, name):
			return fs.SkipDir
		case entry.IsDir() && (!listed || !s.submodules[name] && t.holdsOutput(name)):
			s.unlisted[name] = true
			return fs.SkipDir
		case !entry.IsDir() && listed && !files.IsLitter(name):
			if v := Stat(path); v.Exists() {
				found[name] = v
			}
		}
		return nil
	})
	return limit >= 0
}

// holdsOutput takes a folder that the project's git does not look into. In a nested repository, one that is
// only named like output is so if that repository ignores it. Git is asked once a session.
func (t *Tree) holdsOutput(name string) bool {
	dir := t.path(name)
	if files.IsToolFolder(filepath.Base(dir)) || files.Exists(filepath.Join(dir, "CACHEDIR.TAG")) {
		return true
	}
	if !files.IsBuildFolder(filepath.Base(dir)) {
		return false
	}
	repo := git.Find(dir)
	if repo.Root == t.Project.Root || !repo.IsRepository() {
		return true
	}
	t.mu.Lock()
	ignored, known := t.ignoredNested[name]
	t.mu.Unlock()
	if !known {
		ask := repo.Command(context.Background(), "check-ignore", "-q", "--", "./"+files.NameFrom(repo.Root, dir))
		ignored = repo.Root != dir && ask.Run() == nil
		t.mu.Lock()
		defer t.mu.Unlock()
		t.ignoredNested[name] = ignored
	}
	return ignored
}

// outermost returns the ignored folder that a file lies in, or else the file.
func (s *snapshot) outermost(name string) string {
	for _, dir := range s.folders {
		if _, ok := files.Within(dir, name); ok {
			return dir + "/"
		}
	}
	return name
}

// Uncovered names the files and folders that the snapshot has not all of, because
// of its limits. An unannounced change there cannot be undone.
func (s *Span) Uncovered() []string {
	<-s.ready
	return s.first.uncovered
}

// Untold returns those of a worktree's uncovered names that it has not returned before.
func (s Store) Untold(root string, names []string) []string {
	// Where a mark cannot be left, the name is told again.
	_ = os.MkdirAll(s.in("told"), 0o700)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return errors.Is(os.Mkdir(s.in("told", hashOf([]byte(filepath.Join(root, name)))), 0o700), fs.ErrExist)
	})
}
