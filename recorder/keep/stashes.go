package keep

import (
	"context"
	"slices"

	"guard/recorder/internal/gitread"
)

// unstashed returns the files of the stashes that went between two snapshots,
// with the id of their content. After git stash pop, the tree has the only copy.
func (t *Tree) unstashed(from, to *snapshot) map[string]string {
	files := map[string]string{}
	for _, stash := range from.stashes {
		if slices.Contains(to.stashes, stash) {
			continue
		}
		changes, _ := gitread.Stashed(context.Background(), t.Project, stash.ID)
		for _, c := range changes {
			files[c.Path] = c.After.ID
		}
	}
	return files
}
