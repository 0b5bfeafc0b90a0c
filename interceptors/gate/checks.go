package gate

import (
	"context"
	"fmt"
	"os/exec"
	"slices"

	"guard/interceptors"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

// pass is a check that succeeded on one exact tree.
type pass struct {
	check string
	tree  git.Digest
}

// check runs what the commit calls for. Something may change the commit's files
// meanwhile, a formatter or a person, and the checks then run once more.
func (g *Gate) check(ctx context.Context, c attempt, t *pendingCommit) []interceptors.Match {
	if len(g.checksFor(t)) == 0 {
		return nil
	}
	release, err := g.takeTurn(ctx, c.project.Root)
	if err != nil {
		return []interceptors.Match{c.refusal(RuleCheck, "the checks of another commit in this worktree are still running")}
	}
	defer release()
	for range 2 {
		ran, failed := g.runChecks(ctx, c, t)
		if failed != nil {
			return failed
		}
		if len(ran) == 0 {
			return g.judgeUnstaged(c, t)
		}
		before := t
		if t, err = readPending(ctx, c); err != nil {
			return c.unreadable(err)
		}
		if t.commit == before.commit {
			// A report that a check leaves behind must not cost its pass.
			if t.tracked == before.tracked {
				g.remember(t, ran...)
			}
			return g.judgeUnstaged(c, t)
		}
	}
	m := c.refusal(RuleUnstaged, "the checks passed, but the commit's files changed each time that they ran")
	m.Decision = policy.Warn
	return []interceptors.Match{m}
}

// takeTurn keeps two runs of the checks from tripping over each other's files.
func (g *Gate) takeTurn(ctx context.Context, root string) (release func(), err error) {
	g.mu.Lock()
	turn := g.turns[root]
	if turn == nil {
		turn = make(chan struct{}, 1)
		g.turns[root] = turn
	}
	g.mu.Unlock()
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (g *Gate) checksFor(t *pendingCommit) []string {
	var checks []string
	for _, part := range g.config.Policy.Commit.Parts {
		if part.Changed != nil && firstMatch(t.changed, part.Changed...) == "" {
			continue
		}
		for _, check := range part.Checks {
			if !slices.Contains(checks, check) {
				checks = append(checks, check)
			}
		}
	}
	return checks
}

// runChecks stops at the first failure.
func (g *Gate) runChecks(ctx context.Context, c attempt, t *pendingCommit) (ran []string, failed []interceptors.Match) {
	for _, check := range g.checksFor(t) {
		g.mu.Lock()
		passed := g.passed[pass{check, t.whole}]
		g.mu.Unlock()
		if passed {
			continue
		}
		cmd := exec.Command("/bin/sh", "-c", check)
		cmd.Dir, cmd.Env = c.project.Root, g.environment(c.project.Root)
		out, err := run(ctx, cmd, g.config.Policy.Commit.Timeout, g.config.Start)
		if err != nil {
			m := c.refusal(RuleCheck, fmt.Sprintf("the commit check `%s` %s", check, failure(err)))
			m.Instead, m.Detail = "fix what it reports, git add the fix, and commit again", out
			if stopped(err) {
				m.Instead = "find out why it hangs; if it only needs longer, the user can raise timeout under [commit]"
			}
			g.mu.Lock()
			g.failed[t.commit] = true
			g.mu.Unlock()
			return ran, []interceptors.Match{m}
		}
		g.remember(t, check)
		ran = append(ran, check)
	}
	return ran, nil
}

func (g *Gate) remember(t *pendingCommit, checks ...string) {
	if t.inexact {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, check := range checks {
		g.passed[pass{check, t.whole}] = true
	}
}

// judgeUnstaged covers the gap between the files on disk, which checks read, and
// the staged ones. Staging part of a file is ordinary work. To commit the very
// content that failed, with its fix left unstaged, is not.
func (g *Gate) judgeUnstaged(c attempt, t *pendingCommit) []interceptors.Match {
	if len(t.unstaged) == 0 {
		return nil
	}
	files := wording.Few(t.unstaged, 5)
	m := c.refusal(RuleUnstaged, "the checks passed on the files on disk, but the commit holds other versions of "+files)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.failed[t.commit] {
		m.Why += ", as it did when they failed"
		m.Instead = "git add the fix, and commit again"
	} else {
		m.Decision = policy.Warn
	}
	return []interceptors.Match{m}
}
