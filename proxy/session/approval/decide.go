package approval

import (
	"context"
	"slices"
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/recorder"
)

// Ask puts one question about some matches to the person. It gives up, with
// [recorder.TimedOut], when its context ends.
type Ask func(ctx context.Context, asked []interceptors.Match) recorder.Answer

// Outcome is what became of one sighting of a deed.
type Outcome struct {
	Refused bool
	// Retry is set where a program tried again what it was just refused. That
	// needs no second message, and no second event.
	Retry bool
	// Open holds the matches that no earlier answer covers, and Lifted those
	// that pass with no question, each with its own answer.
	Open   interceptors.Verdict
	Lifted []interceptors.Match
	Answer recorder.Answer
}

// Decide settles an action's matches by earlier answers, and asks about the
// rest. Only one question is open at a time; what needs none never waits for it.
func (as *Approvals) Decide(ctx context.Context, in Scope, action interceptors.Action, v interceptors.Verdict, ask Ask) Outcome {
	var out Outcome
	out.Open, out.Lifted = as.Unsettled(in, action, v)
	if out.Open.Decision == policy.Ask {
		as.asking.Lock()
		defer as.asking.Unlock()
		out.Open, out.Lifted = as.Unsettled(in, action, v)
	}
	if out.Open.Decision.Stops() &&
		(as.refusal.repeatedBy(action, out.Open, as.config.Now()) || as.ofCommand(in, out.Open.Matches[0]) == recorder.No) {
		return Outcome{Refused: true, Retry: true}
	}
	if out.Open.Decision == policy.Ask {
		out.Answer = as.ask(ctx, in, v, Only(policy.Ask, out.Open).Matches, ask)
	}
	if out.Refused = out.Open.Decision.Stops() && !out.Answer.Approves(); out.Refused {
		as.refusal.set(action, out.Open, as.config.Now())
		return out
	}
	if out.Answer == "" && len(out.Lifted) > 0 {
		out.Answer = recorder.Answer(out.Lifted[0].Answer)
	}
	if passed := out.Open.With(out.Lifted...).Matches; len(passed) > 0 {
		as.add(in, action, passed)
	}
	return out
}

// Unsettled sorts out the matches that no earlier answer covers: those still
// open, and those that pass with no question.
func (as *Approvals) Unsettled(
	in Scope, action interceptors.Action, v interceptors.Verdict,
) (open interceptors.Verdict, lifted []interceptors.Match) {
	var rest []interceptors.Match
	for _, match := range v.Matches {
		if as.answered(in, action, match) {
			continue
		}
		if match.Answer = string(as.Covered(in, action, v, match)); match.Answer != "" {
			lifted = append(lifted, match)
		} else {
			rest = append(rest, match)
		}
	}
	return interceptors.NewVerdict(rest...), lifted
}

func (as *Approvals) ask(ctx context.Context, in Scope, v interceptors.Verdict, asked []interceptors.Match, ask Ask) recorder.Answer {
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	go as.withdrawOnceLifted(ctx, asked, withdraw)
	answer := ask(ctx, asked)
	if answer.Given() {
		for _, match := range asked {
			as.remember(in, v, match, answer)
		}
	}
	if answer == recorder.TimedOut && as.allLifted(asked) {
		return recorder.Granted
	}
	return answer
}

// withdrawOnceLifted ends a question that guard allow answers from another terminal.
func (as *Approvals) withdrawOnceLifted(ctx context.Context, asked []interceptors.Match, withdraw func()) {
	const lookEvery = 200 * time.Millisecond
	for !as.allLifted(asked) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
	}
	withdraw()
}

func (as *Approvals) allLifted(matches []interceptors.Match) bool {
	return !slices.ContainsFunc(matches, func(m interceptors.Match) bool { return !as.allowed(m.Rule) })
}

// Only returns the verdict of those of v's matches that have this decision.
func Only(decision policy.Decision, v interceptors.Verdict) interceptors.Verdict {
	return interceptors.NewVerdict(slices.DeleteFunc(slices.Clone(v.Matches), func(m interceptors.Match) bool {
		return m.Decision != decision
	})...)
}
