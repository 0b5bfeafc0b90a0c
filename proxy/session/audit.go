package session

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder"
)

// audit collects what changed against the rules with nothing to stop it.
type audit struct {
	mu sync.Mutex
	// explained holds the files that git or a grant wrote.
	explained map[string]bool
	// removed holds the files and folders whose going was judged beforehand,
	// when a move could still be told from a delete.
	removed map[string]bool
	// approved holds what the user agreed to, or the agent was warned of.
	approved []interceptors.Match
	// told holds the faults that the agent has heard of, which are on record.
	told map[fault]bool
	// blind is set once some work may have passed the kernel interceptor by.
	blind bool
	// ranGit is set once a line has let git rewrite the tree, unseen.
	ranGit   bool
	findings []string
}

type fault struct{ rule, path, detail string }

func (a *audit) explain(path string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.explained == nil {
		a.explained = map[string]bool{}
	}
	a.explained[path] = true
}

func (a *audit) passed(writes []interceptors.Write) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.removed == nil {
		a.removed = map[string]bool{}
	}
	for _, w := range writes {
		if w.Op == interceptors.Delete {
			a.removed[w.Path] = true
		}
	}
}

func (a *audit) passedRemoval(path string) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	for ; path != "/" && !a.removed[path]; path = filepath.Dir(path) {
		continue
	}
	return a.removed[path]
}

func (a *audit) approve(matches []interceptors.Match) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.approved = append(a.approved, matches...)
}

func (a *audit) suspect() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.blind = true
}

var rewritesTree = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bgit\b[^;&|\n]*\b(switch|checkout|restore|merge|rebase|pull|cherry-pick|revert|bisect|stash|reset)\b`)
})

func (a *audit) sawLine(action interceptors.Action) {
	if action.Line != "" && rewritesTree().MatchString(action.Line) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.ranGit = true
	}
}

// unapproved drops the matches that were settled before the write.
func (a *audit) unapproved(path string, matches []interceptors.Match) []interceptors.Match {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(matches, func(match interceptors.Match) bool {
		return slices.ContainsFunc(a.approved, func(m interceptors.Match) bool {
			return covered(m.Targets, path) && (m.Rule == match.Rule || m.Decision != policy.Warn && match.Decision == policy.Ask)
		})
	})
}

// untold returns, once, the matches that the agent has yet to hear of.
func (a *audit) untold(path string, matches []interceptors.Match) []interceptors.Match {
	matches = a.unapproved(path, matches)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.told == nil {
		a.told = map[fault]bool{}
	}
	return slices.DeleteFunc(matches, func(match interceptors.Match) bool {
		f := fault{match.Rule, path, match.Detail}
		known := a.told[f]
		a.told[f] = true
		return known
	})
}

// explainedByGit reports whether an allowed git command or a grant accounts for
// a file's change. Without the kernel interceptor git's writes go unseen, and a
// file that is as committed counts as git's once git has rewritten the tree.
func (s *Session) explainedByGit(path string) bool {
	s.audit.mu.Lock()
	explained, ranGit := s.audit.explained[path], s.audit.ranGit
	s.audit.mu.Unlock()
	return explained || ranGit && !s.engine.Dirty(path)
}

// review is the audit interceptor: it judges what a task left changed.
func (s *Session) review(changes []recorder.Change) {
	s.engine.Refresh()
	s.audit.mu.Lock()
	blind := s.audit.blind
	s.audit.mu.Unlock()
	for _, change := range changes {
		if change.Attributed || s.mayBeOurs(change, blind) {
			s.reviewChange(change)
		}
	}
	s.audit.mu.Lock()
	defer s.audit.mu.Unlock()
	s.audit.explained, s.audit.removed, s.audit.approved, s.audit.told, s.audit.ranGit = nil, nil, nil, nil, false
}

// mayBeOurs reports whether the agent could have made a change that no
// interceptor saw. People and other sessions work in the same tree.
func (s *Session) mayBeOurs(change recorder.Change, blind bool) bool {
	if holder, held := s.claims.Holder(change.Path); held && holder.Session != s.Live.ID {
		return false
	}
	switch {
	case s.has.Kernel:
		return blind
	case s.hookFired.Load():
		return change.DuringCommand
	}
	return true
}

func (s *Session) reviewChange(change recorder.Change) {
	if change.Op == interceptors.Delete && s.audit.passedRemoval(change.Path) {
		return
	}
	action := interceptors.Action{Op: change.Op, Interceptor: interceptors.Audit, Path: change.Path}
	before, after := change.Text()
	action.Before, action.Content = cmp.Or(before, new("")), after
	matches := slices.DeleteFunc(s.audit.unapproved(change.Path, s.engine.Judge(action).Matches), func(m interceptors.Match) bool {
		return !m.Decision.Stops() || s.lifted(m.Rule)
	})
	if len(matches) == 0 || !change.Ignored && s.explainedByGit(change.Path) {
		return
	}
	s.found(fmt.Sprintf("%s was %s", s.fromRoot(change.Path), pastTense(change.Op)), matches[0])
	if matches = s.audit.untold(change.Path, matches); len(matches) > 0 {
		s.note(deed{action: action}, interceptors.NewVerdict(matches...), "")
	}
}

// checkCommits judges the messages that no hook came back to check.
func (s *Session) checkCommits() {
	if !s.gate.Pending() {
		return
	}
	for _, match := range s.gate.AfterCommit(context.Background()) {
		s.found(match.Subject, match)
		action := interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Audit, Line: "git commit"}
		s.note(deed{action: action}, interceptors.NewVerdict(match), "")
	}
}

func (s *Session) found(what string, match interceptors.Match) {
	s.audit.mu.Lock()
	defer s.audit.mu.Unlock()
	s.audit.findings = appendNew(s.audit.findings, wording.Printable(fmt.Sprintf("%s (%s: %s)", what, match.Rule, match.Why)))
}

func pastTense(op interceptors.Op) string {
	if op == interceptors.Modify {
		return "changed"
	}
	return string(op) + "d"
}

func (s *Session) reportAudit() {
	const mostShown = 10
	s.audit.mu.Lock()
	findings := s.audit.findings
	s.audit.mu.Unlock()
	if len(findings) == 0 {
		return
	}
	text := "during this session, with nothing to stop it:"
	for _, finding := range findings[:min(len(findings), mostShown)] {
		text += "\n  " + finding
	}
	if more := len(findings) - mostShown; more > 0 {
		text += fmt.Sprintf("\n  and %d more", more)
	}
	s.warn(text + "\nhint: guard show " + recorder.ShortID(s.Live.ID) + " has the details")
}
