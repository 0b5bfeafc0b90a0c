package keep

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/git"
)

type stash struct{ id, message string }

// stashesOf returns a repository's stashes, oldest first. It reads git's log of
// them itself, which spares each snapshot a second process.
func stashesOf(repo git.Project) (stashes []stash) {
	log, _ := os.ReadFile(filepath.Join(repo.CommonDir, "logs", StashRef))
	for line := range strings.Lines(string(log)) {
		ids, message, _ := strings.Cut(line, "\t")
		if f := strings.Fields(ids); len(f) > 1 {
			stashes = append(stashes, stash{f[1], strings.TrimSpace(message)})
		}
	}
	return stashes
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
		for _, commits := range [][]string{{stash.id + "^", stash.id}, {"--root", stash.id + "^3"}} {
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
