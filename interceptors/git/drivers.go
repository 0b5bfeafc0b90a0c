package git

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
)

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
	case "ls-files", "log", "cat-file", "diff-tree":
		return !slices.ContainsFunc(args[1:], func(arg string) bool {
			cluster := args[0] == "ls-files" && strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "m")
			return cluster || slices.ContainsFunc([]string{"--m", "--d", "--remerge", "--fil", "--text"},
				func(prefix string) bool { return strings.HasPrefix(arg, prefix) })
		})
	}
	return false
}

func entersSubmodules(args []string) bool {
	return args[0] != "hash-object" && !slices.Contains(args, "--ignore-submodules=all") && !slices.Contains(args, "--ignore-submodules=dirty")
}

// disarmDrivers returns the options that turn off each program named in the
// configuration. Git has no switch for them all, so they are looked up. The
// user's own go as well, since git-lfs takes commands from the repository.
func (g git) disarmDrivers(global []string) ([]string, error) {
	list := g.command(slices.Concat(global, []string{"config", "-z", "--name-only", "--list"})...)
	// This comes before each git status, and loading a locale is a good part of it.
	list.Env = append(list.Env, "LC_ALL=C")
	keys, err := list.Output()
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
	return options, nil
}

// maxNesting bounds the walk through submodules, which links could make endless.
const maxNesting = 8

// disarmSubmodules is disarmDrivers for each submodule, where git status runs
// again under another configuration.
func (g git) disarmSubmodules(global []string, levels int) ([]string, error) {
	if levels == 0 {
		return nil, fmt.Errorf("submodules are nested more than %d deep", maxNesting)
	}
	// This fails where there is no index, and so no submodule.
	index, _ := g.command(slices.Concat(global, []string{"ls-files", "-z", "--stage", "--", ":/"})...).Output()
	var options []string
	for line := range strings.SplitSeq(string(index), "\x00") {
		if !strings.HasPrefix(line, ModeSubmodule+" ") {
			continue
		}
		_, path, _ := strings.Cut(line, "\t")
		inner := []string{"-C", filepath.Join(g.startDir(global), path)}
		if g.silent.Holds(inner[1]) || !files.Exists(filepath.Join(inner[1], ".git")) {
			continue
		}
		own, err := g.disarmDrivers(inner)
		nested, nestedErr := g.disarmSubmodules(inner, levels-1)
		if err := cmp.Or(err, nestedErr); err != nil {
			return nil, err
		}
		options = slices.Concat(options, own, nested)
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
