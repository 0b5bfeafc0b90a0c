package session

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/proxy/session/process"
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

	// waiting is when the agent put a question of its own to the user.
	waiting atomic.Pointer[time.Time]
}

// open begins a task. No task ends while begin runs.
func (t *task) open(begin func()) {
	t.turn.Lock()
	defer t.turn.Unlock()
	t.began = time.Now()
	t.idle.Store(false)
	begin()
}

// close ends the open task, if there is one. No task begins while end runs.
func (t *task) close(end func(began time.Time)) {
	t.turn.Lock()
	defer t.turn.Unlock()
	began := t.began
	if began.IsZero() {
		return
	}
	t.began = time.Time{}
	t.idle.Store(true)
	end(began)
	// No later shell may pass in the name of a line that never ran, such as one
	// that the user turned down at the agent's own question.
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = nil
}

// awaitUser notes that the agent has put a question of its own to the user.
func (t *task) awaitUser() { t.waiting.Store(new(time.Now())) }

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

// pickUp returns, once, the line passed by a hook that argv is about to run.
func (t *task) pickUp(argv []string) (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, line := range slices.Backward(t.lines) {
		if process.RunsLine(argv, line) {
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
	before := t.before
	t.before, t.beforeBytes = map[string]*string{}, 0
	return before
}

// watch keeps the text of files that are about to be written, for the rules on
// content. Past its limits, the audit at the task's end still judges them.
func (t *task) watch(writes []interceptors.Write) {
	for _, w := range writes {
		if !t.lacksText(w.Path) {
			continue
		}
		// The mount may be silent, and other writes take the lock.
		if text, ok := readText(w.Path); ok {
			t.keepText(w.Path, text)
		}
	}
}

func (t *task) lacksText(path string) bool {
	const mostBytes, mostFiles = 16 << 20, 5000
	t.mu.Lock()
	defer t.mu.Unlock()
	_, known := t.before[path]
	return !known && t.beforeBytes <= mostBytes && len(t.before) <= mostFiles
}

func (t *task) keepText(path string, text *string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, known := t.before[path]; known {
		return
	}
	if t.before[path] = text; text != nil {
		t.beforeBytes += len(*text)
	}
}
