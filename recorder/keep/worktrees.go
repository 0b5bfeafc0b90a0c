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
// and counts an edit there from what git had put. It also drops those that followed a worktree or submodule to another commit.
func (s *Span) withoutCheckouts(changes []Change) []Change {
	roots, byRoot := map[string]string{}, map[string][]*Change{}
	for i, c := range changes {
		if c.Origin == "" && (!c.Before.Exists() || c.Before.Hash != "") {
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

// leftBehind returns the files of the commit that a submodule or linked worktree was on, if it is now on another.
func (s *Span) leftBehind(name string) git.Listing {
	commit := s.first.submodules[name]
	if commit == "" {
		commit = s.switchedFrom(name)
	}
	if commit == "" || commit == cmp.Or(s.tree.headOf(name), commit) {
		return nil
	}
	return git.Find(s.tree.path(name)).Lister(context.Background(), "").Revision(commit)
}

// switchedFrom returns the commit that a linked checkout left with its first git switch in the span, if any.
func (s *Span) switchedFrom(name string) (commit string) {
	repo := git.Find(s.tree.path(name))
	if !s.tree.isLinked(name) || Stat(filepath.Join(repo.GitDir, "HEAD")).ChangedAt().Before(s.began.Add(-fileTick)) {
		return ""
	}
	for _, move := range headMoves(repo) {
		if move.at >= s.began.Unix() && move.how == "checkout:" {
			return commit
		}
		commit = move.commit
	}
	return ""
}

// headMove is an entry in the reflog of HEAD: how is the first word of its message, and at is in seconds.
type headMove struct {
	commit, how string
	at          int64
}

// headMoves lists the oldest first, and none where git fails.
func headMoves(repo git.Project) (moves []headMove) {
	log := repo.Command(context.Background(), "log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "HEAD", "--")
	lines, _ := log.Lines()
	for _, line := range slices.Backward(lines) {
		var m headMove
		// A worktree's first entry has no message.
		_, _ = fmt.Sscanf(line, "%s HEAD@{%d} %s", &m.commit, &m.at, &m.how)
		moves = append(moves, m)
	}
	return moves
}

// isLinked reports whether a folder's .git is a file.
func (t *Tree) isLinked(dir string) bool { return Stat(t.path(dir+"/.git")).Type == File }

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
	if root = dir; !files.Exists(t.path(dir+"/.git")) || !filepath.IsLocal(dir) && !t.isLinked(dir) {
		root = t.checkoutRoot(path.Dir(dir), known)
	}
	known[dir] = root
	return root
}

// checkoutAt takes for the base the commit that a checkout was made from, or its latest from before the span.
// What was committed there since is the agent's. Where git fails, the files stay listed as new.
func (s *Span) checkoutAt(root string) checkout {
	repo, ctx := git.Find(s.tree.path(root)), context.Background()
	c := checkout{State: git.NewState(repo)}
	if repo.Root != s.tree.path(root) {
		return c
	}
	var first headMove
	if moves := headMoves(repo); len(moves) > 0 {
		first = moves[0]
	}
	if c.isNew = first.at >= s.began.Unix() && (first.how == "clone:" || repo.GitDir != repo.CommonDir); !c.isNew && !s.tree.isLinked(root) {
		return c
	}
	start := "@" + strconv.FormatInt(s.began.Unix()-1, 10)
	base, _ := repo.Command(ctx, "rev-list", "-1", "--first-parent", "--before="+start, "HEAD").Line()
	recent, _ := repo.Command(ctx, "rev-list", "--first-parent", "--since="+start, "HEAD").Lines()
	if slices.Contains(recent, first.commit) {
		base = first.commit
	}
	c.base, c.head = repo.Lister(ctx, "").Revision(base), repo.Lister(ctx, "").Revision("HEAD")
	return c
}
