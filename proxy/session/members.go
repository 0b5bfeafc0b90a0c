package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"guard/interceptors"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/proxy/agents"
	"guard/proxy/briefing"
	"guard/proxy/session/wire"
	"guard/recorder"
)

// member is an agent in the session: the launched one, whose id is "", or one
// that was started inside it.
type member struct {
	id       string
	agent    *agents.Agent
	briefing *briefing.Briefing
	// role narrows the session's own.
	role        string
	briefByHook bool
	// isCommand is set for a build or a command line, whose shells are its
	// inside, and not an agent's proposals.
	isCommand atomic.Bool

	// argv is what it will be started with, and tree its processes once the
	// kernel interceptor has seen that. Both belong to members.mu.
	argv []string
	tree *subtree

	mu sync.Mutex
	// delegations counts the running subagents whose events do not name them.
	delegations int
	// held is context that waits for an event which can carry it, by reader.
	held map[string]string
	met  map[string]bool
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
	m.held, m.met = map[string]string{}, map[string]bool{}
	ms.list = append(ms.list, m)
	if m.role != "" {
		ms.confined.Store(true)
	}
	return m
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

// roleOf returns the role of the innermost member that a kernel action belongs to.
func (ms *members) roleOf(action interceptors.Action) string {
	if !ms.confined.Load() {
		return ""
	}
	ms.mu.Lock()
	defer ms.mu.Unlock()
	for _, m := range slices.Backward(ms.list) {
		if m.tree == nil && m.argv != nil && slices.Equal(m.argv, action.Argv) {
			m.tree = newSubtree(action)
		}
		if m.tree != nil && (m.tree.is(action) || m.tree.holds(action.Caller)) {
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
	m.held[reader] = paragraphs(m.held[reader], text)
}

func (m *member) takeHeld(reader string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer delete(m.held, reader)
	return m.held[reader]
}

// meets reports whether this is the first that was heard of a subagent or a transcript.
func (m *member) meets(name string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	first := !m.met[name]
	m.met[name] = true
	return first
}

// speaker returns the member whose hook is calling. An agent with lasting
// hooks, as Gemini has, calls them even where no guard launched it.
func (s *Session) speaker(m *member, agent *agents.Agent, dir string) *member {
	speaks := func(other *member) bool { return other.agent != nil && other.agent.Dialect == agent.Dialect }
	if speaks(m) {
		return m
	}
	if known := s.members.find(func(other *member) bool { return speaks(other) && other.role == m.role }); known != nil {
		return known
	}
	in := agents.Invocation{Env: s.Env, Dir: cmp.Or(dir, s.Dir)}
	return s.members.add(&member{agent: agent, briefing: s.brief(agent, in, m.role), role: m.role, briefByHook: true})
}

func (s *Session) brief(agent *agents.Agent, in agents.Invocation, role string) *briefing.Briefing {
	return Brief(agent, in, in.Dir, s.Policy, cmp.Or(role, s.Live.Role))
}

// Brief builds the briefing of an agent that works in dir. A nil agent is a
// program that loads nothing by itself.
func Brief(agent *agents.Agent, in agents.Invocation, dir string, rules *policy.Policy, role string) *briefing.Briefing {
	request := briefing.Request{Dir: dir, Project: git.Find(dir), Policy: rules, Role: role, Env: in.Env}
	if agent != nil {
		request.Native = agent.Native(in)
	}
	return briefing.Build(request)
}

// join takes in a guard that was launched below caller.
func (s *Session) join(ctx context.Context, caller *member, call wire.Join) wire.Reply {
	if call.Ready != nil {
		return s.joined(ctx, caller, call)
	}
	if err := s.Policy.CheckRole(call.Role); err != nil {
		return wire.Reply{Refuse: true, Message: err.Error()}
	}
	if call.Role != "" && caller.role != "" && call.Role != caller.role {
		return wire.Reply{Refuse: true, Message: fmt.Sprintf("cannot take the role %q inside the role %q", call.Role, caller.role)}
	}
	agent := agents.Find(call.Name, s.Policy.Agents)
	role := cmp.Or(call.Role, caller.role)
	in := agents.Invocation{Args: call.Args, Env: call.Env, Dir: call.Dir}
	m := s.members.add(&member{agent: agent, briefing: s.brief(agent, in, role), role: role})
	file := filepath.Join(s.Live.Dir, "context-"+m.id+".md")
	if err := os.WriteFile(file, []byte(m.briefing.Full), 0o600); err != nil {
		file = ""
	}
	return wire.Reply{Member: m.id, Briefing: m.briefing.Text, ContextFile: file, Message: s.caveat(call)}
}

// caveat says how joining differs from what the launch asked for.
func (s *Session) caveat(call wire.Join) string {
	switch {
	case s.finished.Load():
		return "this runs in what is left of session " + recorder.ShortID(s.Live.ID) + ", whose agent has ended: " +
			"its rules hold, but nobody can be asked and no task is recorded; a new terminal starts a new session"
	case call.NoKernel && s.has.Kernel:
		return "the kernel interceptor of the session around this cannot be switched off from inside; use another terminal"
	}
	return ""
}

// joined takes the command that a member is about to become.
func (s *Session) joined(ctx context.Context, m *member, call wire.Join) (reply wire.Reply) {
	if m.id == "" {
		return reply
	}
	s.members.mu.Lock()
	m.argv, m.briefByHook = call.Ready.Argv, call.Ready.BriefByHook
	s.members.mu.Unlock()
	command := wire.Shell{Argv: slices.Concat([]string{call.Name}, call.Args), Dir: call.Dir, Env: call.Env}
	reply.Refuse, reply.Message = s.admit(ctx, m, command)
	return reply
}
