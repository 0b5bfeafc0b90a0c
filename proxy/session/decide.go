package session

import (
	"context"
	"slices"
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
	ask := func(ctx context.Context, asked []interceptors.Match) recorder.Answer {
		return s.ask(ctx, at.action, asked)
	}
	out := s.approvals.Decide(ctx, at.scope, at.action, at.verdict.Matches, ask)
	if out.Retry {
		return ruling{refused: true}
	}
	if out.Refused {
		s.note(at, out.Open, out.Answer)
		return ruling{refused: true, message: reason(out.Open, out.Answer, s.Live.ID != "")}
	}
	if passed := out.Open.With(out.Lifted...); len(passed.Matches) > 0 {
		s.note(at, passed, out.Answer)
	}
	s.audit.Approved(at.verdict.Matches)
	return ruling{message: approval.Only(policy.Warn, out.Open).Reason()}
}

// relatedRules reports whether two rules are of one built-in family, as a database
// reset and the DROP TABLE that it leads to are.
func relatedRules(p *policy.Policy) func(a, b string) bool {
	packs := map[string]string{}
	for _, rule := range p.Rules {
		if rule.Origin.Layer == policy.Builtin {
			packs[rule.ID] = rule.Origin.File
		}
	}
	return func(a, b string) bool {
		pack, builtin := packs[a]
		return builtin && pack == packs[b]
	}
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
	s.record.Event(event)
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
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
		return reason + "\nThe user was asked, and said no."
	case recorder.TimedOut:
		return reason + "\nThe user was asked, and did not answer." + allow
	case recorder.Unattended:
		return reason + "\nNobody is there to ask." + allow
	default:
		return reason
	}
}
