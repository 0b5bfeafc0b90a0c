package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/proxy/agents"
	"guard/proxy/briefing"
	"guard/proxy/session/wire"
)

// hookCaller returns the member whose hook is calling. An agent with lasting
// hooks, as Gemini has, calls them even where no guard launched it.
func (s *Session) hookCaller(m *member, agent *agents.Agent, dir string) *member {
	speaks := func(other *member) bool { return other.agent != nil && other.agent.Dialect == agent.Dialect }
	if speaks(m) {
		return m
	}
	if known := s.members.find(func(other *member) bool { return speaks(other) && other.role == m.role }); known != nil {
		return known
	}
	return s.members.add(s.unlaunched(agent, dir, m.role))
}

// unlaunched returns a member that no launch has briefed, so that its hooks must.
func (s *Session) unlaunched(agent *agents.Agent, dir, role string) *member {
	m := &member{agent: agent, briefing: s.brief(agent, agents.Invocation{Env: s.Env, Dir: cmp.Or(dir, s.Dir)}, role), role: role}
	m.briefByHook.Store(true)
	return m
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
	} else {
		request.Native.Conventions = agents.Conventions(in)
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
	reply := wire.Reply{Member: m.id, Briefing: m.briefing.Text, ContextFile: file}
	if call.NoKernel && s.has.Kernel {
		reply.Message = "the kernel interceptor of the session around this cannot be switched off from inside; use another terminal"
	}
	return reply
}

// joined takes the command that a member is about to become.
func (s *Session) joined(ctx context.Context, m *member, call wire.Join) (reply wire.Reply) {
	if m.id == "" {
		return reply
	}
	s.members.expect(m, call.Ready.Argv)
	m.briefByHook.Store(call.Ready.BriefByHook)
	command := wire.Shell{Argv: slices.Concat([]string{call.Name}, call.Args), Dir: call.Dir, Env: call.Env}
	reply.Refuse, reply.Message = s.admit(ctx, m, command)
	return reply
}
