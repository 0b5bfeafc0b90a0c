package authorship

import (
	"maps"
	"time"

	"guard/interceptors/files"
)

const (
	// pollEvery is how soon the end of a write is noticed, and pollOpenEvery that of a file which stays open.
	pollEvery, pollOpenEvery = 20 * time.Millisecond, 500 * time.Millisecond
	// startsWithin is how long after its announcement a write is still expected.
	startsWithin = 2 * time.Second
)

// write is one that has been announced, and whose result has not been looked at.
type write struct {
	before stamp
	// active is when it was announced, or its file last seen open.
	active time.Time
	// blind is set where a command was announced, and neither its text nor its time is known.
	blind bool
}

// explains reports whether the file's last change can be this write.
func (w write) explains(path string, now stamp) bool {
	return w.blind || w.isRecent(now) || files.OpenForWriting(path)
}

func (w write) isRecent(now stamp) bool {
	return time.Unix(0, now.Modified).Before(w.active.Add(startsWithin))
}

// Writes announces a write. The sum is that of the new text, or "" where it is not known.
func (b *Book) Writes(path string, author Author, sum string) {
	// The mount may be silent, and every write takes the lock.
	before := stampOf(path)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.announce(path, entry{version{Sum: sum}, author}, before, sum != "")
}

func (b *Book) announce(path string, e entry, before stamp, textKnown bool) {
	b.entries[path] = e
	b.writing[path] = write{before: before, active: time.Now(), blind: !b.seesWrites && !textKnown}
	if b.seesWrites && (b.polling == nil || b.slow) {
		b.pollAfter(pollEvery)
	}
}

func (b *Book) pollAfter(delay time.Duration) {
	if b.polling != nil {
		b.polling.Stop()
	}
	b.polling, b.slow = time.AfterFunc(delay, func() { b.settle(polled) }), delay != pollEvery
}

// occasion is why writes are being looked at.
type occasion uint8

const (
	polled occasion = iota
	// returned is for the end of the tool call that wrote.
	returned
	// abandoned is for calls that are over, and may have been for long.
	abandoned
)

// Settle says that a tool call has returned, so that the files hold what it left.
func (b *Book) Settle() { b.settle(returned) }

// Lapse says that the commands so far have ended, perhaps long ago, so that a late change is someone else's.
func (b *Book) Lapse() { b.settle(abandoned) }

func (b *Book) settle(why occasion) {
	b.settling.Lock()
	defer b.settling.Unlock()
	b.mu.Lock()
	writing := maps.Clone(b.writing)
	var own, built []line
	if why != polled {
		built = b.endCommands(why)
	}
	b.mu.Unlock()

	next := pollOpenEvery
	for path, w := range writing {
		now := stampOf(path)
		switch {
		case b.seesWrites && why != abandoned && now == w.before && time.Since(w.active) < startsWithin:
			next = pollEvery
		case b.seesWrites && files.OpenForWriting(path):
			b.stillOpen(path, w)
			if time.Since(time.Unix(0, now.Modified)) < startsWithin {
				next = pollEvery
			}
		default:
			if e, changed := b.finish(path, w, now, why); changed && e.author == Build {
				built = append(built, line{Path: path, version: e.version})
			} else if changed {
				own = append(own, line{Path: path, version: e.version})
			}
		}
	}

	b.mu.Lock()
	conversation := b.conversation
	if b.seesWrites && len(b.writing) > 0 {
		if b.announcedSince(writing) {
			next = pollEvery
		}
		b.pollAfter(next)
	} else if b.polling != nil {
		b.polling.Stop()
		b.polling = nil
	}
	b.mu.Unlock()
	conversation.add(own)
	if len(built) > 0 {
		b.tidyBuilds.Do(b.builds.tidy)
		b.builds.add(built)
	}
}

func (b *Book) announcedSince(earlier map[string]write) bool {
	for path, w := range b.writing {
		if old, ok := earlier[path]; !ok || old.before != w.before {
			return true
		}
	}
	return false
}

func (b *Book) stillOpen(path string, w write) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.writing[path] == w {
		w.active = time.Now()
		b.writing[path] = w
	}
}

// finish takes what the file holds for the write's result, if it can be that.
func (b *Book) finish(path string, w write, now stamp, why occasion) (e entry, changed bool) {
	b.mu.RLock()
	e, known := b.entries[path]
	b.mu.RUnlock()
	old := e.version
	switch {
	case now == stamp{}:
	case now == w.before && (e.Sum != "" || !b.seesWrites):
		// Nothing was written yet. The text that was announced may still come.
		if e.Sum == "" || e.stamp != now && e.isAt(path, now) {
			e.version = hashed(path, now)
		}
	case why != returned && !w.isRecent(now):
	case e.author == Build:
		// The stamp keeps the next build on the quick path. The sum outlasts a touch, as go build gives what is up to date.
		e.version = version{now, sumOf(path)}
	default:
		e.version = hashed(path, now)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	// It may have been announced again, or the file forgotten, in the meantime.
	if b.writing[path] != w {
		return e, false
	}
	delete(b.writing, path)
	if !known || e.version == (version{}) {
		delete(b.entries, path)
		return e, false
	}
	b.entries[path] = e
	return e, e.version != old || now != w.before
}
