package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/proxy/session/claims"
	"guard/recorder"
)

// RuleClaimed is the rule that an edit of another agent's file meets.
const RuleClaimed = "claimed"

// sources returns the writes that are not build output.
func sources(v interceptors.Verdict) []interceptors.Write {
	if !slices.ContainsFunc(v.Writes, func(w interceptors.Write) bool { return w.Output }) {
		return v.Writes
	}
	return slices.DeleteFunc(slices.Clone(v.Writes), func(w interceptors.Write) bool { return w.Output })
}

// attribute takes the writes of an action that is about to go ahead. It may
// wait for the task's first snapshot, and for git.
func (s *Session) attribute(ctx context.Context, v interceptors.Verdict) {
	if written := sources(v); len(written) > 0 {
		s.worked.Store(true)
		s.awaitSnapshot(ctx)
		if v.Inherited {
			for _, w := range written {
				s.audit.WrittenByTool(w.Path)
			}
		} else {
			s.audit.Judged(written)
			if s.hookFired.Load() {
				s.task.watch(written)
			}
		}
	}
	for _, w := range v.Writes {
		s.record.Wrote(w)
	}
}

func (s *Session) awaitSnapshot(ctx context.Context) {
	select {
	case <-s.record.SnapshotReady():
	case <-ctx.Done():
	}
}

// claim holds the written files until the task ends. What an agent has left
// running has no task, and would hold them for as long as it lives.
func (s *Session) claim(v interceptors.Verdict, subagent, role string) {
	if s.finished.Load() {
		return
	}
	by := claims.Holder{Session: s.Live.ID, Agent: s.Live.Agent, Role: s.Live.Role, Subagent: subagent}
	if subagent != "" {
		by.Role = cmp.Or(role, by.Role)
	}
	for _, w := range sources(v) {
		switch {
		case v.Inherited || w.Ignored:
		// A temp file, such as sed -i makes, leaves no work behind to protect.
		case w.Op == interceptors.Delete && s.engine.Ledger().Created(w.Path):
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
func (s *Session) conflicts(d attempt, direct func() bool) []interceptors.Match {
	if d.verdict.Inherited {
		return nil
	}
	var matches []interceptors.Match
	for _, w := range sources(d.verdict) {
		holder, held := s.claims.Holder(w.Path)
		if !held || !s.rivals(holder, d) {
			continue
		}
		match := interceptors.Match{
			Rule: RuleClaimed, Decision: policy.Deny, Subject: s.fromRoot(w.Path), Targets: []string{w.Path},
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
func (s *Session) rivals(holder claims.Holder, d attempt) bool {
	if holder.Session != s.Live.ID {
		return true
	}
	return d.action.Interceptor == interceptors.Hook && holder.Subagent != "" && holder.Subagent != d.subagent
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
