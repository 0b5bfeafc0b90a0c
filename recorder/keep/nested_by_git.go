package keep

import (
	"context"
	"path"
	"strings"

	"guard/interceptors/git"
)

// The project's git knows nothing of the files in a nested repository or a submodule. Where every write is announced,
// no snapshot has them either, so what git writes there is worked out from that repository.

// nestedStatus is what git has said of the repositories that it wrote in. The span's lock guards it.
type nestedStatus struct {
	// roots is for [Tree.checkoutRoot].
	roots map[string]string
	// dirty holds, by root, the files that differed from HEAD before git's first write there. It is nil where git failed.
	dirty map[string]map[string]bool
}

// dirtyInNested reports whether a file that has not changed in the span holds work that its own repository lacks.
func (s *Span) dirtyInNested(name string) bool {
	dir := path.Dir(name)
	root, known := s.nested.roots[dir]
	if !known {
		s.unlocked(func() { root = s.tree.checkoutRoot(dir, map[string]string{}) })
		s.nested.roots[dir] = root
	}
	dirty, known := s.nested.dirty[root]
	if root != "" && !known {
		s.unlocked(func() { dirty = s.tree.dirtyIn(root) })
		s.nested.dirty[root] = dirty
	}
	return dirty[name]
}

func (t *Tree) dirtyIn(root string) map[string]bool {
	entries, err := git.Find(t.path(root)).Command(context.Background(),
		"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=all").List()
	if err != nil {
		return nil
	}
	dirty := map[string]bool{}
	for _, entry := range entries {
		dirty[path.Join(root, entry[len("XY "):])] = true
	}
	return dirty
}

// beforeGitInNested returns what the files there that git wrote first go back to: what git had put, where the agent
// then edited one, and otherwise the committed version, as after git rm or git stash pop. It leaves out a mere checkout.
func (s *Span) beforeGitInNested(to *snapshot) map[string]Version {
	before, onlyGit := map[string]Version{}, map[string]string{}
	s.mu.Lock()
	for name, w := range s.writes {
		switch root := s.nested.roots[path.Dir(name)]; {
		case w.before != nil || s.nested.dirty[root] == nil:
		case w.checkout:
			onlyGit[name] = root
		case w.base != nil:
			before[name] = *w.base
		}
	}
	s.mu.Unlock()
	dropUnknown(s, to.unseen, onlyGit)
	byRoot := map[string][]string{}
	for name, root := range onlyGit {
		byRoot[root] = append(byRoot[root], strings.TrimPrefix(name, root+"/"))
	}
	for root, names := range byRoot {
		at, changed := s.withFiles(s.checkoutAt(root), root), git.Listing{}
		for _, name := range names {
			if blob, tracked := at.base[name]; tracked && !at.holds(name, Stat(s.tree.path(path.Join(root, name)))) {
				changed[name] = blob
			}
		}
		for name, v := range s.tree.fetch(at.Project, changed) {
			before[path.Join(root, name)] = v
		}
	}
	return before
}
