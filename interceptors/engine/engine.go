// Package engine judges an action by a policy. [Engine.Judge] and [Engine.Quick]
// read the disk, git and the session's [Ledger], and change none of them. Whoever
// then lets the action go ahead hands its verdict to [Engine.Allowed].
package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/interceptors/environ"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
)

// Config is what an engine judges by.
type Config struct {
	Policy  *policy.Policy
	Project git.Project
	// Env is the environment that guard started with. Nil stands for this
	// process's own.
	Env []string
	// Agents describes the agents whose own files and habits need no question.
	Agents []interceptors.AgentFacts
	// KernelLive says that the kernel interceptor will see each real exec and
	// write, so a line whose targets cannot be known may go ahead.
	KernelLive bool
	// InSession says that an agent is at work from now on, so that a folder
	// which appears outside the project is taken to be its own.
	InSession bool
	// Memory is the folder that remembers, between sessions, what builds and
	// conversations wrote. With "" nothing is remembered.
	Memory string
	// Session is the session's id, and AgentPID the process that all of its others descend
	// from. Either tells its processes from other people's; both may be left out.
	Session  string
	AgentPID int
	// Role confines writes in the project to that role's paths. An action may
	// narrow it further.
	Role string
}

// Engine turns actions into verdicts. It is safe for concurrent use.
type Engine struct {
	config  Config
	started time.Time
	// home is free of symbolic links, like every path that is compared with it.
	home string
	// cacheHome is $XDG_CACHE_HOME, or "".
	cacheHome string
	rules     ruleSet
	ledger    *Ledger
	// placeholders holds those of all the agents.
	placeholders []string
	// fixed holds the areas that are not worktrees, which come and go.
	fixed []area

	// These are built when first needed after each Refresh.
	areas  atomic.Pointer[[]area]
	links  atomic.Pointer[[]link]
	inodes atomic.Pointer[inodeIndex]
	// layoutExpired is when areas and links were last dropped, counted from started.
	layoutExpired atomic.Int64

	// states holds a *git.State for each git.Project.
	states sync.Map
}

// New returns an engine. It starts no git and reads no tree.
func New(config Config) *Engine {
	if config.Env == nil {
		config.Env = os.Environ()
	}
	e := &Engine{config: config, started: time.Now(), ledger: newLedger(config)}
	if home := e.getenv("HOME"); filepath.IsAbs(home) {
		e.home = resolve("/", filepath.Clean(home), true)
	}
	if dir := e.getenv("XDG_CACHE_HOME"); filepath.IsAbs(dir) && !files.Contains(filepath.Clean(dir), e.home) {
		e.cacheHome = resolve("/", filepath.Clean(dir), true)
	}
	for _, agent := range config.Agents {
		e.placeholders = append(e.placeholders, agent.Placeholders...)
	}
	e.fixed = e.fixedAreas()
	e.rules = e.compileRules()
	return e
}

// Judge returns the verdict on an action. It may have to wait for git.
func (e *Engine) Judge(a interceptors.Action) interceptors.Verdict {
	j := judgement{Engine: e, action: a}
	_ = j.judge() // Only a quick judgement fails.
	return j.verdict()
}

// Ledger returns what the allowed actions have left behind.
func (e *Engine) Ledger() *Ledger { return e.ledger }

// Allowed enters in the ledger an action that is about to go ahead. It never waits for git.
func (e *Engine) Allowed(a interceptors.Action, v interceptors.Verdict) {
	if a.Op == interceptors.Run && a.Stage == interceptors.Proposal && !e.config.KernelLive {
		e.ledger.authors.Runs(slices.Contains(v.Traces, interceptors.Trace{Kind: interceptors.RanBuild}))
	}
	e.ledger.expect(a, v)
	e.ledger.keep(v.Traces)
	if a.Stage == interceptors.Exec || a.Stage == interceptors.Proposal && e.config.KernelLive {
		return // Each real write will arrive by itself.
	}
	if written := v.Sources(); len(written) > 0 && !v.Inherited {
		e.ledger.wrote(written)
	}
	switch {
	case a.Op == interceptors.Run:
	case strings.HasSuffix(a.Path, "/.gitignore"):
		e.refreshStates()
	case strings.HasSuffix(a.Path, "/HEAD") || strings.HasSuffix(a.Path, "/gitdir"):
		// A worktree is being added, moved or removed.
		if files.Contains(e.config.Project.CommonDir, a.Path) {
			e.areas.Store(nil)
		}
	}
}

// Refresh tells the engine that a person may have changed the tree. It is
// cheap: call it at each prompt and tool call.
func (e *Engine) Refresh() {
	e.areas.Store(nil)
	e.links.Store(nil)
	e.inodes.Store(nil)
	e.ledger.forget(interceptors.RemovingWorktree)
	e.refreshStates()
}

// expireLayout finds new worktrees and links for an agent without hooks, whose
// session never learns of a prompt or tool call to Refresh at.
func (e *Engine) expireLayout() {
	const every = 2 * time.Second
	if now := int64(time.Since(e.started)); now-e.layoutExpired.Load() > int64(every) {
		e.layoutExpired.Store(now)
		e.areas.Store(nil)
		e.links.Store(nil)
	}
}

func (e *Engine) refreshStates() {
	for _, state := range e.states.Range {
		state.(*git.State).Refresh()
	}
}

// Dirty reports whether the file holds anything that is not committed. It may
// have to wait for git.
func (e *Engine) Dirty(path string) bool {
	j := judgement{Engine: e}
	return j.dirty(j.locate(path))
}

// state returns the cache for a worktree of the project, or a checkout in one.
func (e *Engine) state(p git.Project) *git.State {
	state, ok := e.states.Load(p)
	if !ok {
		state, _ = e.states.LoadOrStore(p, git.NewState(p))
	}
	return state.(*git.State)
}

// getenv returns a variable as it was when guard started.
func (e *Engine) getenv(name string) string { return environ.Get(e.config.Env, name) }
