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
	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/kernel"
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
	// routers begins with the launch's own.
	routers []*Router
	// spare holds the routers of projects that the server has worked in by itself. The first conversation in each takes it.
	spare []*Router
	byID  map[string]*Router
	// commands holds the first program of each command, by the address of its arguments: an exec and its Process share those.
	commands map[*string]*Router
	// edits holds the files of the edits that hooks have passed, since the server writes those itself.
	edits []edit
	// recent holds the routers too, and ends with the last to be prompted or to call a tool.
	recent []*Router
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
		launch: s, variable: variable, routers: []*Router{launch}, spare: []*Router{launch}, recent: []*Router{launch},
		byID: map[string]*Router{}, commands: map[*string]*Router{},
	}
}

// latest gets what shows neither its conversation nor its project. The caller holds mu.
func (t *threads) latest() *Router { return t.recent[len(t.recent)-1] }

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
	routers, r := t.routers, cmp.Or(t.byID[environ.Get(env, t.variable)], t.latest())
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
		t.recent = append(slices.DeleteFunc(t.recent, func(other *Router) bool { return other == r }), r)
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
	dir := t.launch.Dir
	if filepath.IsAbs(event.Dir) {
		dir = event.Dir
	}
	project := git.Find(dir)
	r := t.spareIn(project)
	if r == nil {
		var err error
		if r, err = t.start(project); err != nil {
			return nil, err
		}
	}
	if r.first != t.launch {
		t.welcome(r.first, dir)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.spare, t.byID[event.Conversation] = slices.DeleteFunc(t.spare, func(other *Router) bool { return other == r }), r
	return r, nil
}

// welcome briefs a conversation, unless the server does: it gives each one the briefing that it was launched with.
func (t *threads) welcome(s *Session, dir string) {
	byHook := t.launch.has.BriefByHook || s.Project.ID() != t.launch.Project.ID()
	if !byHook {
		dir = t.launch.Dir
	}
	s.welcome(t.launch.Agent, dir)
	s.members.get("").briefByHook.Store(byHook)
}

// spareIn goes by the root, since a conversation in another worktree has its files there.
func (t *threads) spareIn(project git.Project) *Router {
	t.mu.RLock()
	defer t.mu.RUnlock()
	for _, r := range t.spare {
		if r.first.Project.Root == project.Root {
			return r
		}
	}
	return nil
}

// start adds a spare router. The caller holds starting.
func (t *threads) start(project git.Project) (*Router, error) {
	config := t.launch.Config
	// What the person says and answers in one conversation is nothing to another.
	config.requests, config.replies = nil, nil
	s, err := t.launch.sibling(config, project)
	if err != nil {
		return nil, Unguardable(project.Root, err)
	}
	r := newRouter(s)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.routers, t.spare, t.recent = append(t.routers, r), append(t.spare, r), slices.Insert(t.recent, 0, r)
	return r, nil
}

// known returns nil for a conversation that has no router yet.
func (t *threads) known(event agents.Event) *Router {
	t.mu.RLock()
	defer t.mu.RUnlock()
	r := t.byID[event.Conversation]
	if r == nil && (event.Conversation == "" || event.Subagent.ID != "") {
		return t.latest()
	}
	return r
}

// judge answers the kernel interceptor. What shows no conversation, such as the git that the server runs as it opens one,
// goes by its project: it must not bring a conversation into a project that this has nothing to do with.
func (t *threads) judge(action interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	r, certain := t.ofAction(action)
	if certain {
		return r.judge(action)
	}
	project := r.kernelTour(action).stops[0].Project
	if r = t.latestIn(project); r != nil {
		return r.judge(action)
	}
	return kernel.Answer{}, func(ctx context.Context) kernel.Answer {
		r, err := t.reach(project)
		if err != nil {
			return kernel.Answer{Refuse: true, Message: err.Error()}
		}
		return r.judgeFrom(ctx, r.kernelTour(action), 0, action, kernel.Answer{})
	}
}

// latestIn returns the last to act of the routers that have a session in a project, or nil.
func (t *threads) latestIn(project git.Project) *Router {
	t.mu.RLock()
	defer t.mu.RUnlock()
	id := project.ID()
	for _, r := range slices.Backward(t.recent) {
		if slices.ContainsFunc(r.sessions(), func(s *Session) bool { return s.Project.ID() == id }) {
			return r
		}
	}
	return nil
}

// reach is latestIn, but starts a spare router where there is none.
func (t *threads) reach(project git.Project) (*Router, error) {
	t.starting.Lock()
	defer t.starting.Unlock()
	if r := t.latestIn(project); r != nil {
		return r, nil
	}
	return t.start(project)
}

// ofAction returns the router of the conversation that a kernel action works for, or else the latest.
func (t *threads) ofAction(action interceptors.Action) (_ *Router, certain bool) {
	r, certain := t.traced(action)
	if certain || action.Stage != interceptors.Exec || action.Env == nil || len(action.Argv) == 0 {
		return r, certain
	}
	id := environ.Get(action.Env(), t.variable)
	t.mu.Lock()
	defer t.mu.Unlock()
	named := t.byID[id]
	if named == nil {
		return r, false
	}
	t.commands[&action.Argv[0]] = named
	return named, true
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
	return t.latest(), false
}
