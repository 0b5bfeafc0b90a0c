package session

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/proxy/agents"
	"guard/proxy/session/wire"
)

// threads gives each conversation of a server its own [Router], since several may be at work in
// one project at once. It tells whose each sighting is, and judges nothing.
type threads struct {
	// launch is the session that the server started in.
	launch *Session
	// variable names the conversation, or its subagent, in the environment of each command.
	variable string
	// starting is held while a router starts, and keeps that apart from the end.
	starting sync.Mutex

	mu sync.RWMutex
	// routers begins with the launch's own, which the first conversation takes.
	routers []*Router
	byID    map[string]*Router
	// commands holds the first program of each command, by the address of its arguments: an exec and its Process share those.
	commands map[*string]*Router
	// edits holds the files of the edits that hooks have passed, since the server writes those itself.
	edits []edit
	// latest was the last to be prompted or to call a tool. It gets what shows no conversation.
	latest *Router
}

type edit struct {
	path string
	by   *Router
}

// newThreads returns nil for an agent that has one conversation at a time, or whose commands do not name theirs.
func newThreads(launch *Router) *threads {
	s := launch.first
	if s.Agent == nil || !s.has.Hooks || len(s.Argv) == 0 {
		return nil
	}
	variable := s.Agent.ConversationVariable(s.Argv[1:])
	if variable == "" {
		return nil
	}
	return &threads{
		launch: s, variable: variable, routers: []*Router{launch}, latest: launch, byID: map[string]*Router{}, commands: map[*string]*Router{},
	}
}

// routers returns that of each conversation, the launch's first.
func (r *Router) routers() []*Router {
	if r.threads == nil {
		return []*Router{r}
	}
	r.threads.mu.RLock()
	defer r.threads.mu.RUnlock()
	return r.threads.routers
}

// answer serves a call on the socket. A member's id leaves with its router's number in front, and so comes back.
func (t *threads) answer(ctx context.Context, request wire.Request) wire.Reply {
	if request.Hook != nil && request.Member == "" && request.Hook.Agent == t.launch.Agent.Dialect {
		agent := t.launch.Agent
		call := ReadCall("", agent, request.Hook.Payload)
		return wire.Reply{Output: agent.Encode(call.Event, t.hook(ctx, call))}
	}
	var env []string
	if request.Shell != nil {
		env = request.Shell.Env
	} else if request.Join != nil {
		env = request.Join.Env
	}
	number, member, _ := strings.Cut(request.Member, ":")
	t.mu.RLock()
	routers, r := t.routers, cmp.Or(t.byID[t.named(env)], t.latest)
	t.mu.RUnlock()
	if n, err := strconv.Atoi(number); err == nil && n >= 0 && n < len(routers) {
		r = routers[n]
	}
	request.Member = member
	reply := r.answer(ctx, request)
	if reply.Member != "" {
		reply.Member = strconv.Itoa(slices.Index(routers, r)) + ":" + reply.Member
	}
	return reply
}

// named returns the id that an environment holds, or "".
func (t *threads) named(env []string) string {
	for _, pair := range env {
		if id, ok := strings.CutPrefix(pair, t.variable+"="); ok {
			return id
		}
	}
	return ""
}

func (t *threads) hook(ctx context.Context, call Call) agents.Reply {
	event := call.Event
	r, err := t.ofEvent(event)
	if err != nil {
		return agents.Reply{Deny: event.Kind == agents.BeforeTool, Reason: err.Error()}
	}
	reply := r.Hook(ctx, call)
	var edits []edit
	for _, action := range event.Actions {
		for _, path := range []string{action.Path, action.From} {
			if path != "" && !reply.Deny {
				edits = append(edits, edit{files.Resolve(path), r})
			}
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if event.Kind == agents.Prompt || event.Kind == agents.Stop {
		t.edits = slices.DeleteFunc(t.edits, func(e edit) bool { return e.by == r })
	}
	t.edits = append(t.edits, edits...)
	if event.Kind == agents.Prompt || event.Kind == agents.BeforeTool && !reply.Deny {
		t.latest = r
	}
	if event.Subagent.ID != "" {
		t.byID[event.Subagent.ID] = r
	}
	return reply
}

// ofEvent returns the router of an event's conversation, which it starts if need be.
func (t *threads) ofEvent(event agents.Event) (*Router, error) {
	if r := t.known(event); r != nil {
		return r, nil
	}
	t.starting.Lock()
	defer t.starting.Unlock()
	if r := t.known(event); r != nil {
		return r, nil
	}
	launch := t.launch
	dir := launch.Dir
	if filepath.IsAbs(event.Dir) {
		dir = event.Dir
	}
	config, project := launch.Config, git.Find(dir)
	// What the person says and answers in one conversation is nothing to another.
	config.requests, config.replies = nil, nil
	s, err := launch.sibling(config, project)
	if err != nil {
		return nil, Unguardable(project.Root, err)
	}
	s.welcome(launch.Agent, dir)
	r := newRouter(s)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.routers, t.byID[event.Conversation] = append(t.routers, r), r
	return r, nil
}

// known returns nil for a conversation that needs a router of its own.
func (t *threads) known(event agents.Event) *Router {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch r := t.byID[event.Conversation]; {
	case r != nil:
		return r
	case event.Conversation == "" || event.Subagent.ID != "":
		return t.latest
	case len(t.byID) == 0:
		t.byID[event.Conversation] = t.routers[0]
		return t.routers[0]
	}
	return nil
}

// ofAction returns the router of the conversation that a kernel action works for.
func (t *threads) ofAction(action interceptors.Action) *Router {
	r, certain := t.traced(action)
	if certain || action.Stage != interceptors.Exec || action.Env == nil || len(action.Argv) == 0 {
		return r
	}
	id := t.named(action.Env())
	t.mu.Lock()
	defer t.mu.Unlock()
	if named := t.byID[id]; named != nil {
		t.commands[&action.Argv[0]], r = named, named
	}
	return r
}

// traced follows an action to its command or its edit.
func (t *threads) traced(action interceptors.Action) (_ *Router, certain bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for p := action.Caller; p != nil && len(p.Argv) > 0; p = p.Parent {
		if r := t.commands[&p.Argv[0]]; r != nil {
			return r, true
		}
	}
	for _, e := range slices.Backward(t.edits) {
		// An edit also makes the folders on its way.
		if files.Contains(action.Path, e.path) {
			return e.by, true
		}
	}
	return t.latest, false
}
