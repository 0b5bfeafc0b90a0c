package gitread

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// Stash is one entry of git stash list.
type Stash struct{ ID, Message string }

// HasReftable reports whether the refs are in a format that only git reads.
func HasReftable(repo git.Project) bool {
	return files.Exists(filepath.Join(repo.CommonDir, "reftable"))
}

// Stashes returns a repository's stashes, oldest first. Where it can, it reads git's
// log of them itself, which spares each snapshot a second process.
func Stashes(repo git.Project) (stashes []Stash) {
	if HasReftable(repo) {
		log := Command(context.Background(), repo, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--")
		lines, _ := log.Lines()
		for _, line := range slices.Backward(lines) {
			id, message, _ := strings.Cut(line, " ")
			stashes = append(stashes, Stash{id, message})
		}
		return stashes
	}
	log, _ := files.Read(filepath.Join(repo.CommonDir, "logs/refs/stash"))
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
