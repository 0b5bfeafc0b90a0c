package session

import (
	"context"
	"strings"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/proxy/session/approval"
	"guard/recorder"
)

// attempt is what one interceptor sees of something that an agent wants to do.
type attempt struct {
	// action is the first offending one, where a tool call holds several.
	action  interceptors.Action
	verdict interceptors.Verdict
	// edits holds all the actions of a tool call.
	edits []interceptors.Action
	// subagent is set where hooks tell who acts.
	subagent string
	// scope is where an approval of it holds, and finds earlier ones.
	scope approval.Scope
}

// ruling is the last word on an attempt.
type ruling struct {
	refused bool
	// message is for the agent: a refusal's reason, or a warning.
	message string
}

// decide takes a verdict through the commit gate to a ruling, and records it. It may
// wait for checks, and for the user.
func (s *Session) decide(ctx context.Context, at attempt) ruling {
	at.verdict = s.pipeline.Commits(ctx, at.action, at.verdict)
	if len(at.verdict.Matches) == 0 {
		s.note(at, at.verdict, "")
		return ruling{}
	}
	var reply string
	ask := func(ctx context.Context, asked []interceptors.Match) (answer recorder.Answer) {
		answer, reply = s.ask(ctx, at, asked)
		return answer
	}
	at.scope.Command = s.lineage.command(at.action.Caller)
	out := s.approvals.Decide(ctx, at.scope, at.action, at.verdict, ask)
	if out.Retry {
		return ruling{refused: true}
	}
	if out.Refused {
		out.Open.Matches[0].Reply = reply
		s.note(at, out.Open, out.Answer)
		message := reason(out.Open, out.Answer, s.Live.ID != "" && !s.Policy.Binds(out.Open.Matches[0].Rule))
		if out.Answer == recorder.Unattended || out.Answer == recorder.TimedOut {
			message += s.replies.await(at.scope.Conversation, s.deed(at, approval.Only(policy.Ask, out.Open).Matches))
		}
		return ruling{refused: true, message: message}
	}
	if passed := out.Open.With(out.Lifted...); len(passed.Matches) > 0 {
		s.note(at, passed, out.Answer)
	}
	s.listRequested(out.Lifted)
	s.audit.Approved(at.verdict.Matches)
	return ruling{message: approval.Only(policy.Warn, out.Open).Reason()}
}

// judgePast judges a change that nothing could stop, and leaves out what would have passed anyway.
func (s *Session) judgePast(action interceptors.Action) interceptors.Verdict {
	v := s.pipeline.Judge(action)
	var open, requested []interceptors.Match
	for _, match := range v.Matches {
		switch answer := s.approvals.Covered(approval.Scope{}, action, v, match); answer {
		case "":
			open = append(open, match)
		case recorder.Requested:
			match.Answer = string(answer)
			requested = append(requested, match)
		}
	}
	if requested = s.audit.Untold(action.Path, requested); len(requested) > 0 {
		s.note(attempt{action: action}, interceptors.NewVerdict(requested...), recorder.Requested)
		s.listRequested(requested)
	}
	v.Matches = nil
	return v.With(open...)
}

// related reports whether two rules are of one built-in family, as a database
// reset and the DROP TABLE that it leads to are.
func (s *Session) related(a, b string) bool {
	isBuiltin := func(rule *policy.Rule) bool { return rule != nil && rule.Origin.Layer == policy.Builtin }
	one, other := s.Policy.Rule(a), s.Policy.Rule(b)
	return isBuiltin(one) && isBuiltin(other) && one.Origin.File == other.Origin.File
}

func (s *Session) note(at attempt, verdict interceptors.Verdict, answer recorder.Answer) {
	event := recorder.NewEvent(at.action, verdict)
	event.Answer, event.Subagent = answer, at.subagent
	// With no hook to tell of an agent's commands, the shells that it starts do.
	if len(verdict.Matches) == 0 && at.action.Stage == interceptors.Exec && !s.has.Hooks && s.Agent != nil && s.Agent.Dialect != "" {
		if line, proposed := s.lineage.proposedLine(at.action); proposed {
			event.Line, event.Argv = line, nil
		} else {
			event.Inner = true
		}
	}
	// A hook has given the line itself, so the way that it takes to its shell tells nothing more.
	if a := at.action; s.hookFired.Load() && s.Agent != nil && a.Caller != nil {
		event.Carries = s.lineage.carries
		if a.Stage == interceptors.Exec && len(verdict.Matches) == 0 &&
			s.lineage.carries(&interceptors.Process{Path: a.Path, Argv: a.Argv, Parent: a.Caller}) {
			return
		}
	}
	s.record.Event(event)
}

// reason adds to the rule's own words how the question went, which decides
// what the agent can usefully tell the user.
func reason(open interceptors.Verdict, answer recorder.Answer, liftable bool) string {
	reason := strings.TrimSuffix(open.Reason(), "\n")
	var allow string
	if liftable {
		allow = " The user can lift the rule for this session with `guard allow " + open.Matches[0].Rule + "` in another terminal."
	}
	switch answer {
	case recorder.No:
		if reply := open.Matches[0].Reply; reply != "" {
			return reason + "\nThe user was asked, and said no. Their reason, in their own words: " + reply
		}
		return reason + "\nThe user was asked, and said no."
	case recorder.TimedOut:
		return reason + "\nThe user was asked, and did not answer." + allow
	case recorder.Unattended:
		return reason + "\nNobody is there to ask." + allow
	default:
		return reason
	}
}
