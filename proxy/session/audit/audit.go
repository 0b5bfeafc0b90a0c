// Package audit is the interceptor that stops nothing. When a task ends, it
// judges what was left changed, and reports what went against the rules with
// nobody's leave.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/lazy"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy/session/approval"
	"guard/recorder"
)

// Config is what an [Audit] needs of its session. The functions may wait for
// git, and are never called with the audit's lock held.
type Config struct {
	// Root is the project's root, from which findings name their files.
	Root string
	// Kernel is set where the kernel interceptor is live.
	Kernel bool
	Judge  func(interceptors.Action) interceptors.Verdict
	// Dirty reports whether a file differs from its last commit.
	Dirty func(path string) bool
	// Lifted reports whether a person has set a rule aside.
	Lifted func(rule string) bool
	// HeldByOther reports whether another session has claimed a file.
	HeldByOther func(path string) bool
	// HookFired reports whether the agent's hooks tell when its commands run.
	HookFired func() bool
}

// Audit is one session's audit. It is safe for concurrent use.
type Audit struct {
	config Config

	mu   sync.Mutex
	task taskFacts
	// unseenWork is set once some work may have passed the kernel interceptor by.
	unseenWork bool
	findings   []string
}

// taskFacts is what excuses a change, until the task's end.
type taskFacts struct {
	// byTool holds the files that git or a grant wrote.
	byTool map[string]bool
	// removed holds the files and folders whose going was judged beforehand,
	// when a move could still be told from a delete.
	removed map[string]bool
	// approved holds what the user agreed to, or the agent was warned of.
	approved []interceptors.Match
	// told holds the faults that the agent has heard of, which are on record.
	told map[fault]bool
	// ranGit is set once a line has let git rewrite the tree, unseen.
	ranGit bool
}

type fault struct{ rule, path, detail string }

func newTaskFacts() taskFacts {
	return taskFacts{byTool: map[string]bool{}, removed: map[string]bool{}, told: map[fault]bool{}}
}

// New returns an audit that has seen nothing yet.
func New(config Config) *Audit { return &Audit{config: config, task: newTaskFacts()} }

// WrittenByTool takes a file that git or a tool with a grant writes.
func (a *Audit) WrittenByTool(path string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.task.byTool[path] = true
}

// Judged takes writes that passed the rules before they happened.
func (a *Audit) Judged(writes []interceptors.Write) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range writes {
		if w.Op == interceptors.Delete {
			a.task.removed[w.Path] = true
		}
	}
}

// Approved takes what the user agreed to, or the agent was warned of.
func (a *Audit) Approved(matches []interceptors.Match) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.task.approved = append(a.task.approved, matches...)
}

// UnseenWork notes that the kernel interceptor may miss some writes from now on.
func (a *Audit) UnseenWork() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.unseenWork = true
}

var rewritesTree = lazy.Regexp(`\bgit\b[^;&|\n]*\b(switch|checkout|restore|merge|rebase|pull|cherry-pick|revert|bisect|stash|reset)\b`)

// RanLine takes a command line whose writes no kernel interceptor will show.
func (a *Audit) RanLine(line string) {
	if line != "" && rewritesTree().MatchString(line) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.task.ranGit = true
	}
}

// ExplainedByGit reports whether an allowed git command or a grant accounts for
// a file's change. Without the kernel interceptor git's writes go unseen, and a
// file that is as committed counts as git's once git has rewritten the tree.
func (a *Audit) ExplainedByGit(path string) bool {
	a.mu.Lock()
	byTool, ranGit := a.task.byTool[path], a.task.ranGit
	a.mu.Unlock()
	return byTool || ranGit && !a.config.Dirty(path)
}

func (a *Audit) removalJudged(path string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for path != "/" && !a.task.removed[path] {
		path = filepath.Dir(path)
	}
	return a.task.removed[path]
}

// unapproved drops the matches that were settled before the write.
func (a *Audit) unapproved(path string, matches []interceptors.Match) []interceptors.Match {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(matches, func(match interceptors.Match) bool {
		return slices.ContainsFunc(a.task.approved, func(m interceptors.Match) bool {
			return approval.CoversPath(m.Targets, path) &&
				(m.Rule == match.Rule || m.Decision != policy.Warn && match.Decision == policy.Ask)
		})
	})
}

// Untold returns, once, the matches that the agent has yet to hear of.
func (a *Audit) Untold(path string, matches []interceptors.Match) []interceptors.Match {
	matches = a.unapproved(path, matches)
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(matches, func(match interceptors.Match) bool {
		f := fault{match.Rule, path, match.Detail}
		known := a.task.told[f]
		a.task.told[f] = true
		return known
	})
}

// Finding is a change against the rules that is not on record yet.
type Finding struct {
	Action  interceptors.Action
	Matches []interceptors.Match
}

// EndTask judges what a task left changed, and forgets what excused its changes.
func (a *Audit) EndTask(changes []recorder.Change) []Finding {
	var findings []Finding
	for _, change := range changes {
		if !a.MayBeAgents(change) || change.Op == interceptors.Delete && a.removalJudged(change.Path) {
			continue
		}
		if finding := a.judge(change); len(finding.Matches) > 0 {
			findings = append(findings, finding)
		}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.task = newTaskFacts()
	return findings
}

// MayBeAgents reports whether the agent could have made a change. People and
// other sessions work in the same tree.
func (a *Audit) MayBeAgents(change recorder.Change) bool {
	switch {
	case change.Attributed:
		return true
	case a.config.HeldByOther(change.Path):
		return false
	case a.config.Kernel:
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.unseenWork
	}
	return change.DuringCommand || !a.config.HookFired()
}

func (a *Audit) judge(change recorder.Change) Finding {
	action := interceptors.Action{Stage: interceptors.Past, Op: change.Op, Interceptor: interceptors.Audit, Path: change.Path}
	before, after := change.Text()
	action.Before, action.Content = cmp.Or(before, new("")), after
	matches := slices.DeleteFunc(a.unapproved(change.Path, a.config.Judge(action).Matches), func(m interceptors.Match) bool {
		return !m.Decision.Stops() || a.config.Lifted(m.Rule)
	})
	if len(matches) == 0 || !change.Ignored && a.ExplainedByGit(change.Path) || a.cameWithWorktree(change) {
		return Finding{}
	}
	name, verb := files.NameFrom(a.config.Root, change.Path), string(change.Op)+"d"
	if change.Op == interceptors.Modify {
		verb = "changed"
	}
	a.Found(name+" was "+verb, matches[0])
	return Finding{Action: action, Matches: a.Untold(change.Path, matches)}
}

// cameWithWorktree reports whether a new file is just what git checked out in a worktree below the root.
func (a *Audit) cameWithWorktree(change recorder.Change) bool {
	project := git.Find(filepath.Dir(change.Path))
	if change.Op != interceptors.Create || project.Root == a.config.Root || project.GitDir == project.CommonDir {
		return false
	}
	status, err := project.Command(context.Background(), "status", "--porcelain", "--ignored", "--untracked-files=all",
		"--", ":(literal)"+change.Path).Text()
	return err == nil && status == ""
}

// Found adds a line to the report.
func (a *Audit) Found(what string, match interceptors.Match) {
	line := wording.Printable(fmt.Sprintf("%s (%s: %s)", what, match.Rule, match.Why))
	a.mu.Lock()
	defer a.mu.Unlock()
	a.findings = lists.AppendNew(a.findings, line)
}

// Report words the session's findings for the user, and is "" where there are none.
func (a *Audit) Report() string {
	const mostShown = 10
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.findings) == 0 {
		return ""
	}
	return "during this session, with nothing to stop it:\n  " + strings.Join(wording.First(a.findings, mostShown), "\n  ")
}
