package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/git"
)

// Git's modes for what is not a plain file.
const (
	modeAbsent    = "000000"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// repository reads listings from git. It keeps the first failure, and gives
// empty answers after it.
type repository struct {
	ctx       context.Context
	project   git.Project
	indexFile string
	inexact   bool
	err       error
}

// fields splits git's -z output.
func fields(out []byte) []string {
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
}

func (r *repository) git(input string, args ...string) []byte {
	if r.err != nil {
		return nil
	}
	cmd := r.project.Git(r.ctx, args...)
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if r.indexFile != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.indexFile)
	}
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	if err != nil {
		r.err = fmt.Errorf("git: %w", err)
	}
	return out
}

// list reads lines that have the mode first, the id in the given column, and the
// path after a tab.
func (r *repository) list(column int, args ...string) listing {
	files := listing{}
	for _, line := range fields(r.git("", args...)) {
		about, path, _ := strings.Cut(line, "\t")
		if columns := strings.Fields(about); len(columns) > column {
			files[path] = entry{columns[0], columns[column]}
		}
	}
	return files
}

// revision is empty for a commit that does not exist, as on a new branch.
func (r *repository) revision(name string) listing {
	if r.project.Git(r.ctx, "rev-parse", "--verify", "--quiet", name).Run() != nil {
		return listing{}
	}
	return r.list(2, "ls-tree", "-r", "-z", name)
}

func (r *repository) index() listing { return r.list(1, "ls-files", "--stage", "-z") }

// disk returns the tracked files as they are now. It also drops from index what
// git add -N put there, which a commit leaves out.
func (r *repository) disk(index listing) listing {
	disk := maps.Clone(index)
	var plain []string
	// Each record is ":OLDMODE NEWMODE OLDID NEWID STATUS", then the path.
	for record := range slices.Chunk(fields(r.git("", "diff-files", "--raw", "-z", "--no-renames")), 2) {
		columns := strings.Fields(record[0])
		if len(record) < 2 || len(columns) < 5 {
			continue
		}
		mode, path := columns[1], record[1]
		if columns[4] == "A" {
			delete(index, path)
		}
		switch mode {
		case modeAbsent:
			delete(disk, path)
		case modeLink:
			target, _ := os.Readlink(filepath.Join(r.project.Root, path))
			disk[path] = entry{mode, strings.TrimSpace(string(r.git(target, "hash-object", "--stdin")))}
		case modeSubmodule:
			r.inexact = true
			disk[path] = entry{mode, strings.TrimSpace(string(r.git("", "-C", path, "rev-parse", "HEAD")))}
		default:
			disk[path] = entry{mode, index[path].id}
			plain = append(plain, path)
		}
	}
	// The paths go in batches, to stay below the system's limit on arguments.
	for batch := range slices.Chunk(r.project.DropUnchangedLFS(r.ctx, plain), 500) {
		for i, id := range strings.Fields(string(r.git("", append([]string{"hash-object", "--"}, batch...)...))) {
			disk[batch[i]] = entry{disk[batch[i]].mode, id}
		}
	}
	return disk
}

// matching returns the paths that pathspecs, given in dir, select.
func (r *repository) matching(dir string, specs []string, hasHead bool) []string {
	args := []string{"-C", dir, "ls-files", "-z", "--full-name"}
	if hasHead {
		args = append(args, "--with-tree=HEAD")
	}
	return fields(r.git("", slices.Concat(args, []string{"--"}, specs)...))
}
