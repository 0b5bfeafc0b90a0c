package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/gate"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/terminal"
	"guard/recorder"
)

// doneGate is the done gate's state in a session.
type doneGate struct {
	// turn is held while a stop is judged, and guards all but elsewhere and cancel.
	turn sync.Mutex
	// changed holds the paths from the root that the task has changed, before a resume too.
	changed map[string]bool
	// sentBack counts the task's attempts, and sentBackBy those that each check caused.
	sentBack   int
	sentBackBy map[string]int
	// last holds the results that the task's end has yet to record.
	last []gate.Result
	// unmet holds the checks that a task ended with, and that have not passed since.
	unmet map[string]bool
	// prompted is set once a prompt has opened a task, and stopped while the latest ended by its own stop.
	prompted, stopped bool

	elsewhere otherWorktrees
	cancel    atomic.Pointer[context.CancelFunc]
}

// takeTurn ends the checks of a stop, unless they are the agent's last word, and waits for that stop.
func (d *doneGate) takeTurn() (release func()) {
	if cancel := d.cancel.Load(); cancel != nil {
		(*cancel)()
	}
	d.turn.Lock()
	return d.turn.Unlock
}

func (d *doneGate) newTask() {
	d.sentBack, d.last, d.prompted, d.stopped = 0, nil, true, false
	clear(d.changed)
	clear(d.sentBackBy)
	d.elsewhere.written.Clear()
}

// stop judges the agent's wish to finish. It either sends the agent back, or ends the task.
func (s *Session) stop(ctx context.Context, event agents.Event) agents.Reply {
	d := &s.done
	d.turn.Lock()
	defer d.turn.Unlock()
	if !s.pipeline.Gate.HasDone() || d.prompted && !s.task.isOpen() || s.tracker.CutShort() {
		s.endTask(recorder.Finished)
		d.stopped = true
		return agents.Reply{}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	if event.CanSendBack {
		d.cancel.Store(&cancel)
	} else {
		// An agent that cannot be sent back need not wait for the answer either.
		ctx = context.WithoutCancel(ctx)
	}
	if !s.runDoneChecks(ctx) {
		s.endTask(recorder.Interrupted)
		return agents.Reply{}
	}
	mendable := slices.DeleteFunc(failures(d.last), func(r gate.Result) bool { return files.Exists(s.usedUpMark(r.Check)) })
	if len(mendable) > 0 && event.CanSendBack && d.sentBack < s.Policy.Done.Attempts {
		return agents.Reply{SendBack: s.sendBack(mendable)}
	}
	tell := s.concludeDone()
	s.endTask(recorder.Finished)
	d.stopped = true
	return agents.Reply{Tell: tell}
}

// stopAtExit ends a task that is open when the agent exits, as that of an agent without hooks
// is. The checks still decide it. It reports whether the session ends with one unmet.
func (s *Session) stopAtExit(exit terminal.Exit) (unmet bool) {
	defer s.done.takeTurn()()
	// A Ctrl-C this recent is how the person left.
	const leaving = 3 * time.Second
	open := s.task.isOpen() || !s.done.prompted
	if open && exit.Status() == 0 && !exit.CutOff && s.pipeline.Gate.HasDone() && time.Since(s.User.LastInterrupt()) > leaving &&
		!s.tracker.CutShort() {
		s.runDoneChecks(context.Background())
	}
	s.endTask("")
	s.concludeDone()
	return len(s.done.unmet) > 0
}

// runDoneChecks reports false where a person interrupted them.
func (s *Session) runDoneChecks(ctx context.Context) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go s.onInterrupt(ctx, time.Now(), cancel)
	for _, change := range s.edits(s.record.Changes()) {
		s.done.changed[s.shortPath(change.Path)] = true
	}
	s.done.last = nil
	own := changedWorktree{s.Project, slices.Sorted(maps.Keys(s.done.changed))}
	var all []gate.Result
	for _, tree := range append([]changedWorktree{own}, s.done.elsewhere.list()...) {
		results, err := s.pipeline.Gate.Done(ctx, tree.project, tree.changed)
		if err != nil {
			return false
		}
		all = append(all, results...)
	}
	s.done.last = all
	return true
}

// onInterrupt calls then at the person's next Ctrl-C: not every agent ends a hook that it no longer waits for.
func (s *Session) onInterrupt(ctx context.Context, since time.Time, then func()) {
	for !s.User.LastInterrupt().After(since) {
		select {
		case <-ctx.Done():
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
	then()
}

// edits returns the changes that are the task's own work on what git would commit.
func (s *Session) edits(changes []recorder.Change) []recorder.Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c recorder.Change) bool {
		return !files.Contains(s.Project.Root, c.Path) || c.Ignored || c.CheckedOut || !s.audit.MayBeAgents(c)
	})
}

func failures(results []gate.Result) []gate.Result {
	return slices.DeleteFunc(slices.Clone(results), gate.Result.Passed)
}

// sendBack counts an attempt, and words it for the model.
func (s *Session) sendBack(failed []gate.Result) string {
	d := &s.done
	d.sentBack++
	parts := []string{agents.SentBackLead}
	for _, result := range failed {
		// One check may fail in two worktrees.
		d.sentBackBy[result.Check] = min(d.sentBackBy[result.Check]+1, d.sentBack)
		s.noteFailedCheck(result, policy.Deny)
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("The check %s.\n%s", result, result.Output)))
		if result.Stopped {
			parts = append(parts, "Find out why it hangs. If it only needs longer, the user can raise timeout under [done].")
		}
	}
	return wording.Paragraphs(append(parts, fmt.Sprintf("Fix the cause, then finish (attempt %d of %d, rule %s). "+
		"Do not weaken or work around a check. If the fault is not yours to fix, tell the user.",
		d.sentBack, s.Policy.Done.Attempts, gate.RuleDone))...)
}

func (s *Session) noteFailedCheck(result gate.Result, decision policy.Decision) {
	action := interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Line: result.Check,
		Dir: cmp.Or(result.Worktree, s.Project.Root)}
	if !s.hookFired.Load() {
		action.Interceptor = interceptors.Audit
	}
	match := interceptors.Match{Rule: gate.RuleDone, Decision: decision, Subject: result.Check,
		Why: "it " + result.Fault, Detail: result.Output}
	s.note(attempt{action: action}, interceptors.NewVerdict(match), "")
}

// concludeDone makes the latest results the task's own. It tells the person of a
// failure, and returns those words for an agent that can show them sooner.
func (s *Session) concludeDone() string {
	d := &s.done
	results := d.last
	d.last = nil
	var passed, failed []string
	for _, result := range results {
		if result.Passed() {
			delete(d.unmet, result.Check)
			passed = append(passed, result.String())
		}
	}
	for _, result := range failures(results) {
		d.unmet[result.Check] = true
		s.noteFailedCheck(result, policy.Warn)
		failed = append(failed, result.String()+s.standing(result.Check))
	}
	if len(failed) == 0 {
		if len(passed) > 0 {
			s.record.DoneGate(recorder.DonePassed, "when it finished, "+wording.List(passed, "and"))
		}
		return ""
	}
	text := "the task is not done: " + strings.Join(failed, "; ")
	s.record.DoneGate(recorder.DoneFailed, text)
	s.warn(text + "\nhint: guard show " + recorder.ShortID(s.Live.ID) + " has the details")
	return "guard: " + text
}

// standing says why a failing check sends the agent back no more, and notes one that has now used up its attempts.
func (s *Session) standing(check string) string {
	switch attempts, mark := s.done.sentBackBy[check], s.usedUpMark(check); {
	case files.Exists(mark):
		return ", and is only reported until it has passed again"
	case attempts >= s.Policy.Done.Attempts:
		// If this fails, the agent is only sent back again.
		_ = os.MkdirAll(filepath.Dir(mark), 0o700)
		_ = os.WriteFile(mark, nil, 0o600)
		fallthrough
	case attempts > 0:
		return " after " + wording.Count(attempts, "attempt") + " to mend it"
	}
	return ""
}
