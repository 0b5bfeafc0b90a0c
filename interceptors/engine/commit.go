package engine

import (
	"slices"

	"guard/interceptors"
	"guard/interceptors/shell"
)

func (g gitCall) noteCommit() {
	if !isGit(g.cmd, "commit", "push") {
		return
	}
	if repo := g.repository(); repo == nil || repo.CommonDir != g.config.Project.CommonDir {
		return
	}
	alone := !slices.ContainsFunc(g.earlier, func(earlier *shell.Command) bool { return g.mayChangeTree(earlier, g.cmd) })
	if g.cmd.Subcommand() == "push" {
		// These commit without git commit.
		alone = !g.follows("merge", "cherry-pick", "revert", "rebase", "pull", "am")
	}
	g.verdict.Commits = append(g.verdict.Commits, interceptors.Commit{Command: g.cmd, Alone: alone})
}

// mayChangeTree reports whether a command that runs before a commit could change
// the files in the worktree or the index.
func (e *Engine) mayChangeTree(cmd, commit *shell.Command) bool {
	for _, effect := range cmd.Effects {
		if effect.Unknown || e.locate(effect.Path).zone == inProject || effect.From != "" {
			return true
		}
	}
	for via := commit.Via; via != nil; via = via.Via {
		if via == cmd {
			return false
		}
	}
	switch cmd.Program {
	case "git":
		return !isGit(cmd, "branch", "config", "diff", "fetch", "log", "ls-files", "rev-parse", "show", "status")
	case ":", "[", "cat", "cd", "date", "echo", "export", "grep", "head", "ls", "printf", "pushd", "pwd", "rg",
		"set", "tail", "test", "true", "wc":
		return false
	}
	return true
}
