package session

import (
	"context"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/kernel"
	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/proxy/session/wire"
)

// tour is the way of one action through the projects that it touches. Each leaves out
// what is another's, and in doing so puts that other on the tour: no part goes unjudged.
type tour struct {
	projects *projects
	home     *project
	// named is set for a tool call.
	named bool

	mu    sync.Mutex
	stops []*project
	// worked holds the stops that the action runs or writes in, and does not merely mention.
	worked []*project
}

// stop is a tour as one of its projects sees it.
type stop struct {
	*tour
	at *project
}

// all yields the stops from the nth on, with those that are added on the way.
func (t *tour) all(n int) iter.Seq[stop] {
	return func(yield func(stop) bool) {
		for p := t.nth(n); p != nil && yield(stop{t, p}); p = t.nth(n) {
			n++
		}
	}
}

func (t *tour) nth(n int) *project {
	t.mu.Lock()
	defer t.mu.Unlock()
	if n >= len(t.stops) {
		return nil
	}
	return t.stops[n]
}

func (t *tour) add(owners []*project, works bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range owners {
		if !slices.Contains(t.stops, p) {
			t.stops = append(t.stops, p)
		}
		if works && !slices.Contains(t.worked, p) {
			t.worked = append(t.worked, p)
		}
	}
}

func (s stop) isWorkedIn() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.worked, s.at)
}

// foreign is an action's [interceptors.Action.Foreign]. What lies in no project
// is for the project that the command runs in.
func (s stop) foreign(path, dir string) bool {
	owners := s.projects.owners(path, s.home, s.named)
	if len(owners) == 0 && dir != "" {
		owners = s.projects.owners(dir, s.home, s.named)
	}
	s.add(owners, true)
	return len(owners) > 0 && !slices.Contains(owners, s.at)
}

type stopKey struct{}

func (s stop) into(ctx context.Context) context.Context { return context.WithValue(ctx, stopKey{}, s) }

// withinProject confines an action to the part of it that this call's project must judge.
func withinProject(ctx context.Context, action interceptors.Action) interceptors.Action {
	if s, ok := ctx.Value(stopKey{}).(stop); ok {
		action.Foreign = s.foreign
	}
	return action
}

// ownPaths drops the paths that lie in other projects, which then give their own instructions.
func ownPaths(ctx context.Context, paths []string) []string {
	s, ok := ctx.Value(stopKey{}).(stop)
	if !ok {
		return paths
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		owners := s.projects.owners(files.Resolve(path), s.home, s.named)
		s.add(owners, false)
		return len(owners) > 0 && owners[0] != s.at
	})
}

// tourFrom begins a tour at the owners of the first of these paths that has any.
func (r *Router) tourFrom(paths ...string) *tour {
	t := &tour{projects: r.projects, home: r.latest.Load().home}
	for _, path := range paths {
		if t.stops = r.projects.owners(path, t.home, false); len(t.stops) > 0 {
			return t
		}
	}
	t.stops = []*project{t.home}
	return t
}

// Judge answers the kernel interceptor, as [Session.Judge] does.
func (r *Router) Judge(action interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	if r.threads != nil {
		return r.threads.judge(action)
	}
	return r.judge(action)
}

func (r *Router) judge(action interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	t := r.kernelTour(action)
	lead := stop{t, t.stops[0]}
	s := lead.at.session.Load()
	if action.Stage == interceptors.Exec {
		// A line that a hook has passed starts in one project, whichever it goes on to.
		for _, other := range r.sessions() {
			if other != s {
				other.approvals.BindProcess(action)
			}
		}
	}
	if s == nil || r.needsTask(lead.at, action) {
		return kernel.Answer{}, func(ctx context.Context) kernel.Answer { return r.judgeFrom(ctx, t, 0, action, kernel.Answer{}) }
	}
	answer, later := s.Judge(lead.confine(action))
	if later == nil && t.nth(1) == nil {
		return answer, nil
	}
	return kernel.Answer{}, func(ctx context.Context) kernel.Answer {
		if later != nil {
			answer = later(ctx)
		}
		return r.judgeFrom(ctx, t, 1, action, answer)
	}
}

func (r *Router) kernelTour(action interceptors.Action) *tour {
	if action.Stage == interceptors.Exec {
		return r.tourFrom(action.Dir)
	}
	var callerDir string
	if action.Caller != nil {
		callerDir = action.Caller.Dir
	}
	t := r.tourFrom(folderOf(action), callerDir)
	if action.From != "" {
		t.add(r.projects.owners(filepath.Dir(action.From), t.home, false), true)
	}
	return t
}

// confine leaves a system call whole: its tour holds the owners of both its ends already.
func (s stop) confine(action interceptors.Action) interceptors.Action {
	if action.Stage == interceptors.Exec {
		action.Foreign = s.foreign
	}
	return action
}

// needsTask reports whether a write is the first of the open task in a project that no tool call has named.
// An agent that keeps its own files is not at work in the project that it happened to start in.
func (r *Router) needsTask(p *project, action interceptors.Action) bool {
	c := r.latest.Load()
	if action.Stage != interceptors.SystemCall || p.home.Load() || !c.hasYetToVisit(p) {
		return false
	}
	holds := func(path string) bool { return slices.Contains(r.projects.owners(path, c.home, false), p) }
	return holds(folderOf(action)) || action.From != "" && holds(filepath.Dir(action.From))
}

// folderOf returns the folder that a system call changes.
func folderOf(action interceptors.Action) string {
	if action.Recursive {
		return action.Path
	}
	return filepath.Dir(action.Path)
}

func (r *Router) judgeFrom(ctx context.Context, t *tour, n int, action interceptors.Action, whole kernel.Answer) kernel.Answer {
	for next := range t.all(n) {
		if whole.Refuse {
			break
		}
		s, err := r.enter(next.at)
		if err != nil {
			return kernel.Answer{Refuse: true, Message: err.Error()}
		}
		if r.needsTask(next.at, action) {
			r.latest.Load().visit(ctx, next.at)
		}
		answer, later := s.Judge(next.confine(action))
		if later != nil {
			answer = later(ctx)
		}
		whole = kernel.Answer{Refuse: answer.Refuse, Message: wording.Paragraphs(whole.Message, answer.Message)}
	}
	return whole
}

// Unseen notes a process whose calls cannot be read.
func (r *Router) Unseen(pid int, why string) {
	for _, s := range r.launched() {
		s.Unseen(pid, why)
	}
}

// shell answers the shell interceptor. A shell gets a token from each project that has passed it.
func (r *Router) shell(ctx context.Context, memberID string, call wire.Shell) (whole wire.Reply) {
	var tokens []string
	for _, s := range r.sessions() {
		if token, ok := s.shellOfHook(call); ok {
			tokens = append(tokens, token)
		}
	}
	if len(tokens) > 0 {
		return wire.Reply{ShellChain: strings.Join(tokens, " ")}
	}
	t := r.tourFrom(files.Resolve(call.Dir))
	for next := range t.all(0) {
		s, err := r.enter(next.at)
		if err != nil {
			return wire.Reply{Refuse: true, Message: err.Error()}
		}
		reply := s.shell(next.into(ctx), s.members.get(memberID), call)
		tokens = lists.AppendNew(tokens, strings.Fields(reply.ShellChain)...)
		whole = wire.Reply{Refuse: reply.Refuse, Message: wording.Paragraphs(whole.Message, reply.Message), ShellChain: strings.Join(tokens, " ")}
		if whole.Refuse {
			break
		}
	}
	return whole
}
