package session

import (
	"context"

	"guard/interceptors"
	"guard/recorder"
)

// review puts what a task left changed to the audit, and records its findings.
func (s *Session) review(changes []recorder.Change) {
	s.pipeline.Refresh()
	if len(changes) > 0 {
		// These go by what the task left, so that what the agent has put right shows nothing.
		edits := s.edits(changes)
		s.flagWeakened(edits)
		s.flagUnchecked(edits)
	}
	for _, finding := range s.audit.EndTask(changes) {
		s.note(attempt{action: finding.Action}, interceptors.NewVerdict(finding.Matches...), "")
	}
}

// checkCommits judges the messages that no hook came back to check.
func (s *Session) checkCommits() {
	if !s.pipeline.Gate.Pending() {
		return
	}
	for _, match := range s.pipeline.Gate.AfterCommit(context.Background()) {
		s.audit.Found(match.Subject, match)
		action := interceptors.Action{Op: interceptors.Run, Stage: interceptors.Past, Interceptor: interceptors.Audit, Line: "git commit"}
		s.note(attempt{action: action}, interceptors.NewVerdict(match), "")
	}
}
