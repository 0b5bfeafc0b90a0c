package engine

import (
	"maps"
	"slices"
	"sync"

	"guard/interceptors"
	"guard/interceptors/engine/authorship"
	"guard/interceptors/engine/witness"
	"guard/interceptors/files"
)

// Ledger is what a session's allowed actions have left behind: whose work each
// written file holds, and their traces. Judging only reads it; [Engine.Allowed]
// writes it. Dependency and build folders never enter it, which keeps it small.
// Paths are absolute. It is safe for concurrent use.
type Ledger struct {
	authors *authorship.Book
	// witness is nil without the kernel interceptor.
	witness *witness.Witness

	mu sync.RWMutex
	// created lasts for the session: true where it made the file, false where
	// it found one there.
	created map[string]bool
	// written and theirs last for the task. A path in theirs has held a person's
	// work, and a tool that unlinks and writes it anew does not change that.
	written, theirs map[string]bool
	// misplaced holds the files and folders of a person's that were moved to where only output is expected.
	misplaced map[string]bool
	traces    map[traceKey]string
}

type traceKey struct {
	kind    interceptors.TraceKind
	subject string
}

func newLedger(config Config) *Ledger {
	var seen *witness.Witness
	if config.KernelLive {
		seen = new(witness.Witness)
	}
	authors := authorship.New(config.Memory, config.Project.Root, seen)
	return &Ledger{
		authors: authors, created: map[string]bool{}, written: map[string]bool{}, theirs: map[string]bool{}, misplaced: authors.MisplacedWork(),
		traces: map[traceKey]string{}, witness: seen,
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
func (l *Ledger) Settle() {
	if l.witness != nil {
		l.witness.Returned()
	}
	l.authors.Settle()
}

// Witness returns what tells the session's writes from other people's. It is nil without the kernel interceptor.
func (l *Ledger) Witness() *witness.Witness { return l.witness }

// expect tells the witness of a system call that is about to write anything but output.
func (l *Ledger) expect(a interceptors.Action, v interceptors.Verdict) {
	if l.witness == nil || a.Stage != interceptors.SystemCall || a.ModeOnly || a.Op == interceptors.Delete {
		return
	}
	writesWork := slices.ContainsFunc(v.Traces, func(t interceptors.Trace) bool { return t.Kind != interceptors.LeftByBuild })
	switch {
	case !writesWork && len(v.Stakes)+len(v.Sources()) == 0:
	case a.From == "":
		l.witness.Opens(a.Path)
		for _, t := range v.Traces {
			if t.Kind == interceptors.WrittenThrough {
				l.witness.Opens(t.Subject)
			}
		}
	case a.Recursive:
		l.witness.MovesFolder(a.From, a.Path)
	default:
		l.witness.Moves(a.From, a.Path)
	}
}

// Appeared says that a file came to be while a command ran, unseen.
func (l *Ledger) Appeared(path string) {
	l.enter(interceptors.Trace{Kind: interceptors.Appeared, Subject: path})
}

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

// isMisplaced reports whether a person's work was moved to this path, or to a folder above it.
func (l *Ledger) isMisplaced(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for ; len(l.misplaced) > 0 && len(path) > 1; path = parent(path) {
		if l.misplaced[path] {
			return true
		}
	}
	return false
}

// misplacedBelow returns the places in a folder that a person's work was moved to.
func (l *Ledger) misplacedBelow(dir string) (paths []string) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	for path := range l.misplaced {
		if files.Contains(dir, path) {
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
	for _, t := range traces {
		// The authors look at the disk, where a mount may be silent, so they come after the lock.
		theirs := l.enter(t)
		switch {
		case t.Kind == interceptors.LeftByTask && !theirs:
			l.authors.Writes(t.Subject, authorship.ThisTask, t.Value)
		case t.Kind == interceptors.LeftByEarlierTask && !theirs:
			l.authors.Writes(t.Subject, authorship.EarlierTask, t.Value)
		case t.Kind == interceptors.LeftByBuild:
			l.authors.Writes(t.Subject, authorship.Build, t.Value)
		case t.Kind == interceptors.HoldsPersonsWork, t.Kind == interceptors.Removed:
			l.authors.Forget(t.Subject)
		case t.Kind == interceptors.MovedFolder:
			l.authors.Carry(t.Subject, t.Value)
		}
	}
}

// enter takes the ledger's own part of a trace, and reports whether its subject holds a person's work.
func (l *Ledger) enter(t interceptors.Trace) (theirs bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch t.Kind {
	case interceptors.LeftByTask, interceptors.LeftByEarlierTask, interceptors.MovedFolder:
	case interceptors.LeftByBuild, interceptors.LeftByGit:
		delete(l.theirs, t.Subject)
	case interceptors.HoldsPersonsWork:
		l.theirs[t.Subject], l.created[t.Subject] = true, false
	case interceptors.Misplaced:
		if !l.misplaced[t.Subject] {
			l.authors.NoteMisplaced(t.Subject)
		}
		l.misplaced[t.Subject] = true
	case interceptors.Removed:
		delete(l.traces, traceKey{interceptors.Appeared, t.Subject})
		delete(l.misplaced, t.Subject)
	default:
		l.traces[traceKey{t.Kind, t.Subject}] = t.Value
	}
	return l.theirs[t.Subject]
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
