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
	// It is "" for a server that announces each line instead.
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
	// lines holds what has been announced and has yet to start. news is closed, and replaced, as it grows.
	lines []announced
	news  chan struct{}
	// unannounced is set while lines match no announcement, so that a release which words them otherwise costs one wait.
	unannounced bool
	// recent holds the routers too, and ends with the last to be prompted or to call a tool.
	recent []*Router
}

type edit struct {
	path string
	by   *Router
}

// newThreads returns nil for an agent that has one conversation at a time, or whose hooks do not tell of them.
func newThreads(launch *Router) *threads {
	s := launch.first
	if s.Agent == nil || len(s.Argv) == 0 {
		return nil
	}
	variable := s.Agent.ConversationVariable(s.Argv[1:])
	if named := variable != "" && s.has.Hooks; !named && !s.Agent.AnnouncesTools(agents.Invocation{Args: s.Argv[1:], Env: s.Env, Dir: s.Dir}) {
		return nil
	}
	return &threads{
		launch: s, variable: variable, routers: []*Router{launch}, spare: []*Router{launch}, recent: []*Router{launch},
		byID: map[string]*Router{}, commands: map[*string]*Router{}, news: make(chan struct{}),
	}
}

// latest gets what shows neither its conversation nor its project. The caller holds mu.
func (t *threads) latest() *Router { return t.recent[len(t.recent)-1] }

// acts makes a router the latest. The caller holds mu.
func (t *threads) acts(r *Router) {
	t.recent = append(slices.DeleteFunc(t.recent, func(other *Router) bool { return other == r }), r)
}

// routers returns that of each conversation, the launch's first.
func (r *Router) routers() []*Router {
	if r.threads == nil {
		return []*Router{r}
	}
	return r.threads.all()
}

func (t *threads) all() []*Router {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.routers
}

// answer serves a call on the socket. A member's id leaves with its router's number in front, and so comes back.
func (t *threads) answer(ctx context.Context, request wire.Request) wire.Reply {
	if request.Hook != nil && request.Member == "" && request.Hook.Agent == t.launch.Agent.Dialect {
		agent := t.launch.Agent
		call := ReadCall("", agent, request.Hook.Payload)
		return wire.Reply{Output: agent.Encode(call.Event, t.hook(ctx, call))}
	}
	if request.Announcement != nil {
		t.announce(ctx, *request.Announcement)
		return wire.Reply{}
	}
	r, err := t.ofRequest(ctx, request)
	if err != nil {
		return wire.Reply{Refuse: true, Message: err.Error()}
	}
	_, request.Member, _ = strings.Cut(request.Member, ":")
	reply := r.answer(ctx, request)
	if reply.Member != "" {
		reply.Member = strconv.Itoa(slices.Index(t.all(), r)) + ":" + reply.Member
	}
	return reply
}

// ofRequest returns the router of a shell, or of an agent that was started inside.
func (t *threads) ofRequest(ctx context.Context, request wire.Request) (*Router, error) {
	number, _, _ := strings.Cut(request.Member, ":")
	if n, err := strconv.Atoi(number); err == nil && n >= 0 && n < len(t.all()) {
		return t.all()[n], nil
	}
	var call wire.Shell
	if request.Shell != nil {
		call = *request.Shell
	} else if join := request.Join; join != nil {
		call = wire.Shell{Dir: join.Dir, Env: join.Env, ShellChain: environ.Get(join.Env, wire.ShellChainVariable)}
	}
	t.mu.RLock()
	named, latest := t.byID[environ.Get(call.Env, t.variable)], t.latest()
	t.mu.RUnlock()
	if r := cmp.Or(named, t.ofChain(call.ShellChain)); r != nil {
		return r, nil
	}
	if line := t.launch.relayedLine(call.Argv); line != "" {
		return t.ofLine(ctx, line), nil
	}
	if request.Shell == nil {
		return latest, nil
	}
	// The server's own shells, such as those that run its hooks, go by their project, as in [threads.judge].
	return t.reach(latest.tourFrom(files.Resolve(call.Dir)).stops[0].Project)
}

// ofChain returns the router that has passed one of these shells, or nil.
func (t *threads) ofChain(chain string) *Router {
	for _, r := range t.all() {
		if slices.ContainsFunc(r.sessions(), func(s *Session) bool { return len(s.linesOf(strings.Fields(chain))) > 0 }) {
			return r
		}
	}
	return nil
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
	if event.Kind == agents.Prompt || event.Kind == agents.Stop || event.Kind == agents.Interrupt {
		t.edits = slices.DeleteFunc(t.edits, func(e edit) bool { return e.by == r })
		t.lines = slices.DeleteFunc(t.lines, func(a announced) bool { return a.by == r })
	}
	t.edits = append(t.edits, edits...)
	if event.Kind == agents.Prompt || event.Kind == agents.BeforeTool && !reply.Deny {
		t.acts(r)
		for _, action := range event.Actions {
			t.expect(r, action.Line)
		}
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
	if event.Conversation == "" && len(event.Paths) > 0 {
		r, _ := t.traced(interceptors.Action{Path: files.Resolve(event.Paths[0])})
		return r
	}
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
	if line := t.launch.relayedLine(action.Argv); line != "" {
		return kernel.Answer{}, func(ctx context.Context) kernel.Answer {
			r := t.ofLine(ctx, line)
			t.mu.Lock()
			t.commands[&action.Argv[0]] = r
			t.mu.Unlock()
			answer, later := r.judge(action)
			if later != nil {
				return later(ctx)
			}
			return answer
		}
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
	if certain || action.Stage != interceptors.Exec || t.variable == "" || action.Env == nil || len(action.Argv) == 0 {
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
