package interceptors

import "guard/interceptors/shell"

// Commit is a git commit that an action would make.
type Commit struct {
	// Command is the git command that makes it.
	Command *shell.Command
	// Alone is set where nothing earlier in the line could change the tree.
	Alone bool
}
