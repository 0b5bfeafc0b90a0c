package engine

import (
	"maps"
	"slices"
	"sync"

	"guard/interceptors"
	"guard/interceptors/engine/authorship"
)

// Ledger is what a session's allowed actions have left behind: whose work each
// written file holds, and their traces. Judging only reads it; [Engine.Allowed]
// writes it. Dependency and build folders never enter it, which keeps it small.
// Paths are absolute. It is safe for concurrent use.
type Ledger struct {
	authors *authorship.Book

	mu sync.RWMutex
	// created lasts for the session: true where it made the file, false where
	// it found one there.
	created map[string]bool
	// written and theirs last for the task. A path in theirs has held a person's
	// work, and a tool that unlinks and writes it anew does not change that.
	written, theirs map[string]bool
	// strays holds the files and folders of a person's that were moved to where only output is expected.
	strays map[string]bool
	traces map[traceKey]string
}

type traceKey struct {
	kind    interceptors.TraceKind
	subject string
}

func newLedger(config Config) *Ledger {
	authors := authorship.New(config.Memory, config.Project.Root, config.KernelLive)
	return &Ledger{
		authors: authors, created: map[string]bool{}, written: map[string]bool{}, theirs: map[string]bool{}, strays: authors.Strays(),
		traces: map[traceKey]string{},
	}
}

// Created reports whether this session created the file or folder.
func (l *Ledger) Created(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.created[path]
}

// hasWritten tells this session's files from those that the conversation brought from an earlier one.
func (l *Ledger) hasWritten(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	_, known := l.created[path]
	return known
}

// WrittenInTask reports whether the current task has written the file.
func (l *Ledger) WrittenInTask(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.written[path]
}

// Resume names the agent's conversation. What it left in earlier sessions is its own again.
func (l *Ledger) Resume(conversation string) { l.authors.Resume(conversation) }

// Settle says that a tool call has returned. From then on, a change to a file that it wrote is someone else's.
func (l *Ledger) Settle() { l.authors.Settle() }

// Lapse says that the commands so far have ended, at a time that is not known.
func (l *Ledger) Lapse() { l.authors.Lapse() }

// EndTask makes what the task wrote an earlier task's work.
func (l *Ledger) EndTask() {
	l.authors.EndTask()
	l.mu.Lock()
	defer l.mu.Unlock()
	clear(l.written)
	clear(l.theirs)
}

// isStray reports whether a person's work was moved to this path, or to a folder above it.
func (l *Ledger) isStray(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for ; len(l.strays) > 0 && len(path) > 1; path = parent(path) {
		if l.strays[path] {
			return true
		}
	}
	return false
}

// straysBelow returns the places in a folder that a person's work was moved to.
func (l *Ledger) straysBelow(dir string) (paths []string) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for path := range l.strays {
		if contains(dir, path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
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
		switch t.Kind {
		case interceptors.LeftByTask:
			l.left(t, authorship.ThisTask)
		case interceptors.LeftByEarlierTask:
			l.left(t, authorship.EarlierTask)
		case interceptors.LeftByBuild:
			delete(l.theirs, t.Subject)
			l.left(t, authorship.Build)
		case interceptors.LeftByGit:
			delete(l.theirs, t.Subject)
		case interceptors.HoldsPersonsWork:
			l.theirs[t.Subject], l.created[t.Subject] = true, false
			l.authors.Forget(t.Subject)
		case interceptors.Strayed:
			if !l.strays[t.Subject] {
				l.authors.Strayed(t.Subject)
			}
			l.strays[t.Subject] = true
		case interceptors.Removed:
			l.authors.Forget(t.Subject)
			delete(l.strays, t.Subject)
		case interceptors.MovedFolder:
			l.authors.Carry(t.Subject, t.Value)
		default:
			l.traces[traceKey{t.Kind, t.Subject}] = t.Value
		}
	}
}

func (l *Ledger) left(t interceptors.Trace, author authorship.Author) {
	if !l.theirs[t.Subject] {
		l.authors.Writes(t.Subject, author, t.Value)
	}
}

func (l *Ledger) forget(kind interceptors.TraceKind) {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.traces, func(key traceKey, _ string) bool { return key.kind == kind })
}

// wrote takes the writes of one action, before they happen.
func (l *Ledger) wrote(writes []interceptors.Write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	// A move brings its source's history along: a committed file does not
	// become the agent's draft by being renamed.
	ownSource := !slices.ContainsFunc(writes, func(w interceptors.Write) bool { return w.Op == interceptors.Delete && !l.created[w.Path] })
	for _, w := range writes {
		if _, known := l.created[w.Path]; !known {
			l.created[w.Path] = w.Op == interceptors.Create && ownSource
		}
		l.written[w.Path] = true
	}
}
