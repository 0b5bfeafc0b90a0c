package keep

import (
	"cmp"
	"context"
	"fmt"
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
	// head holds the files of HEAD, and base the same without what was committed in the span.
	base, head git.Listing
}

// withoutCheckouts drops the files that git put into a new worktree, submodule or clone, as for claude --worktree,
// and those that followed an older one to another commit. It counts an edit there from what git had put.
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
		inside = slices.DeleteFunc(inside, func(c *Change) bool { return c.Before.Hash != left.files[strings.TrimPrefix(c.Name, root+"/")].ID })
		if len(inside) > 0 {
			s.countFromCheckout(root, left, inside)
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Before.Same(c.After) || s.wentWithNewRepository(c) })
}

// countFromCheckout takes changes to files that stood as in left.
func (s *Span) countFromCheckout(root string, left departure, changes []*Change) {
	at, edited := s.checkoutAt(root, left, false), git.Listing{}
	for _, c := range changes {
		name := strings.TrimPrefix(c.Name, root+"/")
		blob := at.base[name]
		if at.holds(name, c.After) {
			c.Before = c.After
			continue
		}
		if c.Attributed {
			s.startFromCheckout(c, blob.ID)
		}
		if blob.ID != c.Before.Hash && (at.isNew && !c.Before.Exists() || left.withFiles && blob == at.head[name]) {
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

// departure is the commit that a checkout has left in the span. It is empty where there is none.
type departure struct {
	commit string
	files  git.Listing
	// withFiles is set where the files are sure to have followed HEAD, as after git reset --soft they have not.
	withFiles bool
}

func (s *Span) leftBehind(name string) (left departure) {
	repo := git.Find(s.tree.path(name))
	if !Stat(filepath.Join(repo.GitDir, "logs", "HEAD")).ChangedAt().Before(s.began.Add(-fileTick)) {
		moves := headMoves(repo)
		if i := slices.IndexFunc(moves, func(m headMove) bool { return m.at >= s.began.Unix() }); i > 0 {
			left.commit, left.withFiles = moves[i-1].commit, true
			for j := i; j < len(moves); j++ {
				left.withFiles = left.withFiles && (moves[j].how != "reset:" || moves[j].commit == moves[j-1].commit)
			}
		}
	}
	if left.commit = cmp.Or(s.first.submodules[name], left.commit); left.commit == "" || left.commit == s.tree.headOf(name) {
		return departure{}
	}
	left.files = repo.Lister(context.Background(), "").Revision(left.commit)
	return left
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

// checkoutAt takes what was committed in the span for the agent's. Where git fails, the files stay listed as new.
// So they do in a repository that is only nested, unless git has been at work there.
func (s *Span) checkoutAt(root string, left departure, gitWrote bool) checkout {
	repo := git.Find(s.tree.path(root))
	c := checkout{State: git.NewState(repo)}
	if repo.Root != s.tree.path(root) {
		return c
	}
	var first headMove
	if moves := headMoves(repo); len(moves) > 0 {
		first = moves[0]
	}
	// The reflog knows only seconds.
	born, known := files.Birth(repo.GitDir)
	made := first.at >= s.began.Unix() && (!known || born.After(s.began.Add(-fileTick)))
	c.isNew = made && (first.how == "clone:" || repo.GitDir != repo.CommonDir)
	if !c.isNew && !gitWrote && left.commit == "" && !s.tree.isLinked(root) {
		return c
	}
	c.head = repo.Lister(context.Background(), "").Revision("HEAD")
	c.base = maps.Clone(c.head)
	for name, before := range committedSince(repo, s.began, "HEAD", first.commit, left.commit) {
		if c.base[name] = before; !BlobVersion(before).Exists() {
			delete(c.base, name)
		}
	}
	return c
}
