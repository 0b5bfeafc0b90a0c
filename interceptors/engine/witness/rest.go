package witness

import (
	"time"

	"guard/interceptors/files/mounts"
)

const (
	// restEvery is how often watches are given back. A write waits out one round, which outlasts a tick of the files' clock.
	restEvery = 100 * time.Millisecond
	// startsWithin is how long a call that has not shown itself is still expected.
	startsWithin = 2 * time.Second
)

// Returned says that a tool call is over. An open that has not happened by now has most likely failed.
func (w *Witness) Returned() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	for _, known := range w.liveWrites() {
		if known.opens > 0 && !known.begun {
			known.finding = max(known.finding, Unsure)
		}
	}
}

func (w *Witness) restLater() {
	if w.resting == nil && len(w.live) > 0 {
		w.resting = time.AfterFunc(restEvery, w.rest)
	}
}

// rest takes the stamps of the writes that are over, and casts doubt on those that never began.
func (w *Witness) rest() {
	w.mu.Lock()
	w.drain()
	due := map[*write]write{}
	for _, known := range w.liveWrites() {
		if time.Since(known.at) > restEvery {
			due[known] = *known
		}
	}
	w.mu.Unlock()
	for known, was := range due {
		seen, reached := mounts.Reach("/", was.path, was.examine)
		w.mu.Lock()
		if w.drain(); *known == was && reached && !seen.open {
			if known.conclude(seen.finding, seen.now); known.over {
				delete(w.live[known.source], known)
			}
		}
		w.mu.Unlock()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unwatch()
	w.resting = nil
	w.restLater()
}

// conclude is for a write whose file nobody has open.
func (w *write) conclude(finding Finding, now stamp) {
	age := time.Since(w.at)
	if w.opens > 0 && age > 2*restEvery {
		// The next to open the file may be the session, late, or anybody.
		finding = max(finding, Unsure)
	}
	awaited := w.opens > 0 || now == stamp{} || w.source.name == "" && now.inode != w.watched
	w.finding, w.left, w.over = max(w.finding, finding), now, !awaited || age > startsWithin
}

// unwatch gives back the watches that no write needs, since a user has only so many.
func (w *Witness) unwatch() {
	// One that is being added may be the same as one of these.
	if w.adding > 0 {
		return
	}
	needed := map[int32]bool{}
	for from, writes := range w.live {
		needed[from.watch] = needed[from.watch] || len(writes) > 0
		if len(writes) == 0 {
			delete(w.live, from)
		}
	}
	for watch, isNeeded := range needed {
		if !isNeeded {
			w.queue.unwatch(watch)
		}
	}
}
