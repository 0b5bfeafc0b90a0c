package keep

import (
	"cmp"
	"context"
	"maps"
	"path"
	"strings"

	"guard/interceptors/git"
)

// The project's git knows nothing of the files in a nested repository or a submodule. Where every write is announced,
// no snapshot has them either, so what git writes there is worked out from that repository.

// nestedStatus is what git has said of the repositories that it wrote in. The span's lock guards it.
type nestedStatus struct {
	// roots holds the [Tree.checkoutRoot] of each folder as git found it, since git may go on to remove the .git.
	roots map[string]string
	// byRoot has each as it stood before git's first write there; nil where git could not see all of it.
	byRoot map[string]*worktreeStatus
}

// worktreeStatus is a commit, and the files that differ from it.
type worktreeStatus struct {
	head  string
	dirty map[string]bool
}

// dirtyInNested reports whether a file that has not changed in the span holds work that its own repository lacks.
func (s *Span) dirtyInNested(name string) bool {
	dir := path.Dir(name)
	root, known := s.nested.roots[dir]
	if !known {
		s.unlocked(func() { root = s.tree.checkoutRoot(dir, map[string]string{}) })
		s.nested.roots[dir] = root
	}
	status, known := s.nested.byRoot[root]
	if root != "" && !known {
		s.unlocked(func() { status = s.tree.statusOf(root) })
		s.nested.byRoot[root] = status
	}
	return status != nil && status.dirty[name]
}

func (t *Tree) statusOf(root string) *worktreeStatus {
	repo, ctx := git.Find(t.path(root)), context.Background()
	names, silent, err := repo.Uncommitted(ctx)
	if err != nil || len(silent) > 0 {
		return nil
	}
	status := &worktreeStatus{dirty: map[string]bool{}}
	status.head, _ = repo.Command(ctx, "rev-parse", "--verify", "--quiet", "HEAD").Line()
	for _, name := range names {
		status.dirty[path.Join(root, name)] = true
	}
	return status
}

// beforeGitInNested returns what the files there that git wrote first go back to: what git had put, where the agent
// then edited one, and otherwise the committed version, as after git rm or git stash pop. It leaves out a mere checkout.
func (s *Span) beforeGitInNested(to *snapshot) map[string]Version {
	before, onlyGit := map[string]Version{}, map[string]string{}
	s.mu.Lock()
	for name, w := range s.writes {
		switch root := s.nested.roots[path.Dir(name)]; {
		case w.before != nil || s.nested.byRoot[root] == nil:
		case w.checkout:
			onlyGit[name] = root
		case w.base != nil:
			before[name] = *w.base
		}
	}
	statuses := maps.Clone(s.nested.byRoot)
	s.mu.Unlock()
	dropUnknown(s, to.unseen, onlyGit)
	byRoot := map[string][]string{}
	for name, root := range onlyGit {
		byRoot[root] = append(byRoot[root], strings.TrimPrefix(name, root+"/"))
	}
	for root, names := range byRoot {
		at, changed := s.withFiles(s.checkoutAt(root), root), git.Listing{}
		if at.head == nil {
			continue
		}
		lister := at.Lister(context.Background(), "")
		found, started := lister.Revision(statuses[root].head), lister.Revision(cmp.Or(at.start, statuses[root].head))
		for _, name := range names {
			// It differs from the commit at the start where the agent has committed a person's edit.
			if blob, tracked := found[name]; tracked && (blob != started[name] || !at.holds(name, Stat(s.tree.path(path.Join(root, name))))) {
				changed[name] = blob
			}
		}
		for name, v := range s.tree.fetch(at.Project, changed) {
			before[path.Join(root, name)] = v
		}
	}
	return before
}
