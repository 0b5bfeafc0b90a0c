package gate

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// stagedEnv returns the environment in which git diff --cached shows what the
// commit will hold, as it does in one of git's own hooks. For git commit -a or
// a pathspec that takes an index of its own, which is made in dir.
func stagedEnv(ctx context.Context, c attempt, t *tree, dir string) ([]string, error) {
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
	r := &repository{ctx: ctx, project: c.project, indexFile: filepath.Join(dir, "index")}
	if err := copyIndex(source, r.indexFile); err != nil {
		return nil, err
	}
	update := func(input string, args ...string) {
		if input != "" {
			r.git(input, append([]string{"-c", "core.splitIndex=false", "update-index", "-z", "--add", "--replace"}, args...)...)
		}
	}
	var entries strings.Builder
	for path, e := range t.others {
		fmt.Fprintf(&entries, "%s %s\t%s\x00", e.mode, e.id, path)
	}
	update(entries.String(), "--index-info")
	// The blobs go where git commit is about to put them. Kept aside, they would
	// be missing from a stash that a script leaves behind.
	update(strings.Join(t.fromDisk, "\x00"), "--stdin")
	return []string{"GIT_INDEX_FILE=" + r.indexFile}, r.err
}

// copyIndex keeps the time, by which git knows which entries it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// noteUnindexed records how the commit differs from the index.
func (t *tree) noteUnindexed(committed, index, disk listing) {
	t.others = listing{}
	for _, path := range committed.differences(index) {
		switch e, kept := committed[path]; {
		case !kept:
			t.others[path] = entry{modeAbsent, index[path].id}
		case e == disk[path]:
			t.fromDisk = append(t.fromDisk, path)
		default:
			t.others[path] = e
		}
	}
}
