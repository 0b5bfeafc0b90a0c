package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
)

// isGitsOwn tells git's programs from a third party's git-something.
func isGitsOwn(path, subcommand string) bool {
	return subcommand == "receive-pack" || subcommand == "upload-pack" ||
		filepath.Base(filepath.Dir(path)) == "git-core"
}

// runsOwnSteps reports whether the git commands that this one starts are steps
// of its own. An alias, or a subcommand that runs what it is told to, starts
// commands that nobody has judged yet. An alias cannot take a name listed here.
func runsOwnSteps(git tool) bool {
	switch git.subcommand() {
	case "submodule--helper":
		return !slices.Contains(git.args, "foreach")
	case "bisect", "bisect--helper":
		// What bisect run is given goes through a shell, which breaks the chain.
		return true
	case "add", "am", "branch", "checkout", "cherry-pick", "clone", "commit", "describe", "diff", "difftool",
		"fetch", "filter-branch", "gc", "maintenance", "merge", "merge-octopus", "merge-one-file", "merge-resolve",
		"mergetool", "mv", "notes", "pull", "push", "read-tree", "rebase", "receive-pack", "remote", "repack",
		"reset", "restore", "revert", "rm", "send-pack", "sparse-checkout", "stash", "status", "submodule",
		"subtree", "switch", "upload-pack", "worktree":
		return true
	}
	return strings.HasPrefix(git.dashed, "remote-")
}

// gitFileCover covers a file change made by git itself.
func gitFileCover(p *interceptors.Process, git tool) cover {
	for p.Parent != nil {
		parent := toolOf(p.Parent)
		if parent.name != "git" || !runsOwnSteps(parent) {
			if managesStagedFiles(parent, git) {
				return cover{lifted: true, by: parent.name}
			}
			break
		}
		p, git = p.Parent, parent
	}
	switch sub := git.subcommand(); sub {
	case "archive", "bundle", "diff", "format-patch", "log", "merge-file", "show":
		// These write where an option tells them to, like any other program.
		return cover{}
	case "am", "apply":
		// Their paths were judged at exec if the patch could be read then.
		return cover{lifted: true}
	default:
		return cover{lifted: true, by: "git " + sub}
	}
}
