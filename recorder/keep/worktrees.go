package keep

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/git"
)

// withoutCheckouts drops the files that git put into a new worktree or submodule,
// as for claude --worktree, and counts an edit there from what git had put.
func (s *Span) withoutCheckouts(changes []Change) []Change {
	roots, blobs := map[string]string{}, map[string]git.Listing{}
	for i := range changes {
		c := &changes[i]
		if c.Before.Exists() || c.Origin != "" {
			continue
		}
		root := s.tree.linkedRoot(path.Dir(c.Name), roots)
		if root == "" {
			continue
		}
		if blobs[root] == nil {
			blobs[root] = s.blobsAtStart(root)
		}
		if id := blobs[root][strings.TrimPrefix(c.Name, root+"/")].ID; id != "" && id == c.After.Hash {
			c.Before = c.After
		} else if c.Attributed {
			s.startFromCheckout(c, id)
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before.Same(c.After) })
}

// linkedRoot returns the nearest folder at or above dir whose .git is a file, or
// "" where that is the tree's own root or none. It keeps its answers in known.
func (t *Tree) linkedRoot(dir string, known map[string]string) string {
	root, ok := known[dir]
	if ok || dir == "." || path.Base(dir) == ".." {
		return root
	}
	if root = dir; Stat(filepath.Join(t.Project.Root, dir+"/.git")).Type != File {
		root = t.linkedRoot(path.Dir(dir), known)
	}
	known[dir] = root
	return root
}

// blobsAtStart returns the files in a checkout's latest commit from
// before the span. What was committed since is the agent's.
func (s *Span) blobsAtStart(root string) git.Listing {
	checkout, ctx := git.Find(filepath.Join(s.tree.Project.Root, root)), context.Background()
	// Where git fails, the files stay listed as new.
	before := "--before=@" + strconv.FormatInt(s.began.Unix()-1, 10)
	commit, _ := checkout.Command(ctx, "rev-list", "-1", "--first-parent", before, "HEAD").Line()
	return checkout.Lister(ctx, "").Revision(commit)
}
