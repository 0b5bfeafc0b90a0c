package engine

import (
	"slices"
	"strings"

	"guard/interceptors/files"
)

const hooksPath = "core.hooksPath"

// skipsHooks looks only at the subcommands that run checks. Agents set
// core.hooksPath for their own git status, and that skips nothing.
func (g gitCall) skipsHooks() bool {
	var skips bool
	switch g.cmd.Subcommand() {
	case "commit", "push", "merge", "pull", "rebase", "am":
		dir, moved := g.overrides().Get(hooksPath)
		skips = g.has("--no-verify") || moved && !g.isHooksFolder(dir) || g.hookRunnerIsOff()
	case "config":
		skips = g.unsetsHooks()
	}
	return skips && g.repository() != nil
}

// isHooksFolder tells a hook manager's set-up, which points git at a folder of
// hooks in the project, from pointing it at nothing.
func (g gitCall) isHooksFolder(dir string) bool {
	for name := range strings.SplitSeq(dir, "/") {
		switch strings.TrimPrefix(name, ".") {
		case "husky", "hooks", "githooks", "git-hooks", "git_hooks":
			return g.locate(files.InDir(g.dir(), dir)).tree != nil
		}
	}
	return false
}

func (g gitCall) hookRunnerIsOff() bool {
	for _, name := range [...]string{"HUSKY", "LEFTHOOK"} {
		if value, ok := g.env(name); ok && (value == "0" || value == "false") {
			return true
		}
	}
	for _, name := range [...]string{
		"SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE", "SKIP_SIMPLE_GIT_HOOKS", "PREK_SKIP",
	} {
		if value, ok := g.env(name); ok && value != "" && value != "0" {
			return true
		}
	}
	return false
}

// unsetsHooks reports whether git config would turn the hooks off for good.
func (g gitCall) unsetsHooks() bool {
	words := texts(g.cmd.Operands())
	key := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, hooksPath) })
	switch {
	case key < 0 || g.has("--get", "--get-all", "--file") || words[0] == "get":
		return false
	case g.has("--unset", "--unset-all") || words[0] == "unset":
		return g.hooksPathMatters()
	}
	return key+1 < len(words) && !g.isHooksFolder(words[key+1])
}
