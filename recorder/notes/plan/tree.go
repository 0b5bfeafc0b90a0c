package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"guard/interceptors/git"
	"guard/recorder/notes/memory"
)

// readTree lists the project's files as they are now, less the plans and
// MEMORY.md, which an agent is told to edit as it finishes.
func readTree(ctx context.Context, project git.Project) (git.Listing, error) {
	files, err := project.Content(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the project's files: %w", err)
	}
	maps.DeleteFunc(files, func(name string, _ git.File) bool { return IsPlan(name) || name == memory.FileName })
	return files, nil
}

// treeID returns the digest of [readTree] that a plan's checks are marked with.
func treeID(ctx context.Context, project git.Project) (string, error) {
	files, err := readTree(ctx, project)
	return files.Digest().Short(), err
}

// changedOrLost returns the files of before that after does not have as they were.
func changedOrLost(before, after git.Listing) []string {
	return slices.DeleteFunc(before.Differences(after), func(name string) bool { return before[name] == git.File{} })
}
