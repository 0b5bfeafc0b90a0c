package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
)

// Git is the process behind a [Command], for a git that is spoken to as it runs.
// Leave its Dir alone, so that the right filters are found and turned off.
func (p Project) Git(ctx context.Context, args ...string) *exec.Cmd { return p.process(ctx, nil, args) }

func (p Project) process(ctx context.Context, silent mounts.Set, args []string) *exec.Cmd {
	program, err := findGit()
	g := git{ctx, program, p.Root, silent}
	global, rest := splitGlobal(args)
	if len(rest) > 0 && showsDiffs(rest[0]) {
		rest = slices.Insert(slices.Clone(rest), 1, "--no-ext-diff", "--no-textconv")
	} else if len(rest) > 0 && rest[0] == "blame" {
		rest = slices.Insert(slices.Clone(rest), 1, "--no-textconv")
	}
	var own, nested []string
	if err == nil && !readsNoFiles(rest) {
		if own, err = g.disarmDrivers(global); err == nil && entersSubmodules(rest) {
			nested, err = g.disarmSubmodules(global, maxNesting)
		}
	}
	cmd := g.command(slices.Concat(global, own, nested, rest)...)
	if err != nil {
		cmd.Err = err
	}
	return cmd
}

type git struct {
	ctx          context.Context
	program, dir string
	silent       mounts.Set
}

func (g git) command(args ...string) *exec.Cmd {
	safe := []string{
		"--no-pager",
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "-c", "core.alternateRefsCommand=true",
		"-c", "log.showSignature=false", "-c", "commit.gpgSign=false",
		"-c", "diff.submodule=short", "-c", "status.submoduleSummary=false",
		"-c", "gc.auto=0", "-c", "maintenance.auto=false",
	}
	cmd := exec.CommandContext(g.ctx, g.program, append(safe, args...)...)
	cmd.Dir = g.dir
	// A partial clone fetches what it lacks, through a command that it may name.
	cmd.Env = append(slices.DeleteFunc(os.Environ(), misleads),
		"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0")
	return cmd
}

// misleads picks git's variables, less those that hold the user's own set-up.
// Git exports GIT_DIR and GIT_INDEX_FILE to its hooks, where guard may be run.
func misleads(pair string) bool {
	name, ok := strings.CutPrefix(pair, "GIT_")
	for _, kept := range []string{
		"CONFIG_GLOBAL=", "CONFIG_SYSTEM=", "CONFIG_NOSYSTEM=", "CONFIG_COUNT=", "CONFIG_KEY_", "CONFIG_VALUE_",
		"EXEC_PATH=", "AUTHOR_", "COMMITTER_",
	} {
		ok = ok && !strings.HasPrefix(name, kept)
	}
	return ok
}

// findGit passes over guard's own shims, and over the folders on PATH that a
// repository fills: relative ones, and those of package scripts.
func findGit() (string, error) {
	for _, dir := range filepath.SplitList(environ.SearchPath(os.Environ())) {
		if !filepath.IsAbs(dir) || strings.Contains(dir, "/node_modules/") {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, "git")); err == nil && !files.IsShim(path) {
			return path, nil
		}
	}
	return "git", &exec.Error{Name: "git", Err: exec.ErrNotFound}
}

// splitGlobal parts git's own options from the subcommand and its arguments.
func splitGlobal(args []string) (global, rest []string) {
	i := 0
	for ; i < len(args) && strings.HasPrefix(args[i], "-"); i++ {
		if slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree"}, args[i]) && i+1 < len(args) {
			i++
		}
	}
	return args[:i:i], args[i:]
}

func showsDiffs(subcommand string) bool {
	return slices.Contains([]string{"diff", "diff-files", "diff-index", "diff-tree", "log", "show"}, subcommand)
}
