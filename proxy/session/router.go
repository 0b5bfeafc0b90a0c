package session

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors/git"
	"guard/interceptors/pipeline"
	"guard/interceptors/policy"
	"guard/proxy/agents"
	"guard/proxy/session/live"
	"guard/proxy/session/wire"
	"guard/proxy/terminal"
	"guard/recorder"
)

// Router is all that one supervisor guards. It holds a [Session] for each project
// that the agent works in, and shows each the part of an action that is its own.
// It is safe for concurrent use.
type Router struct {
	// first is the session of the project that the agent started in.
	first    *Session
	projects *projects
	// threads is set on the launch's router where each conversation gets one of its own.
	threads *threads

	// latest is the conversation that last had a prompt. The kernel and shell
	// interceptors cannot tell conversations apart, and take it for theirs.
	latest        atomic.Pointer[conversation]
	conversations sync.Map

	// opening is held while a session starts, and keeps that apart from the end.
	opening sync.Mutex
	open    atomic.Pointer[[]*Session]
	// prompted is set once the launched agent has had a prompt.
	prompted atomic.Bool
}

// NewRouter returns the router of a launch whose first session has started.
func NewRouter(first *Session) *Router {
	r := newRouter(first)
	r.threads = newThreads(r)
	return r
}

func newRouter(first *Session) *Router {
	r := &Router{first: first, projects: newProjects(first)}
	r.open.Store(&[]*Session{first})
	r.latest.Store(newConversation("", r.projects.first))
	return r
}

func (r *Router) sessions() []*Session { return *r.open.Load() }

// Answer serves a call on the supervisor's socket.
func (r *Router) Answer(ctx context.Context, request wire.Request) (reply wire.Reply) {
	// A fault in judging one call must cost that call, and not the agent's life.
	defer func() {
		if fault := recover(); fault != nil {
			message := fmt.Sprintf("guard: refused, because a fault in guard kept this from being judged: %v", fault)
			reply = wire.Reply{Refuse: true, Message: message}
		}
	}()
	if r.threads != nil {
		return r.threads.answer(ctx, request)
	}
	return r.answer(ctx, request)
}

func (r *Router) answer(ctx context.Context, request wire.Request) wire.Reply {
	switch {
	case request.Hook != nil:
		return r.hook(ctx, request.Member, *request.Hook)
	case request.Shell != nil:
		return r.shell(ctx, request.Member, *request.Shell)
	case request.Join != nil:
		return r.first.join(ctx, r.first.members.get(request.Member), *request.Join)
	case request.Announcement != nil:
		r.endRelayed(request.Announcement.Returned)
		return wire.Reply{}
	}
	return wire.Reply{Refuse: true, Message: "this session was started by an older guard, which does not know this call"}
}

// enter returns a project's session, which it starts if need be.
// The error is a refusal: rules that cannot be read must not count as none.
func (r *Router) enter(p *project) (*Session, error) {
	if s := p.session.Load(); s != nil {
		return s, nil
	}
	r.opening.Lock()
	defer r.opening.Unlock()
	if s := p.session.Load(); s != nil {
		return s, nil
	}
	s, err := r.first.sibling(r.first.Config, p.Project)
	if err != nil {
		return nil, Unguardable(p.Root, err)
	}
	r.open.Store(new(append(slices.Clone(r.sessions()), s)))
	p.session.Store(s)
	for _, warning := range s.Warnings() {
		s.warn("in " + p.Root + ": " + warning)
	}
	return s, nil
}

// Unguardable words the refusal of work in a project whose session cannot start.
func Unguardable(root string, cause error) error {
	return fmt.Errorf("guard: refused: the rules of %s cannot be applied: %w\nStop, and tell the user", root, cause)
}

// sibling starts a further session of this one's launch, from a copy of its configuration.
func (s *Session) sibling(config Config, p git.Project) (_ *Session, err error) {
	has := s.has
	config.Project, config.Dir, config.agentGone = p, p.Root, s.finished.Load()
	if config.Policy, err = policy.Load(p); err != nil {
		return nil, err
	}
	// A role is one project's own.
	role := config.Live.Role
	if config.Policy.CheckRole(role) != nil {
		role = ""
	}
	// From afar, an agent loads none of the project's files by itself.
	config.Briefing = Brief(nil, agents.Invocation{Env: config.Env, Dir: p.Root}, p.Root, config.Policy, role)
	has.Briefed, has.BriefByHook = false, false
	if config.Live, err = live.Create(config.Info(recorder.NewID(), config.Live.Agent, role)); err != nil {
		return nil, err
	}
	next, err := Start(config, has)
	if err != nil {
		config.Live.Remove()
		return nil, err
	}
	if s.finished.Load() {
		next.finished.Store(true)
		next.record.Finish(recorder.Exit{})
		next.record.Outlive()
		next.Live.Linger()
	}
	return next, nil
}

// welcome briefs a conversation that begins in dir, in a project that the launch knew nothing of.
func (s *Session) welcome(agent *agents.Agent, dir string) {
	m := s.unlaunched(agent, dir, "")
	s.members.replaceLaunched(m)
	s.receipt.replace(m.briefing.Receipt, s.record.SetReceipt)
	s.record.SetBriefed()
}

// Info returns what a session of this project says of itself while it runs.
func (c Config) Info(id, agent, role string) live.Info {
	return live.Info{
		ID: id, Agent: agent, Project: c.Project.ID(), Root: c.Project.Root, Role: role,
		Start: time.Now(), PID: os.Getpid(), Rules: append(pipeline.RuleIDs(c.Policy), RuleClaimed),
	}
}

// Warnings lists what the user should know of the project's policy and instructions.
func (s *Session) Warnings() []string {
	warnings := slices.Concat(s.Project.Warnings(), s.Policy.Warnings, s.Briefing.Warnings)
	if len(s.Policy.Untrusted) > 0 {
		warnings = append(warnings, "not in force until you run guard trust: "+strings.Join(s.Policy.Untrusted, "; "))
	}
	return warnings
}

// Outcome is what the work in one project came to.
type Outcome struct {
	recorder.Summary
	// ID is its session's, and Root the project's.
	ID, Root string
}

// Finish stores the agent's end in each project, the first one's first.
func (r *Router) Finish(exit terminal.Exit) (outcomes []Outcome) {
	if r.threads != nil {
		r.threads.starting.Lock()
		defer r.threads.starting.Unlock()
	}
	for _, router := range r.routers() {
		router.opening.Lock()
		for _, s := range router.sessions() {
			outcomes = append(outcomes, Outcome{s.Finish(exit), s.Live.ID, s.Project.Root})
		}
		router.opening.Unlock()
	}
	return outcomes
}

// launched returns the sessions of all the launch's conversations.
func (r *Router) launched() (all []*Session) {
	for _, router := range r.routers() {
		all = append(all, router.sessions()...)
	}
	return all
}

// Linger marks that the sessions only guard what the agent has left running.
func (r *Router) Linger() {
	for _, s := range r.launched() {
		s.record.Outlive()
		s.Live.Linger()
	}
}

// Close ends every session. The first one's folder is left to whoever made it.
func (r *Router) Close() {
	for _, s := range r.launched() {
		s.Close()
		if s != r.first {
			s.Live.Remove()
		}
	}
}
