package session

import (
	"context"
	"strings"
	"time"

	"guard/interceptors"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/terminal"
	"guard/recorder"
)

func (s *Session) ask(ctx context.Context, action interceptors.Action, asked []interceptors.Match) recorder.Answer {
	if s.Unattended {
		return recorder.Unattended
	}
	began := time.Now()
	answer := s.User.Ask(ctx, s.question(action, asked)).Answer
	s.record.Waited(time.Since(began))
	// The person may have changed the tree meanwhile.
	s.pipeline.Refresh()
	switch answer {
	case terminal.Yes:
		return recorder.Once
	case terminal.Always:
		return recorder.Always
	case terminal.No:
		return recorder.No
	case terminal.Nobody:
		return recorder.Unattended
	}
	return recorder.TimedOut
}

// longestQuestion keeps an answer ahead of the agent's own time-out, after
// which it would run the command.
const longestQuestion = agents.HookTimeout / 2

// longestCaller clips a command that is only named, not asked about.
const longestCaller = 200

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
	} else if action.Caller != nil && !s.lineage.isAgent(action.Caller) {
		q.Subject += "\nby " + wording.Clip(shell.Join(action.Caller.Argv), longestCaller)
	}
	return q
}
