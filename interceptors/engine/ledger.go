package engine

import (
	"maps"
	"sync"

	"guard/interceptors"
)

// Ledger is what a session's allowed actions have left behind: whose work each
// written file holds, and their traces. Judging only reads it; [Engine.Allowed]
// writes it. Build output never enters it, which keeps it small. Paths are
// absolute. It is safe for concurrent use.
type Ledger struct {
	mu sync.RWMutex
	// created lasts for the session: true where it made the file, false where
	// it found one there.
	created map[string]bool
	// made lasts for the task: true where all that is uncommitted in the file
	// is this task's.
	made   map[string]bool
	traces map[traceKey]string
}

type traceKey struct {
	kind    interceptors.TraceKind
	subject string
}

func newLedger() *Ledger {
	return &Ledger{created: map[string]bool{}, made: map[string]bool{}, traces: map[traceKey]string{}}
}

// Created reports whether this session created the file or folder.
func (l *Ledger) Created(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.created[path]
}

// MadeByTask reports whether all that is uncommitted in the file is the current
// task's doing: it wrote the file, and found it clean or absent when it first did.
func (l *Ledger) MadeByTask(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.made[path]
}

// WrittenInTask reports whether the current task has written the file.
func (l *Ledger) WrittenInTask(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	_, known := l.made[path]
	return known
}

// EndTask makes what the task wrote the person's to lose.
func (l *Ledger) EndTask() {
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.made)
}

func (l *Ledger) trace(kind interceptors.TraceKind, subject string) (value string, ok bool) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	value, ok = l.traces[traceKey{kind, subject}]
	return value, ok
}

func (l *Ledger) has(kind interceptors.TraceKind, subject string) bool {
	_, ok := l.trace(kind, subject)
	return ok
}

func (l *Ledger) keep(traces []interceptors.Trace) {
	if len(traces) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range traces {
		l.traces[traceKey{t.Kind, t.Subject}] = t.Value
	}
}

func (l *Ledger) forget(kind interceptors.TraceKind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.traces, func(key traceKey, _ string) bool { return key.kind == kind })
}

// wrote takes the writes of one action, before they happen.
func (l *Ledger) wrote(writes []interceptors.Write, dirty func(path string) bool) {
	// A move brings its source's history along: a person's untracked file
	// does not become the agent's draft by being renamed.
	ownSource, madeSource := true, true
	clean := make([]bool, len(writes))
	for i, w := range writes {
		clean[i] = w.Op == interceptors.Create || l.MadeByTask(w.Path) || !l.WrittenInTask(w.Path) && !dirty(w.Path)
		if w.Op == interceptors.Delete {
			ownSource, madeSource = ownSource && l.Created(w.Path), madeSource && clean[i]
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for i, w := range writes {
		if _, known := l.created[w.Path]; !known {
			l.created[w.Path] = w.Op == interceptors.Create && ownSource
		}
		made, known := l.made[w.Path]
		l.made[w.Path] = (made || !known) && clean[i] && (madeSource || w.Op == interceptors.Delete)
	}
}

// replaced takes files that git or a generator wrote. What they brought, from a
// stash for one, may be anyone's, so the next write looks at each file anew.
func (l *Ledger) replaced(writes []interceptors.Write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range writes {
		delete(l.made, w.Path)
	}
}
