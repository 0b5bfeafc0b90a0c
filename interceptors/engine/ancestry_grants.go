package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
)

// execGrant covers the commands that a few named tools run for their own ends.
func execGrant(p *interceptors.Process, next, caller tool) cover {
	switch {
	case next.name == "git" && managesStagedFiles(caller, next):
		return cover{lifted: true, by: caller.name}
	case next.name == "npm" && caller.name == "pnpm" && handsOverToNpm(caller, next):
		return cover{lifted: true, by: "pnpm"}
	case (next.name == "npm" || next.name == "yarn") && preparesGitDependency(p):
		return cover{lifted: true, by: "pnpm"}
	}
	return cover{}
}

// managesStagedFiles reports whether git is being used by a hook runner to put
// unstaged edits aside and bring them back.
func managesStagedFiles(runner, git tool) bool {
	switch runner.name {
	case "lint-staged", "lefthook", "pre_commit":
	case "pre-commit":
		// Any repository's hook has this name too, but is not installed as a program.
		if dir := filepath.Base(filepath.Dir(runner.path)); dir != "bin" {
			return false
		}
	default:
		return false
	}
	switch git.subcommand() {
	case "apply", "checkout", "reset", "restore", "stash":
		return true
	}
	return false
}

// handsOverToNpm tells the subcommands that pnpm leaves to npm from pnpm exec npm.
func handsOverToNpm(pnpm, npm tool) bool {
	sub := npm.subcommand()
	// A rule about withdrawing a package may name npm alone.
	return !slices.Contains(pnpm.args, "npm") && sub != "unpublish" && sub != "deprecate"
}

// preparesGitDependency reports whether p runs in the folder of pnpm's store
// where a dependency is built with its own package manager.
func preparesGitDependency(p *interceptors.Process) bool {
	if !strings.Contains(p.Dir, "/tmp/_tmp_") {
		return false
	}
	for p = p.Parent; p != nil; p = p.Parent {
		if toolOf(p).name == "pnpm" {
			return true
		}
	}
	return false
}

// fileGrant covers the files that a few named tools keep for themselves.
func fileGrant(caller tool, a interceptors.Action) cover {
	if a.From != "" || a.Recursive {
		return cover{}
	}
	name := filepath.Base(a.Path)
	switch {
	case isScratchSibling(caller, name):
		// The edit is judged when it reaches the real file.
		return cover{lifted: true}
	case caller.name == "lint-staged" && a.Op == interceptors.Delete:
		// Restoring its backup brings deleted files back, so it deletes them again.
		return cover{lifted: true, by: caller.name}
	case caller.name == "touch" && a.Op == interceptors.Modify:
		// It opens the file for writing, but only to set its time.
		return cover{lifted: true}
	case caller.name == "ssh" && strings.HasPrefix(name, "known_hosts"):
		return cover{lifted: true, by: caller.name}
	case refreshesOwnHooks(caller) && strings.HasSuffix(filepath.Dir(a.Path), "/.git/hooks"):
		return cover{lifted: true, by: caller.name}
	}
	return cover{}
}

// refreshesOwnHooks reports whether the tool rewrites its git hooks unasked, in
// the middle of a checkout or a commit.
func refreshesOwnHooks(t tool) bool {
	return t.name == "git-lfs" && t.subcommand() == "filter-process" || t.name == "lefthook" && t.subcommand() == "run"
}

func isVim(t tool) bool {
	return t.name == "vi" || t.name == "ex" || t.name == "nvim" || t.name == "vim" || strings.HasPrefix(t.name, "vim.")
}

// isScratchSibling reports whether name is a file that an editor makes beside
// the one that it is saving.
func isScratchSibling(editor tool, name string) bool {
	const digits = "0123456789"
	switch {
	case editor.name == "sed":
		return len(name) == len("sedXXXXXX") && strings.HasPrefix(name, "sed") && !strings.Contains(name, ".")
	case editor.name == "gofmt":
		stem := strings.TrimRight(name, digits)
		return stem != name && strings.HasSuffix(strings.TrimSuffix(stem, "."), ".go")
	case isVim(editor):
		// 4913 is how vim finds out whether it may create files in a folder.
		return name == "4913" || strings.HasPrefix(name, ".") && strings.HasPrefix(filepath.Ext(name), ".sw")
	}
	return false
}

// setsAside reports whether a move is an editor's way of changing a file: it
// renames the file to a backup, and then writes a new one in its place.
func setsAside(editor tool, a interceptors.Action) bool {
	if a.From == "" || a.Recursive || !strings.HasPrefix(a.Path, a.From) || filepath.Dir(a.Path) != filepath.Dir(a.From) {
		return false
	}
	return isVim(editor) || editor.name == "sed" || editor.name == "perl" || editor.name == "patch"
}

// unlinksToReplace reports whether a program removes a file only to write a new
// one in its place.
func unlinksToReplace(t tool) bool {
	switch t.name {
	case "cp", "install", "unzip", "cpio":
		return true
	case "tar", "bsdtar":
		return !slices.Contains(t.args, "--remove-files")
	}
	return false
}
