package session

import (
	"time"

	"guard/proxy/agents"
	"guard/recorder"
)

// trackTask keeps the record's tasks in step with the agent's events.
func (s *Session) trackTask(m *member, event agents.Event) {
	s.task.answered(s.record.Waited)
	if event.Kind == agents.Waiting {
		s.task.awaitUser()
	}
	// An agent that the agent started works for the outer task.
	leads := m.id == "" || !s.has.Hooks
	if leads && event.Subagent.ID == "" && (event.Kind == agents.SessionStart || event.Kind == agents.Prompt) {
		s.record.SetConversation(event.Conversation)
		s.pipeline.Ledger().Resume(event.Conversation)
	}
	if leads && event.Kind == agents.Prompt && (!event.Continues || !s.task.isOpen()) {
		s.endTask("")
		s.startTask(event.Prompt)
	}
	s.tracker.Observe(event)
	switch {
	case !leads && (event.Kind == agents.Stop || event.Kind == agents.SessionEnd):
		s.claims.table.Release(m.actor(event))
	case leads && event.Kind == agents.Stop:
		s.endTask(recorder.Finished)
	case leads && event.Kind == agents.Interrupt:
		s.endTask(recorder.Interrupted)
	}
}

func (s *Session) startTask(prompt string) {
	s.task.open(func() {
		s.pipeline.Ledger().EndTask()
		s.pipeline.Refresh()
		s.record.StartTask(prompt)
	})
}

func (s *Session) endTask(how recorder.How) {
	s.task.close(func(began time.Time) {
		s.pipeline.Ledger().Lapse()
		s.review(s.record.EndTask(s.ending(how, began)))
		s.approvals.EndTask()
		s.claims.table.ReleaseAll()
	})
}

// ending says how the task that is ending went.
func (s *Session) ending(how recorder.How, began time.Time) recorder.Ending {
	// Some agents tell of neither the end of a turn nor its interruption.
	broken := how == "" && s.User.LastInterrupt().After(began)
	outcome := s.tracker.EndTask()
	switch {
	case outcome.Interrupted, broken:
		how = recorder.Interrupted
	case outcome.Failed:
		how = recorder.Errored
	case outcome.Finished:
		how = recorder.Finished
	}
	ending := recorder.Ending{How: how, Summary: outcome.Summary, Tokens: recorder.Tokens{
		Input: outcome.Tokens.Input, Output: outcome.Tokens.Output, Cached: outcome.Tokens.Cached,
	}}
	for _, command := range outcome.Commands {
		ending.Commands = append(ending.Commands, recorder.Ran(command))
	}
	return ending
}
