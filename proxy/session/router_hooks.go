package session

import (
	"context"
	"slices"
	"sync"

	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/session/wire"
)

// conversation is one of the agent's own sessions. An editor's agent has several, in any projects.
type conversation struct {
	id string
	// home is the project that it began in, which hears all its events.
	home    *project
	welcome sync.Once

	mu sync.Mutex
	// task is the prompt that began the open task, for the projects that it reaches later; nil between tasks.
	task *Call
	// visited holds the other projects that the open task has worked in.
	visited []*project
	// briefed holds the projects whose instructions each reader has had.
	briefed map[string][]*project
	// due is context that waits for an event which can carry it, by reader.
	due map[string]string
}

func newConversation(id string, home *project) *conversation {
	return &conversation{id: id, home: home, briefed: map[string][]*project{}, due: map[string]string{}}
}

// conversationOf returns an event's conversation. An agent that the agent started works for the outer task.
func (r *Router) conversationOf(call Call) *conversation {
	event := call.Event
	if event.Conversation == "" || r.first.has.Hooks && (call.Member != "" || call.Agent.Dialect != r.first.Agent.Dialect) {
		return r.latest.Load()
	}
	known, ok := r.conversations.Load(event.Conversation)
	if !ok {
		known, _ = r.conversations.LoadOrStore(event.Conversation, newConversation(event.Conversation, r.projects.homeFor(event.Dir)))
	}
	c := known.(*conversation)
	c.home.home.Store(true)
	if event.Kind == agents.Prompt || !ok && event.Subagent.ID == "" {
		r.latest.Store(c)
	}
	return c
}

// hook answers one call of an agent's hook, in that agent's dialect.
func (r *Router) hook(ctx context.Context, memberID string, call wire.Hook) wire.Reply {
	agent := agents.Find(call.Agent, r.first.Policy.Agents)
	if agent == nil {
		return wire.UnknownDialect(call.Agent)
	}
	read := ReadCall(memberID, agent, call.Payload)
	return wire.Reply{Output: agent.Encode(read.Event, r.Hook(ctx, read))}
}

// Call is one call of an agent's hook.
type Call struct {
	Member  string
	Agent   *agents.Agent
	Payload []byte
	Event   agents.Event
	// Fault is what kept the payload from being read whole.
	Fault error
}

// ReadCall decodes a payload.
func ReadCall(member string, agent *agents.Agent, payload []byte) Call {
	event, fault := agent.Decode(payload)
	return Call{Member: member, Agent: agent, Payload: payload, Event: event, Fault: fault}
}

// echo returns the call as a further project hears of it.
func (c Call) echo() Call {
	c.Event = c.Event.Echo()
	return c
}

// Hook answers a call.
func (r *Router) Hook(ctx context.Context, call Call) agents.Reply {
	if call.Fault != nil {
		return r.first.refuseUnreadable(ctx, call.Fault)
	}
	memberID, agent, event := call.Member, call.Agent, &call.Event
	if event.Kind == agents.Prompt && memberID == "" && r.first.EchoesHooks && r.prompted.Swap(true) {
		event.Continues, event.StoppedBefore = true, true
	}
	own := memberID == "" && event.Subagent.ID == "" && (r.first.Agent == nil || r.first.Agent.Dialect == agent.Dialect)
	forModel, forPerson := r.first.replies.hear(call, own)
	reply := r.route(ctx, call)
	reply.Context, reply.Tell = wording.Paragraphs(forModel, reply.Context), wording.Paragraphs(reply.Tell, forPerson)
	return reply
}

func (r *Router) route(ctx context.Context, call Call) agents.Reply {
	c, event := r.conversationOf(call), call.Event
	home, err := r.enter(c.home)
	if err != nil {
		return agents.Reply{Deny: event.Kind == agents.BeforeTool, Reason: err.Error()}
	}
	if home != r.first {
		c.welcome.Do(func() { home.welcome(call.Agent, event.Dir) })
	}
	var reply agents.Reply
	switch {
	case event.Kind == agents.BeforeTool:
		reply = r.beforeTool(ctx, c, call)
	case call.Member != "" && event.Kind != agents.AfterTool:
		reply = home.hook(ctx, call)
	default:
		reply = c.tell(ctx, call)
	}
	// Guard's own remarks go in front, and need room.
	reply.Context = c.carry(event, reply, call.Agent.ContextLimit()*9/10)
	return reply
}

// beforeTool takes a tool call to each project that it touches. The first refusal ends that.
func (r *Router) beforeTool(ctx context.Context, c *conversation, call Call) agents.Reply {
	r.projects.refresh()
	t := &tour{projects: r.projects, home: c.home, named: true, stops: []*project{c.home}}
	var told string
	for next := range t.all(0) {
		s, err := r.enter(next.at)
		switch {
		case err != nil && next.isWorkedIn():
			return agents.Reply{Deny: true, Reason: err.Error()}
		case err != nil:
			continue
		}
		seen := call
		if next.at != c.home {
			seen = call.echo()
			c.brief(call.Event.Subagent.ID, next.at)
			if next.isWorkedIn() {
				c.visit(ctx, next.at)
			}
		}
		reply := s.hook(next.into(ctx), seen)
		if reply.Deny {
			c.owe(call.Event.Subagent.ID, told)
			return reply
		}
		told = wording.Paragraphs(told, reply.Context)
	}
	return agents.Reply{Context: told}
}

// tell gives any other event to the projects that the task has visited, and then to the conversation's own.
func (c *conversation) tell(ctx context.Context, call Call) agents.Reply {
	var told, forPerson string
	for _, p := range c.visitedSoFar() {
		s := p.session.Load()
		switch event := call.Event; {
		case event.Kind == agents.Prompt && !event.Continues:
			s.dropTask()
		case event.Kind != agents.SessionStart && event.Kind != agents.SubagentStart:
			reply := s.hook(ctx, call.echo())
			if reply.Deny || reply.SendBack != "" {
				return reply
			}
			told, forPerson = wording.Paragraphs(told, reply.Context), wording.Paragraphs(forPerson, reply.Tell)
		}
	}
	home := c.home.session.Load()
	reply := home.hook(ctx, call)
	reply.Context, reply.Tell = wording.Paragraphs(reply.Context, told), wording.Paragraphs(reply.Tell, forPerson)
	c.follow(call, home.task.isOpen())
	return reply
}

func (c *conversation) follow(call Call, taskOpen bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if call.Event.Forgot {
		delete(c.briefed, call.Event.Subagent.ID)
	}
	switch {
	case !taskOpen:
		c.task, c.visited = nil, nil
	case call.Event.Kind == agents.Prompt && (!call.Event.Continues || c.task == nil):
		c.task, c.visited = new(call.echo()), nil
	}
}

func (c *conversation) visitedSoFar() []*project {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.visited)
}

func (c *conversation) hasYetToVisit(p *project) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.task != nil && !slices.Contains(c.visited, p)
}

// visit files the open task under a further project, whose session has started.
func (c *conversation) visit(ctx context.Context, p *project) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := p.session.Load()
	// Where another conversation is at work, this one's deeds count as its.
	if c.task == nil || slices.Contains(c.visited, p) || s.task.isOpen() {
		return
	}
	c.visited = append(c.visited, p)
	s.hook(ctx, *c.task)
}

// brief owes a reader the instructions of a project that it has reached into, once.
func (c *conversation) brief(reader string, p *project) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := p.session.Load()
	if slices.Contains(c.briefed[reader], p) || s.Briefing.Full == "" {
		return
	}
	c.briefed[reader] = append(c.briefed[reader], p)
	s.record.SetBriefed()
	c.due[reader] = wording.Paragraphs(c.due[reader], "guard: these instructions hold for your work in "+p.Root+".", s.Briefing.Full)
}

func (c *conversation) owe(reader, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.due[reader] = wording.Paragraphs(c.due[reader], text)
}

// carry returns the context that goes with a reply. An agent shrinks what is over its
// limit to a preview, so the rest of a long text goes with the next replies.
func (c *conversation) carry(event agents.Event, reply agents.Reply, limit int) string {
	if reply.Deny || !event.TakesContext {
		return reply.Context
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	now, rest := agents.Portion(wording.Paragraphs(reply.Context, c.due[event.Subagent.ID]), limit)
	c.due[event.Subagent.ID] = rest
	return now
}
