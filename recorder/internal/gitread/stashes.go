package gitread

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/git"
)

// Stash is one entry of git stash list.
type Stash struct{ ID, Message string }

// Stashes returns a repository's stashes, oldest first. It reads git's log of
// them itself, which spares each snapshot a second process. A reftable has no such file.
func Stashes(repo git.Project) (stashes []Stash) {
	log, _ := os.ReadFile(filepath.Join(repo.CommonDir, "logs/refs/stash"))
	for line := range strings.Lines(string(log)) {
		ids, message, _ := strings.Cut(line, "\t")
		if f := strings.Fields(ids); len(f) > 1 {
			stashes = append(stashes, Stash{f[1], strings.TrimSpace(message)})
		}
	}
	return stashes
}

// Stashed returns what a stash has put aside.
func Stashed(ctx context.Context, repo git.Project, id string) ([]Change, error) {
	tracked, err := Diff(ctx, repo, id+"^", id)
	// The third parent holds the untracked files, and git fails where there is none.
	untracked, _ := Diff(ctx, repo, "--root", id+"^3")
	return append(tracked, untracked...), err
}
