package session

import (
	"context"
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/proxy/session/live"
	"guard/proxy/terminal"
	"guard/recorder"
)

// ask puts one question to the person, and returns their reason with a no.
func (s *Session) ask(ctx context.Context, at attempt, asked []interceptors.Match) (_ recorder.Answer, reason string) {
	if s.replies.useYes(at.scope.Conversation, s.deed(at, asked)) {
		return recorder.Once, ""
	}
	if s.Unattended {
		return recorder.Unattended, ""
	}
	offer := s.approvals.Offer(at.action, at.verdict, asked)
	q, began := s.question(at, asked, offer), time.Now()
	done := s.Live.Await(live.Question{Rule: q.Rule, Subject: s.record.Secrets().Text(asked[0].Deed()), Since: began})
	reply := s.User.Ask(ctx, q)
	done()
	s.record.Waited(time.Since(began))
	// The person may have changed the tree meanwhile.
	s.pipeline.Refresh()
	switch reply.Answer {
	case terminal.Yes:
		return recorder.Once, ""
	case terminal.Always:
		return recorder.Always, ""
	case terminal.Project:
		if err := policy.Remember(s.Project, offer); err != nil {
			s.warn("your p counted as a y: " + err.Error())
			return recorder.Once, ""
		}
		return recorder.InProject, ""
	case terminal.No:
		return recorder.No, reply.Reason
	case terminal.Nobody:
		return recorder.Unattended, ""
	}
	return recorder.TimedOut, ""
}
