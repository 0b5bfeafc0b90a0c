package policy

import (
	"cmp"
	"slices"
	"time"
)

const defaultAttempts = 3

// Done is the done gate: what must pass before an agent may finish a task that
// changed files. All its parts hold, the user's and the project's.
type Done struct {
	// Parts holds the [done] table and each [[done.when]]. They have no Also and no Message.
	Parts []CommitPart
	// Attempts is how often in one task the agent is sent back.
	Attempts int
	// Timeout limits each check.
	Timeout time.Duration
}

func (r *reader) done(n *node) Done {
	t := r.table(n, "[done]", "checks", "attempts", "timeout", "when")
	return Done{
		Attempts: r.number(t.member("attempts"), 0),
		Timeout:  r.duration(t.member("timeout"), 0),
		Parts:    r.parts(t, "done.when", "it needs changed and checks", "changed", "checks"),
	}
}

// mergeDone takes the project's checks from granted. A check often stands in both
// gates, so the commit gate's time limit is the default.
func mergeDone(user, project Done, granted grants, timeout time.Duration) Done {
	return Done{
		Parts:    slices.Concat(user.Parts, granted.checks(grantDone, project.Parts)),
		Attempts: cmp.Or(project.Attempts, user.Attempts, defaultAttempts),
		Timeout:  cmp.Or(project.Timeout, user.Timeout, timeout),
	}
}
