package gate

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"guard/interceptors/git"
)

// stagedEnv returns the environment in which git diff --cached shows what the
// commit will hold, as it does in one of git's own hooks. For git commit -a or
// a pathspec that takes an index of its own, which is made in dir.
func stagedEnv(ctx context.Context, c attempt, t *pendingCommit, dir string) ([]string, error) {
	source := c.indexFile()
	if len(t.fromDisk) == 0 && len(t.others) == 0 {
		if source == "" {
			return nil, nil
		}
		return []string{"GIT_INDEX_FILE=" + source}, nil
	}
	if source == "" {
		source = filepath.Join(c.project.GitDir, "index")
	} else if !filepath.IsAbs(source) {
		source = filepath.Join(c.project.Root, source)
	}
	index := filepath.Join(dir, "index")
	env := "GIT_INDEX_FILE=" + index
	if err := git.CopyIndex(source, index); err != nil {
		return nil, err
	}
	update := func(input, form string) error {
		if input == "" {
			return nil
		}
		cmd := c.project.Command(ctx, "-c", "core.splitIndex=false", "update-index", "-z", "--add", "--replace", form)
		return cmd.NoTimeout().Input(input).Env(env).Run()
	}
	var entries strings.Builder
	for path, e := range t.others {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", e.Mode, e.ID, path)
	}
	if err := update(entries.String(), "--index-info"); err != nil {
		return nil, err
	}
	// The blobs go where git commit is about to put them. Kept aside, they would
	// be missing from a stash that a script leaves behind.
	return []string{env}, update(strings.Join(t.fromDisk, "\x00"), "--stdin")
}

// noteUnindexed records how the commit differs from the index.
func (t *pendingCommit) noteUnindexed(committed, index, disk git.Listing) {
	t.others = git.Listing{}
	for _, path := range committed.Differences(index) {
		switch e, kept := committed[path]; {
		case !kept:
			t.others[path] = git.File{Mode: git.ModeAbsent, ID: index[path].ID}
		case e == disk[path]:
			t.fromDisk = append(t.fromDisk, path)
		default:
			t.others[path] = e
		}
	}
}
