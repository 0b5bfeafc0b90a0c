package approval

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/recorder"
)

// sighting is a deed as one interceptor sees it, with the rule that it meets.
type sighting struct {
	in     Scope
	action interceptors.Action
	match  interceptors.Match
}

func (s sighting) verdict() interceptors.Verdict { return interceptors.NewVerdict(s.match) }

func (s sighting) under(rule string, decision policy.Decision) sighting {
	s.match.Rule, s.match.Decision = rule, decision
	return s
}

func hookLine(call, line string) sighting {
	action := interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Line: line}
	return sighting{Scope{Call: call}, action, interceptors.Match{Subject: line}}.under("push", policy.Ask)
}

func shellLine(line string, shells ...string) sighting {
	s := hookLine("", line)
	s.in.Shells, s.action.Interceptor = shells, interceptors.Shell
	return s
}

func exec(caller *interceptors.Process, line string) sighting {
	s := hookLine("", line)
	s.action = interceptors.Action{
		Op: interceptors.Run, Stage: interceptors.Exec, Interceptor: interceptors.Kernel, Argv: strings.Fields(line), Caller: caller,
	}
	return s
}

func write(caller *interceptors.Process, path string) sighting {
	action := interceptors.Action{Op: interceptors.Modify, Interceptor: interceptors.Kernel, Path: path, Caller: caller}
	return sighting{Scope{}, action, interceptors.Match{Subject: path, Targets: []string{path}}}.under("ci", policy.Ask)
}

func hookEdit(call, path string) sighting {
	s := write(nil, path)
	s.in.Call, s.action.Interceptor = call, interceptors.Hook
	return s
}

// bench is a session's approvals, with a clock and a guard allow that a test sets.
type bench struct {
	*Approvals
	now     time.Time
	allowed atomic.Value
	asked   atomic.Int32
	stored  []policy.Remembered
	noCopy  bool
}

func newBench() *bench {
	b := &bench{now: time.Unix(1e9, 0)}
	b.allowed.Store("")
	b.Approvals = New(Config{
		Now:     func() time.Time { return b.now },
		Allowed: func() []string { return strings.Fields(b.allowed.Load().(string)) },
		Policy:  &policy.Policy{}, Root: "/p", Remembered: func() []policy.Remembered { return b.stored },
		Requested: func(Scope, interceptors.Verdict, interceptors.Match) bool { return false },
		HasCopy:   func(interceptors.Verdict) bool { return !b.noCopy },
		Related:   func(a, b string) bool { return strings.HasPrefix(a, "db-") && strings.HasPrefix(b, "db-") },
	})
	return b
}

func (b *bench) decide(s sighting, answer func(context.Context) recorder.Answer) Outcome {
	ask := func(ctx context.Context, _ []interceptors.Match) recorder.Answer {
		b.asked.Add(1)
		return answer(ctx)
	}
	return b.Decide(context.Background(), s.in, s.action, s.verdict(), ask)
}

func (b *bench) answer(s sighting, answer recorder.Answer) Outcome {
	return b.decide(s, func(context.Context) recorder.Answer { return answer })
}

func after(d time.Duration) func(*bench) { return func(b *bench) { b.now = b.now.Add(d) } }

const (
	push = "git push -f origin topic"
	ci   = "/p/.github/ci.yml"
)

var (
	agent    = &interceptors.Process{Argv: []string{"codex"}}
	bash     = &interceptors.Process{Argv: []string{"bash", "-c", push}, Parent: agent}
	git      = &interceptors.Process{Argv: strings.Fields(push), Parent: agent}
	stranger = &interceptors.Process{Argv: []string{"make"}, Parent: agent}
)

func TestHowLongAYesLasts(t *testing.T) {
	nothing := func(*bench) {}
	endCall := func(b *bench) { b.EndCall("1") }
	endTask := func(b *bench) { b.EndTask() }
	startBash := func(b *bench) { b.BindProcess(interceptors.Action{Argv: bash.Argv, Caller: agent}) }
	bashActs := func(b *bench) { b.BindProcess(exec(bash, "true").action) }
	bindShell := func(b *bench) { b.BindShell("7", push) }
	writeAgain := func(b *bench) { b.answer(write(agent, ci), recorder.No) }
	fillUp := func(b *bench) {
		for range keptApprovals {
			b.answer(write(&interceptors.Process{}, "/p/x"), recorder.Once)
		}
	}
	type steps []func(*bench)
	for _, c := range []struct {
		name  string
		yes   sighting
		then  steps
		later sighting
		holds bool
	}{
		{"a line reaches its shell's execs", hookLine("1", push), steps{startBash}, exec(bash, push), true},
		{"and no other process's", hookLine("1", push), steps{startBash}, exec(stranger, push), false},
		{"nor another push", hookLine("1", push), steps{startBash}, exec(bash, "git push -f origin main"), false},
		{"nor the same line in a new call", hookLine("1", push), steps{nothing}, hookLine("2", push), false},
		{"a line may start after its call", hookLine("1", push), steps{endCall, startBash}, exec(bash, push), true},
		{"but not after its task", hookLine("1", push), steps{endTask, startBash}, exec(bash, push), false},
		{"a running command outlives the task", hookLine("1", push), steps{startBash, bashActs, endTask}, exec(bash, push), true},
		{"one that never showed does not", hookLine("1", push), steps{startBash, endTask}, exec(bash, push), false},
		{"a line reaches the shells below its own", hookLine("1", push), steps{bindShell}, shellLine(push, "7", "8"), true},
		{"and no other shell", hookLine("1", push), steps{bindShell}, shellLine(push, "9"), false},
		{"a shell's yes reaches down", shellLine(push, "1", "2"), steps{nothing}, shellLine(push, "1", "2", "3"), true},
		{"and not sideways", shellLine(push, "1", "2"), steps{nothing}, shellLine(push, "1", "3"), false},
		{"an exec's yes reaches its children", exec(agent, push), steps{nothing}, exec(git, push), true},
		{"and not a second run", exec(agent, push), steps{nothing}, exec(agent, push), false},
		{"an edit reaches its write", hookEdit("1", ci), steps{after(time.Hour)}, write(agent, ci), true},
		{"until its call returns", hookEdit("1", ci), steps{endCall}, write(agent, ci), false},
		{"which another call's end is not", hookEdit("2", ci), steps{endCall}, write(agent, ci), true},
		{"a write's yes lasts a moment", write(agent, ci), steps{after(writeWindow - 1)}, write(agent, ci), true},
		{"and then ends", write(agent, ci), steps{after(writeWindow)}, write(agent, ci), false},
		{"each use renews it", write(agent, ci), steps{after(writeWindow - 1), writeAgain, after(writeWindow - 1)}, write(agent, ci), true},
		{"it is that process's alone", write(agent, ci), steps{nothing}, write(stranger, ci), false},
		{"the oldest yes makes room", write(agent, ci), steps{fillUp}, write(agent, ci), false},
	} {
		b := newBench()
		if b.answer(c.yes, recorder.Once).Refused {
			t.Fatalf("%s: refused after a yes", c.name)
		}
		for _, step := range c.then {
			step(b)
		}
		if holds := !b.answer(c.later, recorder.No).Refused; holds != c.holds {
			t.Errorf("%s: the yes holds: %v", c.name, holds)
		}
	}
}

func TestWhatAYesIncludes(t *testing.T) {
	line, file := shellLine(push, "1"), write(agent, ci)
	losing := line.under("db-drop", policy.Ask)
	losing.match.Loses = []string{"notes.txt"}
	for _, c := range []struct {
		name       string
		yes, later sighting
		want       bool
	}{
		{"a file in the folder", write(agent, "/p/.github"), file, true},
		{"not the folder around the file", file, write(agent, "/p/.github"), false},
		{"not the file beside it", file, write(agent, "/p/.github/release.yml"), false},
		{"an editor's temp file", file, write(agent, ci+".tmp.81"), true},
		{"another question on that file", file, file.under("tests", policy.Ask), true},
		{"never another rule's denial", file, file.under("secrets", policy.Deny), false},
		{"a warning, once given", file.under("ci", policy.Warn), file.under("ci", policy.Warn), true},
		{"a warning answers no question", file.under("style", policy.Warn), file, false},
		{"a rule of the same family", line.under("db-reset", policy.Ask), line.under("db-drop", policy.Ask), true},
		{"unless it loses work", line.under("db-reset", policy.Ask), losing, false},
		{"not a rule of another family", line.under("db-reset", policy.Ask), line, false},
	} {
		b := newBench()
		b.answer(c.yes, recorder.Once)
		open, _ := b.Unsettled(c.later.in, c.later.action, c.later.verdict())
		if got := len(open.Matches) == 0; got != c.want {
			t.Errorf("%s: included: %v", c.name, got)
		}
	}
}

func TestARetryIsRefusedInSilence(t *testing.T) {
	for _, c := range []struct {
		name          string
		refused, next sighting
		later         time.Duration
		retry         bool
	}{
		{"the same write", write(agent, ci), write(agent, ci), retryWindow, true},
		{"a temp file, then the file", write(agent, ci+".tmp.81"), write(agent, ci), 0, true},
		{"a folder, then a file in it", write(agent, "/p/.github"), write(agent, ci), 0, true},
		{"too late", write(agent, ci), write(agent, ci), retryWindow + 1, false},
		{"another process", write(agent, ci), write(stranger, ci), 0, false},
		{"another file", write(agent, ci), write(agent, "/p/.github/release.yml"), 0, false},
		{"another rule", write(agent, ci), write(agent, ci).under("tests", policy.Ask), 0, false},
		{"an exec", exec(agent, push), exec(agent, push), 0, false},
		{"a hook's call", hookEdit("1", ci), hookEdit("2", ci), 0, false},
	} {
		b := newBench()
		b.answer(c.refused, recorder.No)
		after(c.later)(b)
		out := b.answer(c.next, recorder.No)
		if askedAgain := b.asked.Load() > 1; !out.Refused || out.Retry != c.retry || askedAgain == c.retry {
			t.Errorf("%s: %+v, after %d questions", c.name, out, b.asked.Load())
		}
	}
}

func TestLiftedRules(t *testing.T) {
	next := hookLine("2", "git push -f origin main")
	for _, c := range []struct {
		name    string
		first   recorder.Answer
		allowed string
		next    sighting
		want    recorder.Answer
	}{
		{"yes lifts nothing", recorder.Once, "", next, recorder.No},
		{"nor does silence", recorder.TimedOut, "", next, recorder.No},
		{"always lifts the rule", recorder.Always, "", next, recorder.Granted},
		{"and no other", recorder.Always, "", next.under("reset", policy.Ask), recorder.No},
		{"guard allow lifts a question", recorder.No, "push", next, recorder.Granted},
		{"and a denial", recorder.No, "push", next.under("push", policy.Deny), recorder.Granted},
	} {
		b := newBench()
		b.answer(hookLine("1", push), c.first)
		b.EndTask()
		b.allowed.Store(c.allowed)
		if out := b.answer(c.next, recorder.No); out.Answer != c.want || out.Refused == c.want.Approves() {
			t.Errorf("%s: %+v", c.name, out)
		}
	}
}

func TestGuardAllowAnswersAWaitingQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBench()
		out := b.decide(hookLine("1", push), func(ctx context.Context) recorder.Answer {
			time.Sleep(time.Minute)
			if ctx.Err() != nil {
				t.Error("the question was withdrawn with the rule in force")
			}
			b.allowed.Store("push")
			<-ctx.Done()
			return recorder.TimedOut
		})
		if out.Refused || out.Answer != recorder.Granted {
			t.Errorf("got %+v", out)
		}
	})
}

func TestOneQuestionAtATime(t *testing.T) {
	for _, c := range []struct {
		first     recorder.Answer
		questions int32
	}{{recorder.Always, 1}, {recorder.Once, 2}, {recorder.No, 2}} {
		b, second := newBench(), make(chan Outcome)
		b.decide(hookLine("1", push), func(context.Context) recorder.Answer {
			if b.asking.TryLock() {
				t.Fatal("a second question could open")
			}
			go func() { second <- b.answer(hookLine("2", push), recorder.No) }()
			// What needs no question does not wait for this one.
			if b.answer(write(agent, ci).under("style", policy.Warn), "").Refused {
				t.Error("a warning was refused")
			}
			if !b.answer(write(agent, ci).under("secrets", policy.Deny), "").Refused {
				t.Error("a denial passed")
			}
			return c.first
		})
		if out := <-second; b.asked.Load() != c.questions || out.Refused != (c.questions == 2) {
			t.Errorf("behind the answer %q: %+v, after %d questions", c.first, out, b.asked.Load())
		}
	}
}
