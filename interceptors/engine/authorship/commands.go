package authorship

import (
	"maps"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/files/mounts"
)

// span is a stretch of time, in Unix nanoseconds. End is zero while it lasts.
type span struct {
	Begin int64 `json:"begin"`
	End   int64 `json:"end"`
}

func (s span) holds(at int64) bool { return at >= s.Begin && (s.End == 0 || at <= s.End) }

// command is one whose writes went unseen. What changed while it ran is inferred to be its doing.
type command struct {
	span
	build, earlier bool
}

// Runs announces a command whose writes will go unseen. It may change any of the agent's files, as a formatter does.
func (b *Book) Runs(build bool) {
	b.mu.RLock()
	entries := maps.Clone(b.entries)
	b.mu.RUnlock()
	stamps := map[string]stamp{}
	maps.DeleteFunc(entries, func(path string, e entry) bool {
		if e.author != Build {
			// A file in a silent mount is not known to be the agent's still.
			stamps[path], _ = mounts.Reach("", path, func() stamp {
				if b.Author(path) != e.author {
					return stamp{}
				}
				return stampOf(path)
			})
		}
		return stamps[path] == stamp{}
	})

	b.mu.Lock()
	defer b.mu.Unlock()
	b.commands = append(b.commands, command{span: span{Begin: time.Now().Add(-clockTick).UnixNano()}, build: build})
	for path, e := range entries {
		if _, open := b.writing[path]; !open {
			b.announce(path, e, stamps[path], true)
		}
	}
}

// endCommands returns the builds among those that were running.
func (b *Book) endCommands(why occasion) (builds []line) {
	now := time.Now().UnixNano()
	for i := range b.commands {
		c := &b.commands[i]
		if c.End != 0 {
			continue
		}
		if c.End = now; why == abandoned {
			c.End = min(now, c.Begin+int64(startsWithin))
		}
		if c.build {
			builds = append(builds, line{Build: c.span})
		}
	}
	return builds
}

// WrittenDuringBuild reports whether the file last changed while a build ran unseen.
func (b *Book) WrittenDuringBuild(path string) bool {
	born, _ := files.Birth(path)
	return b.during(stampOf(path).Modified, true) != Unknown && b.during(born.UnixNano(), true) != Unknown
}

// BornDuringCommand returns the task in one of whose unseen commands a file or folder was made, or Unknown.
func (b *Book) BornDuringCommand(path string) Author {
	if born, ok := files.Birth(path); ok {
		return b.during(born.UnixNano(), false)
	}
	return Unknown
}

// ChangedDuringCommand reports whether the file last changed while one of the agent's commands ran unseen.
func (b *Book) ChangedDuringCommand(path string) bool {
	modified := stampOf(path).Modified
	// Unpacking and cp -p give a new file an old time.
	born, _ := files.Birth(path)
	return modified <= born.UnixNano() || b.during(modified, false) != Unknown
}

func (b *Book) during(at int64, buildsOnly bool) Author {
	b.mu.RLock()
	defer b.mu.RUnlock()
	author := Unknown
	for _, c := range b.commands {
		switch {
		case !c.holds(at) || buildsOnly && !c.build:
		case c.earlier:
			author = EarlierTask
		default:
			return ThisTask
		}
	}
	return author
}
