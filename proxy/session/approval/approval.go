// Package approval remembers what a person has answered in a session, so that
// one deed costs one question.
//
// A deed is one thing that the agent means to do, such as a command. guard may
// see it many times: as a hook's call, as an exec, and as each of its writes.
package approval

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/proxy/session/process"
)

const (
	// keptApprovals bounds the list; the oldest go first.
	keptApprovals = 128
	// writeWindow ends a yes to one system call once its process has let the
	// file be. The process may be the agent itself, which lives on.
	writeWindow = 5 * time.Second
)

// Scope says how the later sightings of a deed will be known.
type Scope struct {
	// Call is the tool call that it belongs to, for a hook, or the line of a plan.
	Call string
	// Shells are the tokens of the shells that it runs in, its own last, for the shell interceptor.
	Shells []string
	// Conversation is the agent's id for the one that it belongs to, where a hook tells.
	Conversation string
	// Command is the outermost program of the agent's command that acts, for the kernel interceptor.
	Command *interceptors.Process
}

// approval lets the rest of one deed pass at every interceptor: the exec after
// the hook, and the writes after the exec. A warning that has been given is
// kept the same way, so that it is given once.
type approval struct {
	matches []interceptors.Match

	// call is set until that tool call returns.
	call string
	// line is set until a process or shell that runs it has started.
	line  string
	shell string
	tree  *process.Tree
	// writer and used are set for a yes to a system call.
	writer *interceptors.Process
	used   time.Time
}

// Config is what [Approvals] needs of its session.
type Config struct {
	Now func() time.Time
	// Allowed lists the rules that guard allow has lifted from another terminal.
	Allowed func() []string
	// Related reports whether a yes under one rule also answers another.
	Related func(a, b string) bool
	Policy  *policy.Policy
	// Root is the project's, and Remembered lists what a p has allowed in it.
	Root       string
	Remembered func() []policy.Remembered
	// Requested reports whether the person's prompts asked for what a match is about.
	Requested func(Scope, interceptors.Verdict, interceptors.Match) bool
	// HasCopy reports whether guard will have a copy of all that an action destroys.
	HasCopy func(interceptors.Verdict) bool
}

// Approvals holds a session's answers. It is safe for concurrent use.
type Approvals struct {
	config  Config
	refusal refusal
	// asking is held for the length of a question, so that what waits behind
	// it can be settled by its answer.
	asking   sync.Mutex
	standing *standing

	mu   sync.Mutex
	list []*approval
	// unbound is set while an approval still waits for its process, so that
	// the kernel's calls skip the lock when none does.
	unbound atomic.Bool
}

// New returns the approvals of a session in which nothing has been asked yet.
func New(config Config) *Approvals { return &Approvals{config: config, standing: newStanding()} }

func (as *Approvals) add(in Scope, action interceptors.Action, matches []interceptors.Match) {
	a := &approval{matches: matches, call: in.Call}
	switch {
	case action.Interceptor == interceptors.Hook, in.Call != "":
		a.line = action.Line
	case action.Interceptor == interceptors.Shell:
		a.shell = in.Shells[len(in.Shells)-1]
	case action.Op == interceptors.Run:
		a.tree = process.NewTree(action)
	default:
		a.writer, a.used = action.Caller, as.config.Now()
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	as.list = append(as.list[max(0, len(as.list)-keptApprovals+1):], a)
	as.unbound.Store(slices.ContainsFunc(as.list, (*approval).awaitsProcess))
}

func (a *approval) awaitsProcess() bool { return a.line != "" || a.tree != nil && !a.tree.Started() }

func (as *Approvals) update(change func(*approval)) {
	as.mu.Lock()
	defer as.mu.Unlock()
	for _, a := range as.list {
		change(a)
	}
	as.unbound.Store(slices.ContainsFunc(as.list, (*approval).awaitsProcess))
}

// BindProcess ties approvals to processes as the kernel interceptor shows them.
func (as *Approvals) BindProcess(action interceptors.Action) {
	if !as.unbound.Load() {
		return
	}
	as.update(func(a *approval) {
		if a.line != "" && process.RunsLine(action.Argv, a.line) {
			a.line, a.tree = "", process.NewTree(action)
		} else if a.tree != nil && !a.tree.Started() {
			a.tree.Holds(action)
		}
	})
}

// BindShell ties the approval of a hook's line to the shell that runs it.
func (as *Approvals) BindShell(token, line string) {
	as.update(func(a *approval) {
		if a.line == line {
			a.line, a.shell = "", token
		}
	})
}

// EndCall ends what holds only during a tool call. A tool may return before
// its command has started, so a line waits until the task's end.
func (as *Approvals) EndCall(call string) {
	as.update(func(a *approval) {
		if a.call == call {
			a.call = ""
		}
	})
}

// EndTask ends every approval but those of commands that have started.
func (as *Approvals) EndTask() {
	as.standing.mu.Lock()
	clear(as.standing.commands)
	as.standing.mu.Unlock()
	as.update(func(a *approval) {
		a.call, a.line = "", ""
		if a.awaitsProcess() {
			a.tree = nil
		}
	})
}

// answered reports whether an earlier answer settles this match.
func (as *Approvals) answered(in Scope, action interceptors.Action, match interceptors.Match) bool {
	agrees := func(agreed interceptors.Match) bool {
		return includes(agreed, match, as.config.Related) && (len(match.Targets) > 0 || !aimsElsewhere(agreed, action))
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	now := as.config.Now()
	for _, a := range slices.Backward(as.list) {
		if a.reaches(in, action, now) && slices.ContainsFunc(a.matches, agrees) {
			a.used = now
			return true
		}
	}
	return false
}

// reaches reports whether the action is part of the deed that was approved.
func (a *approval) reaches(in Scope, action interceptors.Action, now time.Time) bool {
	switch {
	case a.shell != "" && slices.Contains(in.Shells, a.shell), a.tree != nil && a.tree.Holds(action):
		return true
	case a.writer != nil:
		return a.writer == action.Caller && now.Sub(a.used) < writeWindow
	case action.Interceptor == interceptors.Hook:
		// Codex reports a patch in a shell heredoc twice: as a line, then as an edit.
		return a.call != "" && action.Op != interceptors.Run && (a.call == in.Call || a.line != "")
	}
	// An edit tool writes from the agent itself, and an agent may feed a line
	// to a shell that is already running. Only time ties these to the call.
	return a.call != "" && a.tree == nil && a.shell == ""
}
