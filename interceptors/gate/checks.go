package gate

import (
	"context"
	"fmt"
	"path"
	"strings"

	"guard/interceptors"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

// check runs what the commit calls for. Something may change the commit's files
// meanwhile, a formatter or a person, and the checks then run once more.
func (g *Gate) check(ctx context.Context, c attempt, t *pendingCommit) []interceptors.Match {
	if len(checksFor(g.config.Policy.Commit.Parts, t.changed)) == 0 {
		return nil
	}
	ctx, release, err := g.takeTurn(ctx, c.project.Root)
	if err != nil {
		return c.busy()
	}
	defer release()
	for range 2 {
		passed, failed := g.runChecks(ctx, c, AtCommit, t)
		if len(passed) == 0 {
			return failed
		}
		before := t
		if t, err = readPending(ctx, c); err != nil {
			return append(failed, c.unreadable(err)...)
		}
		if before.onDisk() {
			g.rememberOnDisk(before.disk, t.disk, passed)
		}
		if failed != nil || t.commit == before.commit {
			return failed
		}
	}
	m := c.refusal(RuleCheck, "the checks passed, but the commit's files changed each time that they ran")
	m.Decision = policy.Warn
	return []interceptors.Match{m}
}

func (c attempt) busy() []interceptors.Match {
	return []interceptors.Match{c.refusal(RuleCheck, "other checks in this worktree are still running")}
}

// checksFor returns, once each, the checks of the parts whose globs are nil or cover a changed path.
func checksFor(parts []policy.CommitPart, changed []string) (checks []string) {
	for _, part := range parts {
		if part.Changed != nil && firstMatch(changed, part.Changed...) == "" {
			continue
		}
		checks = lists.AppendNew(checks, part.Checks...)
	}
	return checks
}

// runChecks returns the checks that ran and passed, and stops at the first failure.
// They run in the worktree where that is just what the commit holds, and otherwise
// in a scratch checkout.
func (g *Gate) runChecks(ctx context.Context, c attempt, at Occasion, t *pendingCommit) (passed []string, failed []interceptors.Match) {
	dir, tree := c.project.Root, treeID{c.project.Root, t.commit}
	var scratch *checkout
	for _, check := range checksFor(g.config.Policy.Commit.Parts, t.changed) {
		if _, known := g.recall(at, check, tree); known {
			continue
		}
		if scratch == nil && !t.onDisk() {
			var err error
			if scratch, err = newCheckout(ctx, c.project, t); err != nil {
				return nil, []interceptors.Match{c.refusal(RuleCheck, "guard cannot make a scratch checkout of the commit: "+err.Error())}
			}
			dir = scratch.root
			defer removeFolder(scratch.folder) // Only one is made, and the later checks need it.
		}
		result := g.runCheck(ctx, at, check, dir)
		if !result.Passed() {
			return passed, []interceptors.Match{c.failedCheck(result, t, scratch)}
		}
		if passed = append(passed, check); scratch != nil {
			g.remember(tree, check)
		}
	}
	return passed, nil
}

func (c attempt) failedCheck(result Result, t *pendingCommit, scratch *checkout) interceptors.Match {
	m := c.refusal(RuleCheck, fmt.Sprint("the commit check ", result))
	m.Instead, m.Detail = "fix what it reports, git add the fix, and commit again", result.Output
	if result.Occasion == AtPush {
		m.Why += " on what would be pushed, which a merge, cherry-pick, revert or rebase made"
		m.Instead = "fix what it reports, commit the fix, and push again"
	}
	if result.Stopped {
		m.Instead = "find out why it hangs; if it only needs longer, the user can raise timeout under [commit]"
	}
	if scratch == nil {
		return m
	}
	m.Why += "; it ran in a scratch checkout of the commit, as a clone will have it"
	if len(t.leftOut) > 0 {
		m.Why += ", without what is on disk at " + wording.Few(t.leftOut, 5)
	}
	if len(scratch.lacking) > 0 {
		m.Why += "; it has nothing that git ignores, such as " + wording.Few(namedFirst(scratch.lacking, result.Output), 3)
		m.Instead += "; if the check needs an ignored file, tell the user: it must make that file itself"
	}
	if len(scratch.linked) > 0 {
		m.Why += "; there, links lead back to the real " + wording.Few(scratch.linked, 5)
	}
	return m
}

// namedFirst puts the paths that a check's output mentions before the others.
func namedFirst(paths []string, output string) []string {
	var named, others []string
	for _, name := range paths {
		if strings.Contains(output, path.Base(name)) {
			named = append(named, name)
		} else {
			others = append(others, name)
		}
	}
	return append(named, others...)
}
