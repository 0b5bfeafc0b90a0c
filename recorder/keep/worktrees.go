package keep

import (
	"bufio"
	"path"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/git"
)

// withoutCheckouts drops the files that git put into a new worktree or submodule,
// as for claude --worktree, and counts an edit there from what git had put.
func (s *Span) withoutCheckouts(changes []Change) []Change {
	roots, blobs := map[string]string{}, map[string]map[string]string{}
	for i := range changes {
		c := &changes[i]
		if !c.Attributed || c.Before.Exists() || c.Origin != "" {
			continue
		}
		root := s.tree.linkedRoot(path.Dir(c.Name), roots)
		if root == "" {
			continue
		}
		if blobs[root] == nil {
			blobs[root] = s.blobsAtStart(root)
		}
		if id := blobs[root][strings.TrimPrefix(c.Name, root+"/")]; id != "" && id == c.After.Hash {
			c.Before = c.After
		} else {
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
	if root = dir; Stat(join(t.project.Root, dir+"/.git")).Type != File {
		root = t.linkedRoot(path.Dir(dir), known)
	}
	known[dir] = root
	return root
}

// blobsAtStart returns the ids of the files in a checkout's latest commit from
// before the span. What was committed since is the agent's.
func (s *Span) blobsAtStart(root string) map[string]string {
	checkout, ids, commit := Tree{project: git.Find(join(s.tree.project.Root, root))}, map[string]string{}, ""
	// Where git fails, the files stay listed as new.
	_ = checkout.git("", func(out *bufio.Reader) { commit, _ = out.ReadString('\n') },
		"rev-list", "-1", "--first-parent", "--before=@"+strconv.FormatInt(s.began.Unix()-1, 10), "HEAD")
	if commit == "" {
		return ids
	}
	_ = checkout.git("", func(out *bufio.Reader) {
		for entry, ok := field(out); ok; entry, ok = field(out) {
			header, name, _ := strings.Cut(entry, "\t")
			ids[name] = header[strings.LastIndexByte(header, ' ')+1:]
		}
	}, "ls-tree", "-r", "-z", strings.TrimSpace(commit))
	return ids
}
