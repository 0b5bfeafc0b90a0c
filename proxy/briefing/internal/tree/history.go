package tree

import (
	"bytes"
	"context"
	"path"
	"slices"
)

// Tracked returns those of the names that git had, as a file or as a folder, in
// the last commit, or that a recent commit deleted. A shallow clone knows fewer.
func (t *Tree) Tracked(ctx context.Context, candidates []string) map[string]bool {
	// The bound keeps the cost apart from the project's age.
	const recent = "--max-count=1000"
	tracked := map[string]bool{}
	if len(candidates) == 0 || !t.Project.IsRepository() {
		return tracked
	}
	candidates = slices.Compact(slices.Sorted(slices.Values(candidates)))
	// With no commit yet these fail, and the index is all there is to know.
	commits, _ := t.Project.Git(ctx, "rev-list", "--no-merges", recent, "HEAD", "--").Output()
	committed, _ := t.List(ctx, append([]string{"ls-tree", "-r", "-z", "--name-only", "HEAD", "--"}, candidates...)...)
	cmd := t.Project.Git(ctx, append([]string{"diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-only", "--diff-filter=D", "--"}, candidates...)...)
	cmd.Stdin = bytes.NewReader(commits)
	deleted, _ := cmd.Output()
	for _, name := range append(committed, names(deleted)...) {
		for ; name != "."; name = path.Dir(name) {
			tracked[name] = true
		}
	}
	for _, name := range candidates {
		if _, listed := slices.BinarySearch(t.Files, name); listed || len(t.Under(name)) > 0 {
			tracked[name] = true
		}
	}
	return tracked
}
