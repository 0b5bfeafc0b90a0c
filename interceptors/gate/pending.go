package gate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"guard/interceptors/git"
	"guard/interceptors/shell"
)

// pendingCommit is a worktree at the moment of a commit.
type pendingCommit struct {
	// changed lists the paths that the commit changes. An amended commit is
	// compared with its parent.
	changed []string
	// empty is set where git will find nothing to commit.
	empty bool
	// fromDisk and others are where the commit differs from the index: the files
	// that it takes as they are on disk, and the entries that it drops or resets.
	fromDisk []string
	others   git.Listing

	// files is all that the commit holds, and commit identifies it.
	files  git.Listing
	commit git.Digest
	// head is the commit that is checked out beside it; "" on a new branch.
	head string

	// disk is the worktree, onDiskFiles its tracked files, and leftOut the paths at which it differs from the commit.
	disk        worktree
	onDiskFiles git.Listing
	leftOut     []string
}

// onDisk reports whether the worktree is just what a clone of the commit would have.
func (t *pendingCommit) onDisk() bool { return len(t.leftOut) == 0 }

func (t *pendingCommit) compare(l *git.Lister, root string, committed, disk git.Listing) {
	var all git.Listing
	t.disk, all = readWorktree(l, root, disk)
	t.files, t.commit, t.onDiskFiles, t.leftOut = committed, committed.Digest(), disk, committed.Differences(all)
	t.leftOut = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.leftOut, l.DirtySubmodules, l.Unseen))))
}

// readPending works out in memory what git commit would, because git write-tree
// would leave objects in the user's repository.
func readPending(ctx context.Context, c attempt) (*pendingCommit, error) {
	r := c.project.Lister(ctx, c.indexFile())
	head := r.Revision("HEAD")
	index := r.Index()
	disk := r.WholeDisk(index)
	committed := c.selection(r, head, index, disk)
	base := head
	if c.HasFlag("--amend") {
		base = r.Revision("HEAD^")
	}
	t := &pendingCommit{changed: committed.Differences(base)}
	// It fails on a new branch, which has no commit.
	t.head, _ = c.project.Command(ctx, "rev-parse", "--verify", "--quiet", "HEAD").Line()
	t.compare(r, c.project.Root, committed, disk)
	t.noteUnindexed(committed, index, disk)
	t.empty = len(t.changed) == 0 && !c.HasFlag("--amend", "--allow-empty", "--fixup") && !c.merging() && c.now
	return t, r.Err
}

// selection returns all that the commit would hold.
func (c attempt) selection(r *git.Lister, head, index, disk git.Listing) git.Listing {
	specs, known := c.pathspecs()
	// Where the choice is yet to be made, it may be of anything.
	if !known || c.HasFlag("--all", "--patch", "--interactive") {
		return disk
	}
	committed := maps.Clone(index)
	if c.HasFlag("--only") || len(specs) > 0 && !c.HasFlag("--include") {
		committed = maps.Clone(head)
	}
	if len(specs) > 0 {
		for _, path := range r.Matching(c.Dir, specs, len(head) > 0) {
			if file, ok := disk[path]; ok {
				committed[path] = file
			} else {
				delete(committed, path)
			}
		}
	}
	return committed
}

func (c attempt) pathspecs() (specs []string, known bool) {
	if name, ok := c.Flag("--pathspec-from-file"); ok {
		text, known := c.read(name)
		separators := "\r\n"
		if c.HasFlag("--pathspec-file-nul") {
			separators = "\x00"
		}
		return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) }), known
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
