package keep

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stashes returns the ids of the repository's stashes. It reads git's log of
// them itself, which spares each snapshot a second process.
func (t *Tree) stashes() (ids []string) {
	log, _ := os.ReadFile(filepath.Join(t.project.CommonDir, "logs/refs/stash"))
	for line := range strings.Lines(string(log)) {
		if f := strings.Fields(line); len(f) > 1 {
			ids = append(ids, f[1])
		}
	}
	return ids
}

// unstashed returns the files of the stashes that went between two snapshots,
// with the id of their content. After git stash pop, the tree has the only copy.
func (t *Tree) unstashed(from, to *snapshot) map[string]string {
	files := map[string]string{}
	for _, stash := range from.stashes {
		if slices.Contains(to.stashes, stash) {
			continue
		}
		// The third parent holds the untracked files, and git fails where there is none.
		for _, commits := range [][]string{{stash + "^", stash}, {"--root", stash + "^3"}} {
			args := append([]string{"diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-commit-id"}, commits...)
			_ = t.git(args...).Stream(func(out *bufio.Reader) {
				for name, change := range rawChanges(out) {
					files[name] = change.to.id
				}
			})
		}
	}
	return files
}
