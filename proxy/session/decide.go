package session

import (
	"context"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/recorder"
)

// deed is something that an agent wants to do, as one interceptor sees it.
type deed struct {
	// action is the first offending one, where a tool call holds several.
	action  interceptors.Action
	verdict interceptors.Verdict
	// subagent is set where hooks tell who acts.
	subagent string
	// scope is where an approval of it holds, and finds earlier ones.
	scope scope
}

// ruling is the last word on a deed.
type ruling struct {
	refused bool
	// message is for the agent: a refusal's reason, or a warning.
	message string
}

// decide turns a verdict into a ruling and records it. It may wait for the user.
func (s *Session) decide(ctx context.Context, d deed) ruling {
	if len(d.verdict.Matches) == 0 {
		s.note(d, d.verdict, "")
		return ruling{}
	}
	open, granted := s.unsettled(d)
	if open.Decision == policy.Ask {
		s.asking.Lock()
		defer s.asking.Unlock()
		open, granted = s.unsettled(d)
	}
	if open.Decision.Stops() && s.refusals.repeats(d.action, open) {
		return ruling{refused: true}
	}

	var answer recorder.Answer
	if open.Decision == policy.Ask {
		answer = s.ask(ctx, d.action, open)
	}
	if open.Decision.Stops() && !answer.Approves() {
		s.note(d, open, answer)
		s.refusals.add(d.action, open)
		return ruling{refused: true, message: s.reason(open, answer)}
	}

	settled := open.With(granted...)
	if len(settled.Matches) > 0 {
		if answer == "" && len(granted) > 0 {
			answer = recorder.Granted
		}
		s.note(d, settled, answer)
		s.approvals.add(d.scope, d.action, settled.Matches)
	}
	s.audit.approve(d.verdict.Matches)
	return ruling{message: only(policy.Warn, open).Reason()}
}

// unsettled sorts out the matches that no earlier answer covers: those still
// open, and those whose rule a person has lifted.
func (s *Session) unsettled(d deed) (open interceptors.Verdict, granted []interceptors.Match) {
	var rest []interceptors.Match
	for _, match := range d.verdict.Matches {
		switch {
		case s.approvals.cover(d.scope, d.action, match, s.related):
		case s.lifted(match.Rule):
			granted = append(granted, match)
		default:
			rest = append(rest, match)
		}
	}
	return interceptors.NewVerdict(rest...), granted
}

// related reports whether two rules are of one built-in family, as a database
// reset and the DROP TABLE that it leads to are.
func (s *Session) related(a, b string) bool {
	origin := func(id string) policy.Origin {
		if i := slices.IndexFunc(s.Policy.Rules, func(r policy.Rule) bool { return r.ID == id }); i >= 0 {
			return s.Policy.Rules[i].Origin
		}
		return policy.Origin{}
	}
	first, second := origin(a), origin(b)
	return first.Layer == policy.Builtin && first.File == second.File
}

func only(decision policy.Decision, v interceptors.Verdict) interceptors.Verdict {
	return interceptors.NewVerdict(slices.DeleteFunc(slices.Clone(v.Matches), func(m interceptors.Match) bool {
		return m.Decision != decision
	})...)
}

func (s *Session) note(d deed, verdict interceptors.Verdict, answer recorder.Answer) {
	event := recorder.NewEvent(d.action, verdict)
	event.Answer, event.Subagent = answer, d.subagent
	// With no hook to tell of an agent's commands, the shells that it starts do.
	if len(verdict.Matches) == 0 && len(d.action.Argv) > 0 && !s.has.Hooks && s.Agent != nil && s.Agent.Dialect != "" {
		if line, proposed := s.outermost(d.action); proposed {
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
func (s *Session) reason(open interceptors.Verdict, answer recorder.Answer) string {
	reason := strings.TrimSuffix(open.Reason(), "\n")
	allow := "The user can lift the rule for this session with `guard allow " + open.Matches[0].Rule + "` in another terminal."
	switch answer {
	case recorder.No:
		return reason + "\nThe user was asked, and said no."
	case recorder.TimedOut:
		return reason + "\nThe user was asked, and did not answer. " + allow
	case recorder.Unattended:
		return reason + "\nNobody is there to ask. " + allow
	default:
		return reason
	}
}
