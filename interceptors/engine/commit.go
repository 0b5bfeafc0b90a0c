package engine

import (
	"slices"

	"guard/interceptors"
	"guard/interceptors/shell"
)

func (j *judgement) noteCommit(cmd *shell.Command) {
	if cmd.Subcommand() != "commit" && cmd.Subcommand() != "push" {
		return
	}
	if repo := (gitCall{j, cmd}).repository(); repo == nil || repo.CommonDir != j.config.Project.CommonDir {
		return
	}
	alone := !slices.ContainsFunc(j.earlier, func(earlier *shell.Command) bool { return j.mayChangeTree(earlier, cmd) })
	if cmd.Subcommand() == "push" {
		alone = !slices.ContainsFunc(j.earlier, makesCommits)
	}
	j.commits = append(j.commits, interceptors.Commit{Command: cmd, Alone: alone})
}

// makesCommits reports whether a command is one of git's that commit without git commit.
func makesCommits(cmd *shell.Command) bool {
	return cmd.Program == "git" && slices.Contains([]string{"merge", "cherry-pick", "revert", "rebase", "pull", "am"}, cmd.Subcommand())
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
		switch cmd.Subcommand() {
		case "branch", "config", "diff", "fetch", "log", "ls-files", "rev-parse", "show", "status":
			return false
		}
	case ":", "[", "cat", "cd", "date", "echo", "export", "grep", "head", "ls", "printf", "pushd", "pwd", "rg",
		"set", "tail", "test", "true", "wc":
		return false
	}
	return true
}
