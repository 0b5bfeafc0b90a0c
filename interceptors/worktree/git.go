package worktree

import (
	"context"
	"os"
	"os/exec"
)

// Git prepares a git command in the project's root, for guard's own use. It
// takes no optional lock, which would collide with the agent's git, and runs
// none of the repository's code.
func (p Project) Git(ctx context.Context, args ...string) *exec.Cmd {
	safe := []string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"}
	cmd := exec.CommandContext(ctx, "git", append(safe, args...)...)
	cmd.Dir = p.Root
	cmd.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0")
	return cmd
}
