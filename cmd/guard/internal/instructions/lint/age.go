package lint

import (
	"context"
	"slices"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/proxy/briefing/chain"
)

// What a project has lived with since some revision is taken to be meant. Under
// --since, whatever came after that revision is new, however many commits ago.

// longSaid reports whether a file has held a text since a revision.
func (l *linter) longSaid(ctx context.Context, revision, file, text string) bool {
	return l.tree.Said(ctx, revision, file, text) && (l.base == "" || l.tree.Said(ctx, l.base, file, text))
}

// longStood reports whether a file has had a line for about nine commits.
func (l *linter) longStood(ctx context.Context, file string, line int) bool {
	return l.tree.Stood(ctx, tree.Settled, file, line) && (l.base == "" || l.tree.Stood(ctx, l.base, file, line))
}

// longCut reports whether a chain has been over its budget since a revision
// and, under --since, has not grown.
func (l *linter) longCut(ctx context.Context, revision string, files []chain.File, budget int) bool {
	files = slices.DeleteFunc(slices.Clone(files), func(file chain.File) bool { return !file.Chosen })
	sizeAt := func(revision string) (size int) {
		for _, file := range files {
			size += len(l.tree.Past(ctx, revision, file.Name))
		}
		return size
	}
	return !l.tree.Young(ctx) && sizeAt(revision) > budget && (l.base == "" || sizeAt(l.base) >= l.storedSize(files))
}

// storedSize leaves out the CRs that git may add on a checkout.
func (l *linter) storedSize(files []chain.File) (size int) {
	for _, file := range files {
		size += len(l.tree.Text(file.Name))
	}
	return size
}
