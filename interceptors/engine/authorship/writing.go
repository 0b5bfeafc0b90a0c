package authorship

import (
	"maps"
	"time"

	"guard/interceptors/engine/witness"
	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
)

const (
	// pollEvery is how soon the result of a write is hashed for the journal, and pollOpenEvery that of a file which stays open.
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
	blind   bool
	byBuild bool
}

// explains reports whether the file's last change can be this write. Its time
// decides only where the witness has not heard of it, as of a build's.
func (b *Book) explains(w write, path string, now stamp) bool {
	if found := b.witness.Look(path); found != witness.Unannounced && !w.byBuild {
		return found != witness.Saved
	}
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
	b.writing[path] = write{before: before, active: time.Now(), blind: b.witness == nil && !textKnown, byBuild: e.author == Build}
	b.pollWithin(pollEvery)
}

func (b *Book) pollWithin(delay time.Duration) {
	due := time.Now().Add(delay)
	if b.witness == nil || len(b.writing) == 0 || !b.due.IsZero() && b.due.Before(due) {
		return
	}
	if b.polling != nil {
		b.polling.Stop()
	}
	b.polling, b.due = time.AfterFunc(delay, func() { b.settle(polled) }), due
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
	if why == polled {
		b.due = time.Time{}
	} else {
		built = b.endCommands(why)
	}
	b.mu.Unlock()

	next := pollOpenEvery
	for path, w := range writing {
		found, reached := mounts.Reach("", path, func() outcome { return b.lookAt(path, w, why) })
		switch {
		case !reached:
			// By the time that its mount answers, anybody may have written it.
			b.Forget(path)
		case found.soon:
			next = pollEvery
		case found.changed && found.author == Build:
			built = append(built, line{Path: path, version: found.version})
		case found.changed:
			own = append(own, line{Path: path, version: found.version})
		}
	}

	b.mu.Lock()
	conversation := b.conversation
	b.pollWithin(next)
	b.mu.Unlock()
	conversation.add(own)
	if len(built) > 0 {
		b.tidyBuilds.Do(b.builds.tidy)
		b.builds.add(built)
	}
}

// outcome is what a look at a write finds: its result, or whether to look again soon.
type outcome struct {
	entry
	changed, soon bool
}

func (b *Book) lookAt(path string, w write, why occasion) outcome {
	now := stampOf(path)
	switch {
	case b.witness != nil && why != abandoned && now == w.before && time.Since(w.active) < startsWithin:
		return outcome{soon: true}
	case b.witness != nil && files.OpenForWriting(path):
		b.stillOpen(path, w)
		return outcome{soon: time.Since(time.Unix(0, now.Modified)) < startsWithin}
	}
	e, changed := b.finish(path, w, now, why)
	return outcome{entry: e, changed: changed}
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
	case now == w.before && (e.Sum != "" || b.witness == nil):
		// Nothing was written yet. The text that was announced may still come.
		if e.Sum == "" || e.stamp != now && e.isAt(path, now) {
			e.version = hashed(path, now)
		}
	case why != returned && b.witness == nil && !w.isRecent(now):
	case e.author == Build:
		// The stamp keeps the next build on the quick path. The sum outlasts a touch, as go build gives what is up to date.
		e.version = version{now, sumOf(path)}
	default:
		e.version = hashed(path, now)
	}
	// This comes after the hash, which a save may have got into.
	if b.witness != nil && now != w.before && !b.explains(w, path, now) {
		e.version = old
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
