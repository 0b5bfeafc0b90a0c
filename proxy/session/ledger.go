package session

import (
	"sync"

	"guard/interceptors"
)

// ledger remembers whose work each written file holds. It is the engine's
// World. Build output never enters it, which keeps it small.
type ledger struct {
	mu sync.RWMutex
	// created lasts for the session: true where it made the file, false where
	// it found one there.
	created map[string]bool
	// made lasts for the task: true where all that is uncommitted in the file
	// is this task's.
	made map[string]bool
}

func (l *ledger) Created(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.created[path]
}

func (l *ledger) MadeByTask(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.made[path]
}

// knows reports whether this task has written the file before.
func (l *ledger) knows(path string) bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	_, known := l.made[path]
	return known
}

// wrote takes the writes of one action, before they happen.
func (l *ledger) wrote(writes []interceptors.Write, dirty func(path string) bool) {
	// A move brings its source's history along: a person's untracked file
	// does not become the agent's draft by being renamed.
	ownSource, madeSource := true, true
	clean := make([]bool, len(writes))
	for i, w := range writes {
		clean[i] = w.Op == interceptors.Create || l.MadeByTask(w.Path) || !l.knows(w.Path) && !dirty(w.Path)
		if w.Op == interceptors.Delete {
			ownSource, madeSource = ownSource && l.Created(w.Path), madeSource && clean[i]
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.made == nil {
		l.made = map[string]bool{}
	}
	if l.created == nil {
		l.created = map[string]bool{}
	}
	for i, w := range writes {
		if _, known := l.created[w.Path]; !known {
			l.created[w.Path] = w.Op == interceptors.Create && ownSource
		}
		made, known := l.made[w.Path]
		l.made[w.Path] = (made || !known) && clean[i] && (madeSource || w.Op == interceptors.Delete)
	}
}

// replaced takes a file that git wrote. What it brought, from a stash for one,
// may be anyone's, so the next write looks at the file anew.
func (l *ledger) replaced(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.made, path)
}

func (l *ledger) endTask() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.made = nil
}
