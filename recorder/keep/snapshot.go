package keep

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
)

// Limits on what one snapshot lists and copies at first. Past them, see [Tree.cover].
const (
	maxFiles  = 20_000
	maxWalked = 5_000
	maxCopied = 64 << 20
)

// snapshot is the tree at one moment.
type snapshot struct {
	// byGit is set where git listed the files. Those that it left out then
	// stand as they do in head, which is "" before the first commit.
	byGit bool
	head  string
	files map[string]Version
	// inHead holds what head has at those of the files that it tracks.
	inHead  git.Listing
	ignored map[string]bool
	stashes []gitread.Stash
	// partial is set where some untracked files are not listed.
	partial bool
	// unseen holds the mounts that were silent, and so left out.
	unseen mounts.Set

	// folders holds those that git does not look into: ignored ones, and nested repositories.
	folders    []string
	submodules map[string]bool
	// repositories holds all that were met inside the project.
	repositories []string
	uncovered    []string
	// unlisted holds the folders that a walk passed over, or that had more entries than were looked at.
	unlisted map[string]bool

	began time.Time
}

func (t *Tree) takeWithout(ctx context.Context, silent mounts.Set, began time.Time, copying bool) *snapshot {
	s := &snapshot{files: map[string]Version{}, inHead: git.Listing{}, ignored: map[string]bool{}, partial: t.tooBroad, began: began}
	s.unseen, s.unlisted = silent, map[string]bool{}
	if t.Project.IsRepository() {
		s.byGit, s.stashes = t.listByGit(ctx, s) == nil, gitread.Stashes(t.Project)
	}
	if s.byGit && !t.Exact {
		t.addHidden(s)
	}
	if !s.byGit && !t.tooBroad {
		if s.partial = !t.walk(s, "."); s.partial {
			s.folders = []string{"."}
		}
	}
	if copying {
		t.copyListed(s)
	}
	switch {
	case copying && !t.Exact:
		defer lockWhile(ctx, &t.covering)()
		t.cover(ctx, s)
	case s.byGit && !t.Exact:
		t.listNested(s)
	case s.byGit && copying:
		t.tellOfListed(ctx, s)
	}
	return s
}

// add puts a file in the snapshot, with no content yet.
func (t *Tree) add(s *snapshot, name string) {
	if _, ok := t.Name(t.path(name)); !ok || t.misses(s, name) {
		return
	}
	v := Stat(t.path(name))
	if v.Exists() {
		v.Skipped = notCovered
	}
	s.files[name] = v
}

func (t *Tree) copyListed(s *snapshot) {
	var size int64
	for _, name := range smallestFirst(s.files) {
		if v := s.files[name]; v.Skipped == notCovered {
			if size += v.Size(); size > maxCopied || v.Size() > maxText {
				return
			}
			s.files[name] = t.copy(name)
		}
	}
}

// addIgnored watches an ignored entry without copying it.
func (t *Tree) addIgnored(s *snapshot, name string, isFolder bool) {
	s.ignored[name] = true
	switch {
	case t.misses(s, name):
	case isFolder && files.IsSecretFolder(path.Base(name)):
		t.walk(s, name)
	case isFolder:
		s.folders = append(s.folders, name)
	case files.IsSecret(name):
		t.add(s, name)
	default:
		v := Stat(t.path(name))
		v.Skipped = ignoredByGit
		s.files[name] = v
	}
}

// walk adds the files below dir, and reports whether it reached them all.
func (t *Tree) walk(s *snapshot, dir string) bool {
	seen := 0
	_ = filepath.WalkDir(filepath.Join(t.Project.Root, dir), func(full string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(t.Project.Root, full)
		s.meet(name)
		switch seen++; {
		case seen > maxWalked:
			return fs.SkipAll
		case err != nil && entry == nil:
		case entry.IsDir() && t.misses(s, name):
			return fs.SkipDir
		case err != nil, entry.IsDir() && name != "." && (files.IsToolFolder(entry.Name()) || full == t.data):
			s.ignored[name] = true
			return fs.SkipDir
		case !entry.IsDir():
			t.add(s, name)
		}
		return nil
	})
	return seen <= maxWalked
}

// mayLack reports whether a file can have been there without being listed.
func (s *snapshot) mayLack(name string) bool { return s.partial || liesIn(s.unlisted, name) }

// ignores reports whether name is, or lies in, an ignored entry.
func (s *snapshot) ignores(name string) bool { return liesIn(s.ignored, name) }

func liesIn(entries map[string]bool, name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if entries[name] {
			return true
		}
	}
	return false
}
