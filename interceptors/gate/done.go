package gate

import (
	"context"

	"guard/interceptors/git"
)

// HasDone reports whether the policy has a done gate, which no person has lifted.
func (g *Gate) HasDone() bool { return len(g.config.Policy.Done.Parts) > 0 && !g.lifted(RuleDone) }

// Done runs the checks that a task calls for, given the paths that it changed in
// one of the project's worktrees, and returns their results. All of them run, so that
// the agent hears of every fault at once. It fails only where ctx ends first.
func (g *Gate) Done(ctx context.Context, project git.Project, changed []string) ([]Result, error) {
	checks := checksFor(g.config.Policy.Done.Parts, changed)
	if len(changed) == 0 || len(checks) == 0 {
		return nil, nil
	}
	ctx, release, err := g.takeTurn(ctx, project.Root)
	if err != nil {
		return nil, err
	}
	defer release()

	before := currentWorktree(ctx, project)
	var results []Result
	var passed []string
	for _, check := range checks {
		result, known := g.recall(AtDone, check, before.id)
		if !known {
			result = g.runCheck(ctx, AtDone, check, project.Root)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if project.Root != g.config.Project.Root {
			result.Worktree = project.Root
		}
		if results = append(results, result); !known && result.Passed() {
			passed = append(passed, check)
		}
	}
	if len(passed) > 0 {
		g.rememberOnDisk(before, currentWorktree(ctx, project), passed)
	}
	return results, nil
}

// rememberOnDisk keeps passes only where the tracked files stood still during the
// run. A report that a check leaves behind must not cost its pass.
func (g *Gate) rememberOnDisk(before, after worktree, checks []string) {
	if before.tracked == after.tracked {
		g.remember(before.id, checks...)
		g.remember(after.id, checks...)
	}
}
