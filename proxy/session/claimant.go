package session

import (
	"cmp"
	"fmt"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/proxy/session/claims"
	"guard/recorder"
)

// RuleClaimed is the rule that an edit of another agent's file meets.
const RuleClaimed = "claimed"

// claim holds the written files until the task ends. What an agent has left
// running has no task, and would hold them for as long as it lives.
func (s *Session) claim(v interceptors.Verdict, subagent, role string) {
	if s.claims == nil || s.finished.Load() {
		return
	}
	by := claims.Holder{Session: s.Live.ID, Agent: s.Live.Agent, Role: s.Live.Role, Subagent: subagent}
	if subagent != "" {
		by.Role = cmp.Or(role, by.Role)
	}
	for _, w := range v.Sources() {
		switch {
		case v.Inherited || w.Ignored:
		// A temp file, such as sed -i makes, leaves no work behind to protect.
		case w.Op == interceptors.Delete && s.pipeline.Ledger().Created(w.Path):
			s.claims.Drop(w.Path)
		// The kernel cannot tell subagents apart, so it leaves their claims be.
		case subagent != "" || !s.claims.Holds(w.Path):
			s.claims.Take(by, w.Path)
		}
	}
	// Finish may have let go of the claims just before these were taken.
	if s.finished.Load() {
		s.claims.ReleaseAll()
	}
}

// conflicts returns a match for the files in v that another agent holds.
func (s *Session) conflicts(at attempt, direct func() bool) []interceptors.Match {
	if s.claims == nil || at.verdict.Inherited {
		return nil
	}
	var matches []interceptors.Match
	for _, w := range at.verdict.Sources() {
		holder, held := s.claims.Holder(w.Path)
		if !held || !s.rivals(holder, at) {
			continue
		}
		match := interceptors.Match{
			Rule: RuleClaimed, Decision: policy.Deny, Subject: s.shortPath(w.Path), Targets: []string{w.Path},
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
func (s *Session) rivals(holder claims.Holder, at attempt) bool {
	if holder.Session != s.Live.ID {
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

func (s *Session) heldByOther(path string) bool {
	holder, held := s.claims.Holder(path)
	return held && holder.Session != s.Live.ID
}
