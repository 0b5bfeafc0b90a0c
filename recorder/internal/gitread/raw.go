// Package gitread reads git's raw diffs and logs, and a repository's stashes.
package gitread

import (
	"bufio"
	"context"
	"strings"

	"guard/interceptors/git"
)

// Change is a path at which two trees differ. For a merge, Before is the first parent's.
type Change struct {
	Path          string
	Before, After git.File
}

// Field returns the next NUL-terminated field.
func Field(out *bufio.Reader) (string, bool) {
	text, err := out.ReadString(0)
	return strings.TrimSuffix(text, "\x00"), err == nil
}

// Log runs a git log that has --raw and -z. It gives commit what --format made of each, and then change its files.
func Log(command git.Command, commit func(header string), change func(Change)) error {
	return command.Stream(func(out *bufio.Reader) {
		for field, ok := Field(out); ok; field, ok = Field(out) {
			if field = strings.TrimLeft(field, "\n"); strings.HasPrefix(field, ":") {
				path, _ := Field(out)
				// The parents' modes and the new one, their ids likewise, and a status.
				f := strings.Fields(strings.TrimLeft(field, ":"))
				if n := len(f) / 2; n >= 2 {
					change(Change{path, git.File{Mode: f[0], ID: f[n]}, git.File{Mode: f[n-1], ID: f[2*n-1]}})
				}
			} else if field != "" {
				commit(field)
			}
		}
	})
}

// Changes runs a diff or a log that has --raw and -z. With an error, it returns what git gave until then.
func Changes(command git.Command) (changes []Change, err error) {
	err = Log(command, func(string) {}, func(c Change) { changes = append(changes, c) })
	return changes, err
}

// Diff returns what differs between two commits, or between one and its parent.
func Diff(ctx context.Context, repo git.Project, revisions ...string) ([]Change, error) {
	return Changes(repo.Command(ctx, append([]string{"diff-tree", "-r", "-z", "--raw", "--no-renames", "--no-commit-id"}, revisions...)...))
}
