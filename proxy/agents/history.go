package agents

import "guard/recorder/history"

// History returns where the agent keeps its own logs, and in what format. in needs only Env and Dir.
// It has no Format for an agent that the user has described.
func (a *Agent) History(in Invocation) history.Source {
	source := a.adapter.history(in)
	source.Agent, source.Worktrees = a.Name, a.adapter.facts().Worktrees
	return source
}
