package keep

import (
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
)

// checkout is a worktree, a submodule or a repository inside the project, and what git has put there.
type checkout struct {
	*git.State
	// isNew is set where it was made in the span.
	isNew bool
	// start is the commit that it was on when the span began, or was made from; "" where that is not known.
	start string
	// head holds the files of HEAD, and base the same without what was committed in the span.
	base, head git.Listing
}

// withoutCheckouts drops the files that git put into a new worktree, submodule or clone, as for claude --worktree,
// and those that followed an older one to another commit. It counts an edit there from what git had put.
func (s *Span) withoutCheckouts(changes []Change) []Change {
	roots, byRoot := map[string]string{}, map[string][]*Change{}
	for i, c := range changes {
		// What git has just written has a new time, unlike the files of a worktree that was moved.
		movedHere := c.Origin != "" || c.After.Exists() && c.After.fileStat.modified < s.began.Add(-fileTick).UnixNano()
		if !c.Before.Exists() && !movedHere {
			root := s.tree.checkoutRoot(path.Dir(c.Name), roots)
			byRoot[root] = append(byRoot[root], &changes[i])
		}
	}
	delete(byRoot, "")
	for root, inside := range byRoot {
		if at := s.checkoutAt(root); at.isNew || s.tree.isLinked(root) {
			s.countFromCheckout(s.withFiles(at, root), root, inside)
		}
	}
	// A file that came and went may be one that git brought and the agent deleted.
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.After.Exists() && c.Before.Same(c.After) || s.wentWithNewRepository(c) })
	s.followHeads(changes)
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before.Same(c.After) })
}

// countFromCheckout takes changes to files that were not there.
func (s *Span) countFromCheckout(at checkout, root string, changes []*Change) {
	edited := git.Listing{}
	for _, c := range changes {
		name := strings.TrimPrefix(c.Name, root+"/")
		if at.holds(name, c.After) {
			c.Before = c.After
		} else if c.Attributed {
			s.startFromCheckout(c, at.base[name].ID)
		}
		if blob, tracked := at.base[name]; tracked && at.isNew && !c.Before.Exists() {
			edited[name] = blob
		}
	}
	fetched := s.tree.fetch(at.Project, edited)
	for _, c := range changes {
		if v, ok := fetched[strings.TrimPrefix(c.Name, root+"/")]; ok {
			c.Before, c.Owner = v.withPermOf(c.After), interceptors.InGit
		}
	}
}

// holds reports whether a file is as git checked it out. Its hash alone does not tell after a filter or with CRLF.
func (c checkout) holds(name string, v Version) bool {
	blob, tracked := c.base[name]
	if !tracked || !v.Exists() {
		return !tracked && !v.Exists()
	}
	return blob.ID == v.Hash || blob == c.head[name] && !c.Dirty(name)
}

// isLinked reports whether a folder's .git is a file.
func (t *Tree) isLinked(dir string) bool { return Stat(t.path(dir+"/.git")).Type == File }

// checkoutRoot returns the nearest folder at or above dir that has a .git, or "" where that is the tree's own root
// or none. A repository outside the project does not count: all that changes there is told. It keeps its answers in known.
func (t *Tree) checkoutRoot(dir string, known map[string]string) string {
	root, ok := known[dir]
	if ok || dir == "." || path.Base(dir) == ".." {
		return root
	}
	if root = dir; !files.Exists(t.path(dir+"/.git")) || !filepath.IsLocal(dir) && !t.isLinked(dir) {
		root = t.checkoutRoot(path.Dir(dir), known)
	}
	known[dir] = root
	return root
}

func (s *Span) checkoutAt(root string) checkout {
	repo := git.Find(s.tree.path(root))
	c := checkout{State: git.NewState(repo)}
	if moves := headMoves(repo); len(moves) > 0 && repo.Root == s.tree.path(root) {
		// The reflog knows only seconds.
		born, known := files.Birth(repo.GitDir)
		made := moves[0].at >= s.began.Unix() && (!known || born.After(s.began.Add(-fileTick)))
		c.isNew = made && (moves[0].how == "clone:" || repo.GitDir != repo.CommonDir)
		c.start = append(s.movesInSpan(moves), moves[len(moves)-1])[0].commit
	}
	return c
}

// withFiles lists a checkout. Where git fails or that has gone, it has no files.
func (s *Span) withFiles(c checkout, root string) checkout {
	if c.Root == s.tree.path(root) {
		c.head = c.Lister(context.Background(), "").Revision("HEAD")
		c.base = withoutCommits(c.head, committedSince(c.Project, s.began, "HEAD", c.start))
	}
	return c
}

// withoutCommits returns a commit's files with those that later commits have found in their place.
func withoutCommits(head, found git.Listing) git.Listing {
	base := git.Listing{}
	maps.Copy(base, head)
	for name, before := range found {
		if base[name] = before; blobID(before) == "" {
			delete(base, name)
		}
	}
	return base
}
