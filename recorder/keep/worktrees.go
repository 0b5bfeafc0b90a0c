package keep

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// withoutCheckouts drops the files that git put into a new worktree or submodule, as for claude --worktree,
// and counts an edit there from what git had put. It also drops those that followed a submodule to another commit.
func (s *Span) withoutCheckouts(changes []Change) []Change {
	roots, blobs, left := map[string]string{}, map[string]git.Listing{}, map[string]git.Listing{}
	for i := range changes {
		c := &changes[i]
		if c.Before.Exists() && (c.Before.Hash == "" || len(s.first.submodules) == 0) || c.Origin != "" {
			continue
		}
		root := s.tree.linkedRoot(path.Dir(c.Name), roots)
		if _, known := left[root]; !known {
			left[root] = s.leftBehind(root)
		}
		name := strings.TrimPrefix(c.Name, root+"/")
		if root == "" || c.Before.Exists() && c.Before.Hash != left[root][name].ID {
			continue
		}
		if blobs[root] == nil {
			blobs[root] = s.blobsAtStart(root)
		}
		if id := blobs[root][name].ID; id == c.After.Hash && (id != "" || !c.After.Exists()) {
			c.Before = c.After
		} else if c.Attributed {
			s.startFromCheckout(c, id)
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before.Same(c.After) })
}

// leftBehind returns the files of the commit that a submodule was on when the span began, if it is now on another.
func (s *Span) leftBehind(name string) git.Listing {
	commit := s.first.submodules[name]
	if commit == "" || commit == cmp.Or(s.tree.headOf(name), commit) {
		return nil
	}
	return git.Find(s.tree.path(name)).Lister(context.Background(), "").Revision(commit)
}

// headOf returns a submodule's commit without starting git; "" where it is not set up, or on a packed branch.
func (t *Tree) headOf(name string) string {
	sub := git.Find(t.path(name))
	if sub.Root != t.path(name) {
		return ""
	}
	head, _ := files.Read(filepath.Join(sub.GitDir, "HEAD"))
	if branch, ok := strings.CutPrefix(string(head), "ref: "); ok {
		head, _ = files.Read(filepath.Join(sub.CommonDir, strings.TrimSpace(branch)))
	}
	return strings.TrimSpace(string(head))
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
