package keep

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
)

// checkout is a linked worktree, a submodule or a new clone, and what git has put there.
type checkout struct {
	*git.State
	// isNew is set where it was made in the span.
	isNew bool
	// base holds the files of its latest commit that is not the agent's, and head those of HEAD.
	base, head git.Listing
}

// withoutCheckouts drops the files that git put into a new worktree, submodule or clone, as for claude --worktree,
// and counts an edit there from what git had put. It also drops those that followed a submodule to another commit.
func (s *Span) withoutCheckouts(changes []Change) []Change {
	roots, byRoot := map[string]string{}, map[string][]*Change{}
	for i, c := range changes {
		if c.Origin == "" && (!c.Before.Exists() || c.Before.Hash != "" && len(s.first.submodules) > 0) {
			root := s.tree.checkoutRoot(path.Dir(c.Name), roots)
			byRoot[root] = append(byRoot[root], &changes[i])
		}
	}
	delete(byRoot, "")
	for root, inside := range byRoot {
		left := s.leftBehind(root)
		inside = slices.DeleteFunc(inside, func(c *Change) bool {
			return c.Before.Exists() && c.Before.Hash != left[strings.TrimPrefix(c.Name, root+"/")].ID
		})
		if len(inside) > 0 {
			s.countFromCheckout(root, inside)
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before.Same(c.After) || s.wentWithNewRepository(c) })
}

func (s *Span) countFromCheckout(root string, changes []*Change) {
	at, edited := s.checkoutAt(root), git.Listing{}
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

// checkoutRoot returns the nearest folder at or above dir that has a .git, or "" where that is the tree's own root
// or none. A repository outside the project does not count: all that changes there is told. It keeps its answers in known.
func (t *Tree) checkoutRoot(dir string, known map[string]string) string {
	root, ok := known[dir]
	if ok || dir == "." || path.Base(dir) == ".." {
		return root
	}
	dotGit := t.path(dir + "/.git")
	if root = dir; Stat(dotGit).Type != File && (!filepath.IsLocal(dir) || !files.Exists(dotGit)) {
		root = t.checkoutRoot(path.Dir(dir), known)
	}
	known[dir] = root
	return root
}

// checkoutAt takes for the base the commit that a checkout was made from, or its latest from before the span.
// What was committed there since is the agent's. Where git fails, the files stay listed as new.
func (s *Span) checkoutAt(root string) checkout {
	repo, ctx := git.Find(s.tree.path(root)), context.Background()
	c, linked := checkout{State: git.NewState(repo)}, Stat(s.tree.path(root+"/.git")).Type == File
	if repo.Root != s.tree.path(root) {
		return c
	}
	var first, how string
	var made int64
	moves, _ := repo.Command(ctx, "log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "HEAD", "--").Lines()
	if len(moves) > 0 {
		_, _ = fmt.Sscanf(moves[len(moves)-1], "%s HEAD@{%d} %s", &first, &made, &how)
	}
	if c.isNew = made >= s.began.Unix() && (how == "clone:" || repo.GitDir != repo.CommonDir); !c.isNew && !linked {
		return c
	}
	start := "@" + strconv.FormatInt(s.began.Unix()-1, 10)
	base, _ := repo.Command(ctx, "rev-list", "-1", "--first-parent", "--before="+start, "HEAD").Line()
	if recent, _ := repo.Command(ctx, "rev-list", "--first-parent", "--since="+start, "HEAD").Lines(); slices.Contains(recent, first) {
		base = first
	}
	c.base, c.head = repo.Lister(ctx, "").Revision(base), repo.Lister(ctx, "").Revision("HEAD")
	return c
}
