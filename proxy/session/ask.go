package session

import (
	"context"
	"slices"
	"strings"
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/proxy/agents"
	"guard/proxy/terminal"
	"guard/recorder"
)

func (s *Session) ask(ctx context.Context, action interceptors.Action, open interceptors.Verdict) recorder.Answer {
	if s.Unattended {
		return recorder.Unattended
	}
	asked := only(policy.Ask, open).Matches
	began := time.Now()
	ctx, withdraw := context.WithCancel(ctx)
	defer withdraw()
	go s.awaitLifting(ctx, asked, withdraw)
	answer := s.User.Ask(ctx, s.question(action, asked))
	s.record.Waited(time.Since(began))
	// The person may have changed the tree meanwhile.
	s.engine.Refresh()
	switch answer {
	case terminal.Yes:
		return recorder.Once
	case terminal.Always:
		for _, match := range asked {
			s.always.Store(match.Rule, true)
		}
		return recorder.Always
	case terminal.No:
		return recorder.No
	case terminal.Nobody:
		return recorder.Unattended
	}
	if s.allLifted(asked) {
		return recorder.Granted
	}
	return recorder.TimedOut
}

// awaitLifting withdraws a question that guard allow answers from another terminal.
func (s *Session) awaitLifting(ctx context.Context, asked []interceptors.Match, withdraw func()) {
	const lookEvery = 200 * time.Millisecond
	for !s.allLifted(asked) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookEvery):
		}
	}
	withdraw()
}

func (s *Session) allLifted(matches []interceptors.Match) bool {
	return !slices.ContainsFunc(matches, func(m interceptors.Match) bool { return !s.lifted(m.Rule) })
}

// longestQuestion keeps an answer ahead of the agent's own time-out, after
// which it would run the command.
const longestQuestion = agents.HookTimeout / 2

func (s *Session) question(action interceptors.Action, asked []interceptors.Match) terminal.Question {
	var rules, whys, subjects, loses []string
	for _, match := range asked {
		rules, whys = appendNew(rules, match.Rule), appendNew(whys, match.Why)
		subjects, loses = appendNew(subjects, match.Subject), appendNew(loses, match.Loses...)
	}
	q := terminal.Question{
		Agent: s.Live.Agent, Verb: string(action.Op), Subject: strings.Join(subjects, ", "),
		Rule: strings.Join(rules, ", "), Why: strings.Join(whys, "; "), Loses: loses,
		Timeout: min(s.Policy.Settings.AskTimeout, longestQuestion),
	}
	if action.Op == interceptors.Run {
		q.Subject = commandLine(action)
	} else if action.Caller != nil && !s.isAgent(action.Caller) {
		q.Subject += "\nby " + brief(shell.Join(action.Caller.Argv))
	}
	return q
}

// brief keeps the start of a command that is only named, not asked about.
func brief(command string) string {
	const most = 200
	first, _, cut := strings.Cut(command, "\n")
	if runes := []rune(first); len(runes) > most {
		first, cut = string(runes[:most]), true
	}
	if cut {
		first += "…"
	}
	return first
}
