package repo

import (
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors/git"
	"guard/recorder/internal/gitread"
	"guard/recorder/keep"
)

// Watch follows one repository through a task. What changes between the agent's
// commands is a person's doing, and is left out. It is not safe for concurrent use.
type Watch struct {
	repository
	began   time.Time
	running bool
	// from begins the latest stretch of time in which only the agent is taken to have
	// used git, and seen is the last look at it. Both are nil until the first Resume.
	from, seen *state
	// latest holds that stretch's changes, and earlier those of the ones before.
	earlier, latest []Change
}

// Sight is what one look at a repository found since the last.
type Sight struct {
	Changed bool
	// Gone is set where the worktree's .git was removed or replaced. It comes back whole, with its files.
	Gone    bool
	Dropped keep.Dropped
}

// NewWatch returns a Watch that is paused.
func NewWatch(project git.Project) *Watch {
	return &Watch{repository: repository{project}, began: time.Now()}
}

// Resume takes what changes from now on for the agent's doing.
func (w *Watch) Resume() {
	if w.running {
		return
	}
	now := w.state()
	switch {
	case w.seen != nil && w.seen.same(now):
		w.see(now)
	case now.loose[head] == "":
		// It has gone, and not by the agent's hand.
		now.close()
		w.Drop()
		return
	default:
		earlier := w.Changes()
		w.Drop()
		w.from, w.seen, w.earlier = now, now, earlier
	}
	w.running = true
}

// Pause takes what changes after the last look for somebody else's doing.
func (w *Watch) Pause() { w.running = false }

// Polls reports whether a look may find something, and starts no process unless it does.
func (w *Watch) Polls() bool { return w.running && !gitread.HasReftable(w.Project) }

// Look notes what the agent has changed. It starts git only where something did change.
func (w *Watch) Look() (sight Sight) {
	if !w.running {
		return sight
	}
	now := w.state()
	sight.Gone = w.seen.entrance.File != nil && !w.seen.entrance.same(now.entrance)
	// A submodule's git folder outlasts its worktree.
	if now.loose[head] == "" || sight.Gone && filepath.Dir(w.GitDir) == w.Root {
		now.close()
		w.Drop()
		return Sight{Changed: true, Gone: true}
	}
	if sight.Changed = !w.seen.same(now); sight.Changed {
		w.latest = w.between(w.from, now, w.began)
		sight.Dropped = w.dropped(w.seen, now)
	}
	w.see(now)
	return sight
}

func (w *Watch) see(now *state) {
	if now.staged == nil && w.seen.same(now) {
		now.staged = w.seen.staged
	}
	if w.seen != w.from {
		w.seen.close()
	}
	w.seen = now
}

// Changes returns what the agent had changed by the last look.
func (w *Watch) Changes() []Change { return Sum(slices.Concat(w.earlier, w.latest)) }

// Drop pauses the Watch, and forgets all that it has seen.
func (w *Watch) Drop() {
	if w.from != nil {
		w.from.close()
		w.seen.close()
	}
	*w = Watch{repository: w.repository, began: w.began}
}
