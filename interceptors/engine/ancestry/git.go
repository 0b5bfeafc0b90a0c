package ancestry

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
func runsOwnSteps(git Tool) bool {
	switch git.subcommand() {
	case "submodule--helper":
		return !slices.Contains(git.Args, "foreach")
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

// gitFileGrant covers a file change made by git itself.
func gitFileGrant(p *interceptors.Process, git Tool) Grant {
	for p.Parent != nil {
		parent := ToolOf(p.Parent)
		if parent.Name != "git" || !runsOwnSteps(parent) {
			if managesStagedFiles(parent, git) {
				return Grant{Lifted: true, By: parent.Name}
			}
			break
		}
		p, git = p.Parent, parent
	}
	switch sub := git.subcommand(); sub {
	case "archive", "bundle", "diff", "format-patch", "log", "merge-file", "show":
		// These write where an option tells them to, like any other program.
		return Grant{}
	case "am", "apply":
		// Their paths were judged at exec if the patch could be read then.
		return Grant{Lifted: true}
	default:
		return Grant{Lifted: true, By: "git " + sub}
	}
}
