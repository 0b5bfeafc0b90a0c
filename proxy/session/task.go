package session

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/proxy/agents"
	"guard/recorder"
)

// task is the state of the prompt that the agent is working on.
type task struct {
	// turn keeps the end of one task apart from the start of the next.
	turn sync.Mutex
	// began is zero while no task is open.
	began time.Time
	// idle is set from the end of a task until the next begins.
	idle atomic.Bool

	mu sync.Mutex
	// lines holds what hooks have passed and no shell has yet picked up.
	lines []string
	// before holds the old text of files written since the last tool returned.
	before      map[string]*string
	beforeBytes int
	// told is when the agent last heard of the others' work.
	told time.Time

	// waiting is when the agent put a question of its own to the user.
	waiting atomic.Pointer[time.Time]
}

// follow keeps the record's tasks in step with the agent's events.
func (s *Session) follow(m *member, event agents.Event) {
	s.task.answered(s.record.Waited)
	if event.Kind == agents.Waiting {
		now := time.Now()
		s.task.waiting.Store(&now)
	}
	// An agent that the agent started works for the outer task.
	leads := m.id == "" || !s.has.Hooks
	if leads && event.Kind == agents.Prompt && (!event.Continues || !s.task.isOpen()) {
		s.endTask("")
		s.startTask(event.Prompt)
	}
	s.tracker.Observe(event)
	switch {
	case !leads && (event.Kind == agents.Stop || event.Kind == agents.SessionEnd):
		s.claims.Release(m.actor(event))
	case leads && event.Kind == agents.Stop:
		s.endTask(recorder.Finished)
	case leads && event.Kind == agents.Interrupt:
		s.endTask(recorder.Interrupted)
	}
}

func (s *Session) startTask(prompt string) {
	s.task.turn.Lock()
	defer s.task.turn.Unlock()
	s.task.began = time.Now()
	s.task.idle.Store(false)
	s.ledger.endTask()
	s.engine.Refresh()
	s.record.StartTask(prompt)
}

func (s *Session) endTask(how recorder.How) {
	s.task.turn.Lock()
	defer s.task.turn.Unlock()
	if s.task.began.IsZero() {
		return
	}
	// Some agents tell of neither the end of a turn nor its interruption.
	broken := how == "" && s.User.LastInterrupt().After(s.task.began)
	s.task.began = time.Time{}
	s.task.idle.Store(true)
	outcome := s.tracker.EndTask()
	switch {
	case outcome.Interrupted, broken:
		how = recorder.Interrupted
	case outcome.Failed:
		how = recorder.Errored
	case outcome.Finished:
		how = recorder.Finished
	}
	ending := recorder.Ending{How: how, Summary: outcome.Summary, Tokens: recorder.Tokens{
		Input: outcome.Tokens.Input, Output: outcome.Tokens.Output, Cached: outcome.Tokens.Cached,
	}}
	for _, command := range outcome.Commands {
		ending.Commands = append(ending.Commands, recorder.Ran(command))
	}
	s.review(s.record.EndTask(ending))
	s.approvals.endCall("")
	s.task.dropLines()
	s.claims.ReleaseAll()
}

func (t *task) isOpen() bool {
	t.turn.Lock()
	defer t.turn.Unlock()
	return !t.began.IsZero()
}

// answered ends a wait for the user, if there is one.
func (t *task) answered(waited func(time.Duration)) {
	if since := t.waiting.Swap(nil); since != nil {
		waited(time.Since(*since))
	}
}

// started takes an exec. No hook says that the user has answered the agent's
// own question, but the start of the command in question does.
func (t *task) started(argv []string, waited func(time.Duration)) {
	if t.waiting.Load() == nil {
		return
	}
	if _, ok := t.pickUp(argv); ok {
		t.answered(waited)
	}
}

// proposed takes the line, if any, of a tool call that is about to run.
func (t *task) proposed(line string) {
	const keptLines = 16
	t.mu.Lock()
	defer t.mu.Unlock()
	if line != "" {
		t.lines = append(t.lines[max(0, len(t.lines)-keptLines+1):], line)
	}
}

// dropLines forgets the lines that never ran, such as one that the user turned
// down at the agent's own question. No later shell may pass in their name.
func (t *task) dropLines() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = nil
}

// pickUp returns, once, the line passed by a hook that argv is about to run.
func (t *task) pickUp(argv []string) (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, line := range slices.Backward(t.lines) {
		if carries(argv, line) {
			t.lines = slices.Delete(t.lines, i, i+1)
			return line, true
		}
	}
	return "", false
}

// returned takes the end of a tool call. It gives the files that were written
// since the last one, with their old text.
func (t *task) returned(line string) map[string]*string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.Index(t.lines, line); i >= 0 {
		t.lines = slices.Delete(t.lines, i, i+1)
	}
	before := make(map[string]*string, len(t.before))
	maps.Copy(before, t.before)
	t.before, t.beforeBytes = nil, 0
	return before
}

// watch keeps the text of files that are about to be written, for the rules on
// content. Past its limits, the audit at the task's end still judges them.
func (t *task) watch(writes []interceptors.Write) {
	const mostBytes, mostFiles = 16 << 20, 5000
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.before == nil {
		t.before = map[string]*string{}
	}
	for _, w := range writes {
		if _, known := t.before[w.Path]; known || t.beforeBytes > mostBytes || len(t.before) > mostFiles {
			continue
		}
		if text, ok := readText(w.Path); ok {
			t.before[w.Path] = text
			if text != nil {
				t.beforeBytes += len(*text)
			}
		}
	}
}
