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
	Parts []DonePart
	// Attempts is how often in one task the agent is sent back.
	Attempts int
	// Timeout limits each check.
	Timeout time.Duration
}

// DonePart is a [done] table, or one [[done.when]].
type DonePart struct {
	// Changed is nil for a part that covers every change.
	Changed []string
	Checks  []string
	Origin  Origin
}

func (r *reader) done(n *node) Done {
	t := r.table(n, "[done]", "checks", "attempts", "timeout", "when")
	done := Done{Attempts: r.number(t.member("attempts"), 0), Timeout: r.duration(t.member("timeout"), 0)}
	if checks := each(t.member("checks"), r.filled); checks != nil {
		done.Parts = []DonePart{{Checks: checks, Origin: r.origin(t)}}
	}
	for _, n := range r.tables(t.member("when"), "done.when") {
		t := r.table(n, "[[done.when]]", "changed", "checks")
		part := DonePart{Changed: each(t.member("changed"), r.glob), Checks: each(t.member("checks"), r.filled), Origin: r.origin(n)}
		if part.Changed == nil || part.Checks == nil {
			r.fail(n.at, "[[done.when]] is incomplete", "it needs changed and checks")
		}
		done.Parts = append(done.Parts, part)
	}
	return done
}

func (d Done) grants() (all grants) {
	for _, part := range d.Parts {
		for _, check := range part.Checks {
			all = append(all, grant{Kind: grantDone, Name: check, Paths: part.Changed})
		}
	}
	return all
}

// mergeDone takes the project's checks from granted. A check often stands in both
// gates, so the commit gate's time limit is the default.
func mergeDone(user, project Done, granted grants, timeout time.Duration) Done {
	done := Done{
		Parts:    slices.Clone(user.Parts),
		Attempts: cmp.Or(project.Attempts, user.Attempts, defaultAttempts),
		Timeout:  cmp.Or(project.Timeout, user.Timeout, timeout),
	}
	for _, g := range granted {
		if g.Kind != grantDone {
			continue
		}
		// A check of an older version has no line in today's file.
		origin := Origin{Layer: Project, File: ProjectFile}
		for _, part := range project.Parts {
			if slices.Contains(part.Checks, g.Name) && slices.Equal(part.Changed, g.Paths) {
				origin = part.Origin
			}
		}
		done.Parts = append(done.Parts, DonePart{Changed: g.Paths, Checks: []string{g.Name}, Origin: origin})
	}
	return done
}
