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
	leads := s.leads(m)
	if leads && event.Subagent.ID == "" && (event.Kind == agents.SessionStart || event.Kind == agents.Prompt) {
		s.record.SetConversation(event.Conversation)
		s.pipeline.Ledger().Resume(event.Conversation)
	}
	if leads && s.task.idle.Load() && (event.StoppedBefore || event.Kind == agents.BeforeTool && event.Subagent.ID == "") {
		s.resumeTask()
	}
	if leads && event.Kind == agents.Prompt && (!event.Continues || !s.task.isOpen()) {
		release := s.done.takeTurn()
		s.endTask("")
		s.startTask(event.Prompt)
		release()
	}
	s.tracker.Observe(event)
	switch {
	case !leads && (event.Kind == agents.Stop || event.Kind == agents.SessionEnd):
		s.claims.Release(m.actor(event))
	case leads && event.Kind == agents.Interrupt:
		defer s.done.takeTurn()()
		s.endTask(recorder.Interrupted)
	}
}

// leads reports whether a member's prompts and stops are the session's. An agent
// that the agent started works for the outer task.
func (s *Session) leads(m *member) bool { return m.id == "" || !s.has.Hooks }

// resumeTask takes work that follows a stop with no new prompt: a hook of the user's has sent the agent back.
func (s *Session) resumeTask() {
	s.done.turn.Lock()
	defer s.done.turn.Unlock()
	if s.done.stopped && s.done.prompted {
		s.done.stopped = false
		s.task.open(s.record.ResumeTask)
	}
}

// dropTask ends a task that a new prompt has overtaken.
func (s *Session) dropTask() {
	defer s.done.takeTurn()()
	s.endTask("")
}

func (s *Session) startTask(prompt string) {
	s.task.open(func() {
		s.done.newTask()
		s.checkLog.newTask()
		s.pipeline.Ledger().EndTask()
		s.pipeline.Refresh()
		s.record.StartTask(prompt)
	})
}

func (s *Session) endTask(how recorder.How) {
	s.task.close(func(began time.Time) {
		s.pipeline.Ledger().Lapse()
		ending := s.ending(how, began)
		if ending.How == recorder.Interrupted {
			s.done.last = nil
		}
		s.recordOwnChecks(ending.Commands)
		s.concludeDone()
		s.review(s.record.EndTask(ending))
		s.relayed.forget()
		s.approvals.EndTask()
		s.claims.ReleaseAll()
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
	return recorder.Ending{
		How: how, Summary: outcome.Summary, Tokens: outcome.Tokens, Models: recorder.AddUse(nil, outcome.Models...), Commands: outcome.Commands,
	}
}
