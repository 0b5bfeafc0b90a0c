package session

import (
	"slices"
	"strings"
	"sync"

	"guard/interceptors"
	"guard/proxy/session/process"
)

// relayedCommands holds the running commands of an agent that calls no hook around them. The agent does not wait for the relay,
// so a command begins where an interceptor holds its shell, and only its end is the relay's word.
type relayedCommands struct {
	// expected is set for such an agent.
	expected bool

	mu      sync.Mutex
	running []relayedCommand
}

type relayedCommand struct{ call, line string }

// take removes the oldest command of an announced line: word of its end may come after the next has begun.
func (c *relayedCommands) take(announced string) (call string, othersRun bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.running, func(r relayedCommand) bool { return announces(announced, r.line) }); i >= 0 {
		call = c.running[i].call
		c.running = slices.Delete(c.running, i, i+1)
	}
	return call, len(c.running) > 0
}

// forget drops the commands that the task's end has ended.
func (c *relayedCommands) forget() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = nil
}

// relayedLine returns the line that argv runs for the agent's shell tool, where the relay will tell of its end. Otherwise it is "".
func (s *Session) relayedLine(argv []string) string {
	if !s.relayed.expected {
		return ""
	}
	if text, ok := process.ShellText(argv); ok {
		if line := s.Agent.Proposed(text); line != text {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// startsRelayed reports whether a kernel action is the agent's own start of such a line.
func (s *Session) startsRelayed(action interceptors.Action) bool {
	return action.Stage == interceptors.Exec && s.relayedLine(action.Argv) != "" && s.lineage.isAgent(action.Caller)
}

// beginRelayed takes a shell that the agent is about to start in dir.
func (s *Session) beginRelayed(argv []string, dir string) {
	line := s.relayedLine(argv)
	if line == "" {
		return
	}
	// A subagent's commands do meet hooks.
	if _, hooked := s.task.pickUp(argv); hooked {
		return
	}
	call := "relayed/" + newShellToken()
	s.relayed.mu.Lock()
	s.relayed.running = append(s.relayed.running, relayedCommand{call, line})
	s.relayed.mu.Unlock()
	s.beginCommand(call, interceptors.Action{Line: line, Dir: dir})
}

// endRelayed takes the relay's word that a line has returned.
func (r *Router) endRelayed(line string) {
	for _, s := range r.sessions() {
		call, othersRun := s.relayed.take(line)
		if call == "" {
			continue
		}
		if !othersRun {
			s.pipeline.Ledger().Settle()
		}
		s.noteAppeared(s.record.EndCommand(call))
		if !othersRun {
			s.record.Returned()
		}
	}
}
