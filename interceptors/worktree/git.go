package worktree

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/paths"
)

// Git prepares a git command in the project's root, for guard's own use. It
// takes no optional lock, which would collide with the agent's git, and runs
// none of the repository's code: no hook, monitor, filter, diff program or
// transport. To point it elsewhere, begin args with -C or --git-dir and leave
// the command's Dir alone, so that the right filters are found and turned off.
//
// With filters off, git takes a filtered file for modified once its time stamp
// changes; see [Project.DropUnchangedLFS].
func (p Project) Git(ctx context.Context, args ...string) *exec.Cmd {
	program, err := findGit()
	g := git{ctx, program, p.Root}
	global, rest := splitGlobal(args)
	if len(rest) > 0 && showsDiffs(rest[0]) {
		rest = slices.Insert(slices.Clone(rest), 1, "--no-ext-diff", "--no-textconv")
	} else if len(rest) > 0 && rest[0] == "blame" {
		rest = slices.Insert(slices.Clone(rest), 1, "--no-textconv")
	}
	var disarm []string
	if err == nil && !readsNoFiles(rest) {
		disarm, err = g.disarmDrivers(global, 0)
	}
	cmd := g.command(slices.Concat(global, disarm, rest)...)
	if err != nil {
		cmd.Err = err
	}
	return cmd
}

type git struct {
	ctx          context.Context
	program, dir string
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
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) || strings.Contains(dir, "/node_modules/") {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, "git")); err == nil && !paths.IsShim(path) {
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

// readsNoFiles picks the common commands that reach no driver, and so need not
// pay for looking them up. Any other is taken to reach one.
func readsNoFiles(args []string) bool {
	if len(args) == 0 {
		return true
	}
	switch args[0] {
	case "check-ignore", "check-attr", "config", "for-each-ref", "ls-tree", "merge-base", "rev-list", "rev-parse",
		"show-ref", "symbolic-ref", "version":
		return true
	case "ls-files", "log", "cat-file":
		return !slices.ContainsFunc(args[1:], func(arg string) bool {
			cluster := args[0] == "ls-files" && strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "m")
			return cluster || slices.ContainsFunc([]string{"--m", "--d", "--remerge", "--fil", "--text"},
				func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
	return false
}

// maxNesting bounds the walk through submodules, which links could make endless.
const maxNesting = 8

// disarmDrivers returns the options that turn off each program named in the
// configuration. Git has no switch for them all, so they are looked up: in
// submodules too, where git status runs again under their own configuration.
// The user's own go as well, since git-lfs takes commands from the repository.
func (g git) disarmDrivers(global []string, depth int) ([]string, error) {
	if depth > maxNesting {
		return nil, fmt.Errorf("submodules are nested more than %d deep", maxNesting)
	}
	ask := func(args ...string) ([]byte, error) { return g.command(slices.Concat(global, args)...).Output() }
	keys, err := ask("config", "-z", "--name-only", "--list")
	if err != nil {
		return nil, fmt.Errorf("read git's configuration: %w", err)
	}
	var options []string
	for key := range strings.SplitSeq(string(keys), "\x00") {
		settings := disarm(key)
		if settings != nil && strings.Contains(key, "=") {
			return nil, fmt.Errorf("git's configuration has a driver that cannot be turned off: %q", key)
		}
		for _, setting := range settings {
			options = append(options, "-c", setting)
		}
	}
	// This fails where there is no index, and so no submodule.
	index, _ := ask("ls-files", "-z", "--stage", "--", ":/")
	for line := range strings.SplitSeq(string(index), "\x00") {
		if !strings.HasPrefix(line, "160000 ") {
			continue
		}
		_, path, _ := strings.Cut(line, "\t")
		inner := []string{"-C", filepath.Join(g.startDir(global), path)}
		if _, err := os.Stat(filepath.Join(inner[1], ".git")); err != nil {
			continue
		}
		more, err := g.disarmDrivers(inner, depth+1)
		if err != nil {
			return nil, err
		}
		options = append(options, more...)
	}
	return options, nil
}

// startDir returns where git works after its -C options.
func (g git) startDir(global []string) string {
	dir := g.dir
	for i := 1; i < len(global); i++ {
		if global[i-1] == "-C" {
			dir = resolve(dir, global[i])
		}
	}
	return dir
}

// disarm returns the settings that undo a configuration key, if it names a program.
func disarm(key string) []string {
	section, _, _ := strings.Cut(key, ".")
	dot := strings.LastIndexByte(key, '.') + 1
	switch driver := key[:dot]; section + "." + key[dot:] {
	case "filter.clean", "filter.smudge", "filter.process":
		return []string{key + "=", driver + "required=false"}
	case "diff.textconv":
		return []string{key + "=cat"}
	case "merge.driver":
		return []string{key + "=false"}
	case "hook.command":
		return []string{driver + "enabled=false"}
	}
	return nil
}
