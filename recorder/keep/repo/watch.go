package repo

import (
	"time"

	"guard/interceptors/git"
)

// maxStretches bounds the files that a Watch holds open. Past it, the last stretch grows.
const maxStretches = 32

// Watch follows one repository through a task. What changes between the agent's
// commands is a person's doing, and is left out. It is not safe for concurrent use.
type Watch struct {
	repository
	began     time.Time
	stretches []stretch
}

// stretch is a time in which only the agent is taken to have used git. to is nil while it lasts.
type stretch struct{ from, to *state }

// NewWatch returns a Watch that is paused.
func NewWatch(project git.Project) *Watch {
	return &Watch{repository: repository{project}, began: time.Now()}
}

func (w *Watch) last() *stretch {
	if len(w.stretches) == 0 {
		return nil
	}
	return &w.stretches[len(w.stretches)-1]
}

// Resume takes what changes from now on for the agent's doing.
func (w *Watch) Resume() {
	last := w.last()
	if last != nil && last.to == nil {
		return
	}
	now := w.state()
	if last != nil && (last.to.same(now) || len(w.stretches) == maxStretches) {
		now.close()
		last.to.close()
		last.to = nil
		return
	}
	w.stretches = append(w.stretches, stretch{from: now})
}

// Pause takes what changes from now on for somebody else's doing.
func (w *Watch) Pause() {
	last := w.last()
	if last == nil || last.to != nil {
		return
	}
	if last.to = w.state(); last.from.same(last.to) {
		last.close()
		w.stretches = w.stretches[:len(w.stretches)-1]
	}
}

func (s stretch) close() {
	s.from.close()
	if s.to != nil {
		s.to.close()
	}
}

// Drop forgets all that the Watch has seen.
func (w *Watch) Drop() {
	for _, s := range w.stretches {
		s.close()
	}
	w.stretches = nil
}

// End returns what the agent changed. It starts git only where something did change.
func (w *Watch) End() []Change {
	defer w.Drop()
	// A repository that has gone comes back whole, with its files.
	if git.Find(w.Root) != w.Project {
		return nil
	}
	w.Pause()
	var changes []Change
	for _, s := range w.stretches {
		changes = append(changes, w.between(s.from, s.to, w.began)...)
	}
	return Sum(changes)
}
