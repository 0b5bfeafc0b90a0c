package keep

import (
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"guard/interceptors/files"
)

// Limits on one snapshot. Past them, files are copied only when they are written.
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
	inHead  map[string]blob
	ignored map[string]bool
	stashes []stash
	// partial is set where some untracked files are not listed.
	partial bool

	began  time.Time
	copied int64
}

func (t *Tree) take(began time.Time) *snapshot {
	s := &snapshot{files: map[string]Version{}, inHead: map[string]blob{}, ignored: map[string]bool{}, partial: t.tooBroad, began: began}
	if t.project.IsRepository() {
		s.byGit, s.stashes = t.listByGit(s) == nil, stashesOf(t.project)
	}
	if !s.byGit && !t.tooBroad {
		s.partial = !t.walk(s, ".")
	}
	return s
}

// add puts a file in the snapshot.
func (t *Tree) add(s *snapshot, name string) {
	full := filepath.Join(t.project.Root, name)
	if _, ok := t.Name(full); !ok {
		return
	}
	v, known := t.known(name, Stat(full))
	if !known {
		if v = Stat(full); v.fileStat.size > maxText || s.copied < maxCopied {
			v = t.copy(name)
		} else {
			v.Skipped = overBudget
		}
		if v.Hash != "" {
			s.copied += v.fileStat.size
		}
	}
	s.files[name] = v
}

// addIgnored watches an ignored entry without copying it.
func (t *Tree) addIgnored(s *snapshot, name string, isFolder bool) {
	s.ignored[name] = true
	switch {
	case isFolder && files.IsSecretFolder(path.Base(name)):
		t.walk(s, name)
	case isFolder:
	case files.IsSecret(name):
		t.add(s, name)
	default:
		v := Stat(filepath.Join(t.project.Root, name))
		v.Skipped = "ignored by git"
		s.files[name] = v
	}
}

// walk adds the files below dir, and reports whether it reached them all.
func (t *Tree) walk(s *snapshot, dir string) bool {
	seen := 0
	_ = filepath.WalkDir(filepath.Join(t.project.Root, dir), func(full string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(t.project.Root, full)
		switch seen++; {
		case seen > maxWalked:
			return fs.SkipAll
		case err != nil && entry == nil:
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

// ignores reports whether name is, or lies in, an ignored entry.
func (s *snapshot) ignores(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if s.ignored[name] {
			return true
		}
	}
	return false
}
