package session

import (
	"cmp"
	"fmt"
	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/proxy/session/claims"
	"guard/proxy/session/live"
	"guard/recorder"
	"sync/atomic"
)

// RuleClaimed is the rule that an edit of another agent's file meets.
const RuleClaimed = "claimed"

// claimant is one session's side of the claims on files. With no table, as under
// [Verify], it takes none and meets none.
type claimant struct {
	table  *claims.Table
	self   live.Info
	ledger *engine.Ledger
	// ended is set once the agent has ended.
	ended atomic.Bool
}

// take holds the written files until the task ends. What an agent has left
// running has no task, and would hold them for as long as it lives.
func (c *claimant) take(v interceptors.Verdict, subagent, role string) {
	if c.table == nil || c.ended.Load() {
		return
	}
	by := claims.Holder{Session: c.self.ID, Agent: c.self.Agent, Role: c.self.Role, Subagent: subagent}
	if subagent != "" {
		by.Role = cmp.Or(role, by.Role)
	}
	for _, w := range v.Sources() {
		switch {
		case v.Inherited || w.Ignored:
		// A temp file, such as sed -i makes, leaves no work behind to protect.
		case w.Op == interceptors.Delete && c.ledger.Created(w.Path):
			c.table.Drop(w.Path)
		// The kernel cannot tell subagents apart, so it leaves their claims be.
		case subagent != "" || !c.table.Holds(w.Path):
			c.table.Take(by, w.Path)
		}
	}
	// Finish may have let go of the claims just before these were taken.
	if c.ended.Load() {
		c.table.ReleaseAll()
	}
}

// conflicts returns a match for the files in v that another agent holds.
func (c *claimant) conflicts(at attempt, direct func() bool) []interceptors.Match {
	if c.table == nil || at.verdict.Inherited {
		return nil
	}
	var matches []interceptors.Match
	for _, w := range at.verdict.Sources() {
		holder, held := c.table.Holder(w.Path)
		if !held || !c.rivals(holder, at) {
			continue
		}
		subject, inside := files.Within(c.self.Root, w.Path)
		if !inside {
			subject = w.Path
		}
		match := interceptors.Match{
			Rule: RuleClaimed, Decision: policy.Deny, Subject: subject, Targets: []string{w.Path},
			Why:     describe(holder) + " has changed this file in a task that is still running",
			Instead: "work on other files, and come back to this one when that task has ended",
		}
		if !direct() {
			// Refusing a formatter halfway does more harm than letting it finish.
			match.Decision, match.Instead = policy.Warn, "check that its work in this file is intact"
		}
		matches = append(matches, match)
	}
	return matches
}

// rivals reports whether the holder is someone other than the attempt's author.
// A subagent may edit what its own agent holds: it was handed the work.
func (c *claimant) rivals(holder claims.Holder, at attempt) bool {
	if holder.Session != c.self.ID {
		return true
	}
	return at.action.Interceptor == interceptors.Hook && holder.Subagent != "" && holder.Subagent != at.subagent
}

func describe(holder claims.Holder) string {
	text := holder.Agent
	if holder.Subagent != "" {
		text = fmt.Sprintf("subagent %s of %s", holder.Subagent, holder.Agent)
	}
	if holder.Role != "" {
		text += " as " + holder.Role
	}
	return fmt.Sprintf("%s (session %s)", text, recorder.ShortID(holder.Session))
}

func (c *claimant) heldByOther(path string) bool {
	holder, held := c.table.Holder(path)
	return held && holder.Session != c.self.ID
}
