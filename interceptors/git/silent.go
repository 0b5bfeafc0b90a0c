package git

import (
	"bufio"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
)

// Without keeps a status, diff, diff-files or ls-files out of silent mounts. It then says nothing of
// what is in them, which the caller must take for unknown. See [mounts.Around].
func (c Command) Without(silent mounts.Set) Command {
	c.silent = silent
	return c
}

// ListAround is [Command.List] for a caller that can do without what lies in silent mounts. It returns those too.
func (c Command) ListAround() (items []string, unseen mounts.Set, err error) {
	type result struct {
		items  []string
		unseen mounts.Set
		err    error
	}
	r := mounts.Around(c.ctx, c.project.Root, func(ctx context.Context, silent mounts.Set) result {
		run := c.Without(silent)
		run.ctx = ctx
		items, err := run.List()
		return result{items, silent, err}
	})
	return r.items, r.unseen, r.err
}

// fenced returns the command with what keeps it out of its silent mounts, and puts an index for it in dir.
//
// A pathspec that excludes a mount keeps git from its tracked files. But the search for untracked ones still
// opens a folder that has tracked files, and looks into an ignored one for a .git. The one kind of
// folder that it leaves alone is a submodule, so git gets a copy of the index in which each mount is one.
func (c Command) fenced(ctx context.Context, dir string) (Command, error) {
	global, rest := splitGlobal(c.args)
	// In a sparse checkout, git would look for each file that it has left out.
	global = append(global, "-c", "sparse.expectFilesOutsideOfPatterns=true")
	if rest = slices.Clone(rest); !slices.Contains(rest, "--") {
		rest = append(rest, "--")
	}
	p := c.project
	var entered []string
	for _, point := range c.silent {
		name, below := files.Within(p.Root, point)
		if !below {
			continue
		}
		parent := path.Dir(name)
		if nested := p.repositoryAround(parent); nested != "" && rest[0] != "ls-files" && entersSubmodules(rest) {
			name = nested
		} else if nested == "" && (parent == "." || p.Command(ctx, "check-ignore", "--quiet", "--", "./"+parent).Run() != nil) {
			// Git enters no ignored folder, unless the index has something in it.
			entered = append(entered, name)
		}
		rest = append(rest, ":(top,literal,exclude)"+name)
	}
	c.args = slices.Concat(global, rest)
	if len(entered) == 0 {
		return c, nil
	}
	index := filepath.Join(dir, "index")
	if err := CopyIndex(c.indexFile(), index); err != nil && !os.IsNotExist(err) {
		return c, err
	}
	c.env = append(slices.Clone(c.env), "GIT_INDEX_FILE="+index)
	// Any id will do that has this repository's length.
	id, err := p.Command(ctx, "hash-object", "--no-filters", "--stdin").Line()
	if err != nil {
		return c, err
	}
	var entries strings.Builder
	for _, name := range entered {
		entries.WriteString(ModeSubmodule + " " + id + "\t" + name + "\x00")
	}
	update := p.Command(ctx, slices.Concat(global, []string{"-c", "core.splitIndex=false", "update-index", "-z", "--index-info"})...)
	return c, update.Input(entries.String()).Env(c.env...).stream(ctx, c.silent, func(*bufio.Reader) {})
}

func (c Command) indexFile() string {
	if file, ok := environ.Lookup(c.env, "GIT_INDEX_FILE"); ok {
		return files.Absolute(c.project.Root, file)
	}
	return filepath.Join(c.project.GitDir, "index")
}

// repositoryAround returns the outermost submodule or nested repository that a folder lies in, or "".
func (p Project) repositoryAround(dir string) (outermost string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if _, ok := gitDirAt(filepath.Join(p.Root, dir)); ok {
			outermost = dir
		}
	}
	return outermost
}

// CopyIndex copies an index file with its time, by which git knows which entries it cannot trust.
func CopyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := files.Read(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, 0o600); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
