package gate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/shell"
)

type digest [sha256.Size]byte

// tree is a worktree at the moment of a commit.
type tree struct {
	// changed lists the paths that the commit changes. An amended commit is
	// compared with its parent.
	changed []string
	// unstaged lists those of them that are otherwise on disk.
	unstaged []string
	// empty is set where git will find nothing to commit.
	empty bool
	// fromDisk and others are where the commit differs from the index: the files
	// that it takes as they are on disk, and the entries that it drops or resets.
	fromDisk []string
	others   listing

	// commit identifies what would be committed, tracked the tracked files on
	// disk, and whole both of these with the untracked files and the worktree.
	commit, tracked, whole digest
	// inexact is set where whole may miss a change: one inside a submodule.
	inexact bool
}

// entry is a file as git sees it. The zero entry is an absent file.
type entry struct{ mode, id string }

// listing holds entries by their path from the root.
type listing map[string]entry

func (l listing) take(from listing, path string) {
	if e, ok := from[path]; ok {
		l[path] = e
	} else {
		delete(l, path)
	}
}

func (l listing) digest() digest {
	sum := sha256.New()
	for _, path := range slices.Sorted(maps.Keys(l)) {
		fmt.Fprintf(sum, "%s %s %s\x00", l[path].mode, l[path].id, path)
	}
	return digest(sum.Sum(nil))
}

func (l listing) differences(other listing) []string {
	var paths []string
	for path, e := range l {
		if other[path] != e {
			paths = append(paths, path)
		}
	}
	for path := range other {
		if _, ok := l[path]; !ok {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// readTree works out in memory what git commit would, because git write-tree
// would leave objects in the user's repository.
func readTree(ctx context.Context, c attempt) (*tree, error) {
	r := &repository{ctx: ctx, project: c.project, indexFile: c.indexFile()}
	head := r.revision("HEAD")
	index := r.index()
	disk := r.disk(index)
	committed := c.selection(r, head, index, disk)
	base := head
	if c.has("--amend") {
		base = r.revision("HEAD^")
	}
	t := &tree{changed: committed.differences(base), commit: committed.digest(), tracked: disk.digest(), inexact: r.inexact}
	t.noteUnindexed(committed, index, disk)
	t.empty = len(t.changed) == 0 && !c.has("--amend", "--allow-empty", "--fixup") && !c.merging() && c.now
	for _, path := range t.changed {
		if committed[path] != disk[path] {
			t.unstaged = append(t.unstaged, path)
		}
	}
	t.whole = sha256.Sum256(fmt.Appendf(nil, "%s %x %x %x", c.project.Root, t.commit, t.tracked, r.untracked().digest()))
	return t, r.err
}

// selection returns all that the commit would hold.
func (c attempt) selection(r *repository, head, index, disk listing) listing {
	specs, known := c.pathspecs()
	// Where the choice is yet to be made, it may be of anything.
	if !known || c.has("--all", "--patch", "--interactive") {
		return disk
	}
	committed := maps.Clone(index)
	if c.has("--only") || len(specs) > 0 && !c.has("--include") {
		committed = maps.Clone(head)
	}
	if len(specs) > 0 {
		for _, path := range r.matching(c.Dir, specs, len(head) > 0) {
			committed.take(disk, path)
		}
	}
	return committed
}

func (c attempt) pathspecs() (specs []string, known bool) {
	if name, ok := c.Flag("--pathspec-from-file"); ok {
		text, known := c.read(name)
		if c.has("--pathspec-file-nul") {
			return fields([]byte(text)), known
		}
		return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' }), known
	}
	operands := c.Operands()
	for _, word := range operands {
		specs = append(specs, word.Text)
	}
	return specs, !slices.ContainsFunc(operands, func(word shell.Word) bool { return word.Unknown })
}

// indexFile returns the index that the commit is told to use, if any.
func (c attempt) indexFile() string {
	env := c.Env
	if c.action.Env != nil {
		env = slices.Concat(c.action.Env(), env)
	}
	for _, pair := range slices.Backward(env) {
		if path, ok := strings.CutPrefix(pair, "GIT_INDEX_FILE="); ok {
			return path
		}
	}
	return ""
}

// untracked goes by size and time, since these files may be many and large.
func (r *repository) untracked() listing {
	files := listing{}
	for _, path := range fields(r.git("", "ls-files", "-z", "--others", "--exclude-standard")) {
		if info, err := os.Lstat(filepath.Join(r.project.Root, path)); err == nil {
			files[path] = entry{info.Mode().String(), fmt.Sprint(info.Size(), info.ModTime().UnixNano())}
		}
	}
	return files
}
