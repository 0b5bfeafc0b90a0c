package session

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/policy"
)

const (
	// keptApprovals bounds the list; the oldest go first.
	keptApprovals = 128
	// writeWindow ends a yes to one system call once its process has let the
	// file be. The process may be the agent itself, which lives on.
	writeWindow = 5 * time.Second
)

// scope says how the later sightings of a deed will be known.
type scope struct {
	// call is the tool call that it belongs to, for a hook.
	call string
	// tokens are what the shell interceptor's callers have handed down, the
	// newest last.
	tokens []string
}

// approval lets the rest of one deed pass at every interceptor: the exec after
// the hook, and the writes after the exec. A warning that has been given is
// kept the same way, so that it is given once.
type approval struct {
	matches []interceptors.Match

	// call is set until that tool call returns.
	call string
	// line is set until a process or shell that carries it has started.
	line  string
	token string
	tree  *subtree
	// writer and used are set for a yes to a system call.
	writer *interceptors.Process
	used   time.Time
}

type approvals struct {
	mu   sync.Mutex
	list []*approval
	// unbound counts approvals that still wait for their process, so that the
	// kernel's calls skip the lock when there is none.
	unbound atomic.Int32
}

func (as *approvals) add(in scope, action interceptors.Action, matches []interceptors.Match) {
	a := &approval{matches: matches, call: in.call}
	switch {
	case action.Interceptor == interceptors.Hook:
		a.line = action.Line
	case action.Interceptor == interceptors.Shell:
		a.token = in.tokens[len(in.tokens)-1]
	case action.Op == interceptors.Run:
		a.tree = newSubtree(action)
	default:
		a.writer, a.used = action.Caller, time.Now()
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	as.push(a)
}

func (as *approvals) push(a *approval) {
	as.list = append(as.list[max(0, len(as.list)-keptApprovals+1):], a)
	as.count()
}

func (as *approvals) count() {
	var n int32
	for _, a := range as.list {
		if a.line != "" || a.tree != nil && a.tree.root == nil {
			n++
		}
	}
	as.unbound.Store(n)
}

// observe binds approvals to processes as the kernel interceptor shows them.
func (as *approvals) observe(action interceptors.Action) {
	if as.unbound.Load() == 0 {
		return
	}
	as.mu.Lock()
	defer as.mu.Unlock()
	for _, a := range as.list {
		if a.line != "" && carries(action.Argv, a.line) {
			a.line, a.tree = "", newSubtree(action)
		} else if a.tree != nil && a.tree.root == nil {
			a.tree.holds(action.Caller)
		}
	}
	as.count()
}

// handTo binds the approval of a hook's line to the shell that runs it.
func (as *approvals) handTo(token, line string) {
	as.mu.Lock()
	defer as.mu.Unlock()
	for _, a := range as.list {
		if a.line == line {
			a.line, a.token = "", token
		}
	}
	as.count()
}

// endCall ends what holds only during a tool call; "" ends every call.
func (as *approvals) endCall(call string) {
	as.mu.Lock()
	defer as.mu.Unlock()
	for _, a := range as.list {
		if a.call != "" && (call == "" || a.call == call) {
			a.call = ""
		}
		// A tool may return before its command has started, so a line waits
		// until the task's end.
		if call == "" {
			a.line = ""
			if a.tree != nil && a.tree.root == nil {
				a.tree = nil
			}
		}
	}
	as.count()
}

// cover reports whether an earlier answer settles this match.
func (as *approvals) cover(in scope, action interceptors.Action, match interceptors.Match, related func(a, b string) bool) bool {
	as.mu.Lock()
	defer as.mu.Unlock()
	for _, a := range slices.Backward(as.list) {
		if !a.reaches(in, action) || !slices.ContainsFunc(a.matches, func(m interceptors.Match) bool {
			return includes(m, match, related) && (len(match.Targets) > 0 || !strays(m, action))
		}) {
			continue
		}
		a.used = time.Now()
		return true
	}
	return false
}

// reaches reports whether the action is part of the deed that was approved.
func (a *approval) reaches(in scope, action interceptors.Action) bool {
	switch {
	case a.token != "" && slices.Contains(in.tokens, a.token):
		return true
	case a.tree != nil && a.tree.holds(action.Caller):
		return true
	case a.tree != nil && a.tree.is(action):
		return true
	case a.writer != nil:
		return a.writer == action.Caller && time.Since(a.used) < writeWindow
	case action.Interceptor == interceptors.Hook:
		// Codex reports a patch in a shell heredoc twice: as a line, then as an edit.
		return a.call != "" && action.Op != interceptors.Run && (a.call == in.call || a.line != "")
	}
	// An edit tool writes from the agent itself, and an agent may feed a line
	// to a shell that is already running. Only time ties these to the call.
	return a.call != "" && a.tree == nil && a.token == ""
}

// includes reports whether agreeing to one match means agreeing to another.
func includes(agreed, match interceptors.Match, related func(a, b string) bool) bool {
	same := agreed.Rule == match.Rule
	if !same && (agreed.Decision == policy.Warn || match.Decision != policy.Ask) {
		return false
	}
	if len(agreed.Targets) == 0 || len(match.Targets) == 0 {
		return same || len(match.Targets) == 0 && len(match.Loses) == 0 && related(agreed.Rule, match.Rule)
	}
	return !slices.ContainsFunc(match.Targets, func(target string) bool { return !covered(agreed.Targets, target) })
}

func covered(agreed []string, target string) bool {
	return slices.ContainsFunc(agreed, func(path string) bool {
		_, below := files.Within(path, target)
		return below || temporaryFor(path, target)
	})
}

// temporaryFor reports whether other looks like a file that an editor makes
// beside path on the way to replacing it: ci.yml.tmp.81, .ci.yml.swp, sedA1b2C3.
func temporaryFor(path, other string) bool {
	if filepath.Dir(path) != filepath.Dir(other) {
		return false
	}
	name := filepath.Base(other)
	before, after, named := strings.Cut(name, filepath.Base(path))
	if named && strings.Trim(before, ".#") == "" {
		return strings.ContainsAny(after, "0123456789~#") || strings.Contains(after, "tmp") ||
			strings.HasPrefix(after, ".sw") || after == ".bak"
	}
	const sedTemp, vimProbe = len("sedXXXXXX"), "4913"
	return strings.HasPrefix(name, "sed") && len(name) == sedTemp && filepath.Ext(name) == "" ||
		name == vimProbe || strings.HasPrefix(name, ".tmp") || strings.HasSuffix(name, ".tmp")
}
