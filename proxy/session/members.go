package session

import (
	"cmp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"guard/interceptors"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/briefing"
	"guard/proxy/session/process"
)

// member is an agent in the session: the launched one, whose id is "", or one
// that was started inside it.
type member struct {
	id       string
	agent    *agents.Agent
	briefing *briefing.Briefing
	// role narrows the session's own.
	role string
	// briefByHook is set where the briefing goes in a hook's reply. A joining guard says so in its second call.
	briefByHook atomic.Bool
	// isCommand is set for a build or a command line, whose shells are its
	// inside, and not an agent's proposals.
	isCommand atomic.Bool

	// argv is what it will be started with, and tree its processes once the
	// kernel interceptor has seen that. Both belong to members.mu.
	argv []string
	tree *process.Tree

	mu sync.Mutex
	// delegations counts the running subagents whose events do not name them.
	delegations int
	// held is context that waits for an event which can carry it, by reader.
	held map[string]string
}

type members struct {
	mu   sync.Mutex
	list []*member
	// confined is set once any member has a role of its own.
	confined atomic.Bool
}

func (ms *members) add(m *member) *member {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if len(ms.list) > 0 {
		m.id = strconv.Itoa(len(ms.list))
	}
	m.held = map[string]string{}
	ms.list = append(ms.list, m)
	if m.role != "" {
		ms.confined.Store(true)
	}
	return m
}

func (ms *members) replaceLaunched(m *member) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	m.held = map[string]string{}
	ms.list[0] = m
}

func (ms *members) find(fits func(*member) bool) *member {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if i := slices.IndexFunc(ms.list, fits); i >= 0 {
		return ms.list[i]
	}
	return nil
}

// get falls back to the launched agent, whose rules bind every caller.
func (ms *members) get(id string) *member {
	return cmp.Or(ms.find(func(m *member) bool { return m.id == id }), ms.find(func(*member) bool { return true }))
}

// expect takes the command that a member will be started with.
func (ms *members) expect(m *member, argv []string) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	m.argv = argv
}

// roleOf returns the role of the innermost member that a kernel action belongs to.
func (ms *members) roleOf(action interceptors.Action) string {
	if !ms.confined.Load() {
		return ""
	}
	ms.mu.Lock()
	defer ms.mu.Unlock()
	for _, m := range slices.Backward(ms.list) {
		if m.tree == nil && m.argv != nil && slices.Equal(m.argv, action.Argv) {
			m.tree = process.NewTree(action)
		}
		if m.tree != nil && m.tree.Holds(action) {
			return m.role
		}
	}
	return ""
}

// actor names who is behind an event, for claims and the record.
func (m *member) actor(event agents.Event) string {
	if event.Subagent.ID == "" && m.id != "" {
		return m.agent.Name + "-" + m.id
	}
	return event.Subagent.ID
}

// unnamed stands for a subagent whose events do not name it.
const unnamed = "unnamed subagent"

// delegate follows the tools that run such subagents.
func (m *member) delegate(event agents.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case event.Delegates && event.Kind == agents.BeforeTool:
		m.delegations++
		m.briefing.Forget(unnamed)
		// No event tells of its start, so its first reply that can will brief it.
		if m.briefByHook.Load() {
			m.held[unnamed] = m.briefing.Text
		}
	case event.Delegates && event.Kind == agents.AfterTool:
		m.delegations = max(0, m.delegations-1)
	case event.Kind == agents.Prompt:
		// A tool that was cancelled reports no end.
		m.delegations = 0
	}
}

// reader returns who will read the reply to an event: "" for the agent itself.
func (m *member) reader(event agents.Event) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.delegations > 0 && !event.Delegates {
		return unnamed
	}
	return event.Subagent.ID
}

func (m *member) hold(reader, text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held[reader] = wording.Paragraphs(m.held[reader], text)
}

func (m *member) takeHeld(reader string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer delete(m.held, reader)
	return m.held[reader]
}
