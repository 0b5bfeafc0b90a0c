package audit

import (
	"fmt"
	"strings"
	"testing"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/recorder"
)

const ci = "/p/.github/ci.yml"

// world is what the audit asks its session. Every change meets one rule.
type world struct {
	kernel, hooks, clean, lifted, heldByOther, onlyWarns bool
}

func match(rule string, decision policy.Decision, path string) []interceptors.Match {
	return []interceptors.Match{{Rule: rule, Decision: decision, Why: "it runs in CI", Targets: []string{path}}}
}

func (w world) audit() *Audit {
	decision := policy.Ask
	if w.onlyWarns {
		decision = policy.Warn
	}
	return New(Config{
		Root: "/p", Kernel: w.kernel,
		Judge: func(action interceptors.Action) interceptors.Verdict {
			return interceptors.NewVerdict(match("ci", decision, action.Path)...)
		},
		Dirty:       func(string) bool { return !w.clean },
		Lifted:      func(string) bool { return w.lifted },
		HeldByOther: func(string) bool { return w.heldByOther },
		HookFired:   func() bool { return w.hooks },
	})
}

func left(change recorder.Change, path string) []recorder.Change {
	change.Path, change.Text = path, func() (before, after *string) { return nil, nil }
	return []recorder.Change{change}
}

func TestWhatIsReported(t *testing.T) {
	nothing := func(*Audit) {}
	approved := func(rule string, decision policy.Decision, path string) func(*Audit) {
		return func(a *Audit) { a.Approved(match(rule, decision, path)) }
	}
	ran := func(line string) func(*Audit) { return func(a *Audit) { a.RanLine(line) } }
	removedFolder := func(a *Audit) { a.Judged([]interceptors.Write{{Op: interceptors.Delete, Path: "/p/.github"}}) }
	edit := recorder.Change{Op: interceptors.Modify}
	for _, c := range []struct {
		name   string
		world  world
		before func(*Audit)
		change recorder.Change
		want   bool
	}{
		{"any change, where nothing tells whose it is", world{}, nothing, edit, true},
		{"not another session's", world{heldByOther: true}, nothing, edit, false},
		{"not one between an agent's commands", world{hooks: true}, nothing, edit, false},
		{"one during a command", world{hooks: true}, nothing, recorder.Change{DuringCommand: true}, true},
		{"not one that the kernel never saw", world{kernel: true}, nothing, edit, false},
		{"unless work passed it by", world{kernel: true}, (*Audit).UnseenWork, edit, true},
		{"one that it saw", world{kernel: true, heldByOther: true}, nothing, recorder.Change{Attributed: true}, true},
		{"no warning", world{onlyWarns: true}, nothing, edit, false},
		{"no lifted rule", world{lifted: true}, nothing, edit, false},
		{"nothing approved", world{}, approved("other", policy.Ask, "/p/.github"), edit, false},
		{"a yes to another file is none", world{}, approved("ci", policy.Ask, "/p/x.yml"), edit, true},
		{"nor is another rule's warning", world{}, approved("other", policy.Warn, ci), edit, true},
		{"not what a tool may write", world{}, func(a *Audit) { a.WrittenByTool(ci) }, edit, false},
		{"not what git checked out", world{clean: true}, ran("git switch main"), edit, false},
		{"what was edited after that", world{}, ran("git switch main"), edit, true},
		{"an ignored file, which git never writes", world{clean: true}, ran("git switch main"), recorder.Change{Ignored: true}, true},
		{"what was edited and committed", world{clean: true}, ran("git commit -a"), edit, true},
		{"no removal that was judged", world{}, removedFolder, recorder.Change{Op: interceptors.Delete}, false},
		{"an edit in that folder", world{}, removedFolder, edit, true},
		{"an excuse ends with its task", world{}, func(a *Audit) { a.WrittenByTool(ci); a.EndTask(nil) }, edit, true},
	} {
		a := c.world.audit()
		c.before(a)
		findings := a.EndTask(left(c.change, ci))
		if len(findings) > 0 != c.want || a.Report() != "" != c.want {
			t.Errorf("%s: found %+v, and reported %q", c.name, findings, a.Report())
		}
	}
}

func TestAFaultThatTheAgentHeardOfIsReportedButRecordedOnce(t *testing.T) {
	a := world{}.audit()
	if first, second := a.Untold(ci, match("ci", policy.Ask, ci)), a.Untold(ci, match("ci", policy.Ask, ci)); len(first) != 1 ||
		len(second) != 0 {
		t.Errorf("told %v, then %v", first, second)
	}
	if findings := a.EndTask(left(recorder.Change{Op: interceptors.Modify}, ci)); len(findings) > 0 {
		t.Errorf("to be recorded again: %+v", findings)
	}
	if want := "\n  .github/ci.yml was changed (ci: it runs in CI)"; !strings.HasSuffix(a.Report(), want) {
		t.Errorf("reported %q", a.Report())
	}
}

func TestTheReportIsShortAndPrintable(t *testing.T) {
	a := world{}.audit()
	for i := range 24 {
		a.EndTask(left(recorder.Change{Op: interceptors.Create}, fmt.Sprintf("/p/\x1b%d", i/2)))
	}
	if got := a.Report(); !strings.HasSuffix(got, `\x1b9 was created (ci: it runs in CI)`+"\n  and 2 more") {
		t.Errorf("reported %q", got)
	}
}
