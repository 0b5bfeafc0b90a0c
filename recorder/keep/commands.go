package keep

import (
	"cmp"
	"slices"
	"time"
)

const (
	// fileTick is how far a file's times can lag behind the clock.
	fileTick = 20 * time.Millisecond
	// FollowUp is how long after a write a further change is taken for a part of
	// it, where not every write is announced: agents run formatters on what they edit.
	FollowUp = 3 * time.Second
	// largeFile is the size past which a copy for each command is too dear, unless there is more reason than the time.
	largeFile = 1 << 20
)

// command is a stretch of time in which the agent had a command running. Where
// not every write is announced, that is all that tells its scripts from a person.
type command struct {
	call, line string
	// to is zero until the call returns.
	from, to time.Time
}

func (c command) isOpen() bool { return c.to.IsZero() }

// BeginCommand takes a snapshot before a command runs, so that it holds what people have saved since
// the last one. Calls of it, of EndCommand and of End must not overlap.
func (s *Span) BeginCommand(call, line string) {
	<-s.ready
	s.mu.Lock()
	// The command may write over a person's edit, which would hide its time.
	for name, w := range s.writes {
		s.unlessSilent(name, func() { w.shared = w.shared || w.announced && s.disturbed(name, w) })
	}
	running := s.running
	s.mu.Unlock()
	next := s.tree.Begin(s.task)
	if <-next.ready; running != nil {
		s.infer(running.Until(next), running.began)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running, s.commands = next, append(s.commands, command{call: call, line: line, from: time.Now().Add(-fileTick)})
}

// EndCommand notes that a command has returned, keeps what it replaced, and returns what changed while it ran.
func (s *Span) EndCommand(call string) []Change {
	s.mu.Lock()
	running := s.running
	i := slices.IndexFunc(s.commands, func(c command) bool { return c.call == call && c.isOpen() })
	others := slices.ContainsFunc(s.commands[i+1:], command.isOpen) || slices.ContainsFunc(s.commands[:max(i, 0)], command.isOpen)
	s.mu.Unlock()
	if i < 0 || running == nil {
		return nil
	}
	next := s.tree.begin(s.task, others)
	changes := running.Until(next)
	s.infer(changes, running.began)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.commands[i].to, s.running = time.Now(), nil; others {
		s.running = next
	}
	return changes
}

// endCommands ends the commands that never returned, as of the start of next.
func (s *Span) endCommands(next *Span) {
	s.mu.Lock()
	running := s.running
	s.running = nil
	s.mu.Unlock()
	if running != nil {
		s.infer(running.Until(next), running.began)
	}
}

// infer takes what changed while a command ran for the task's writes.
func (s *Span) infer(changes []Change, since time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range changes {
		if c.CheckedOut || c.Unseen || !c.Notable() {
			continue
		}
		endTurn := s.takeTurn(c.Name)
		w := s.writes[c.Name]
		first := w == nil
		if first {
			w = &write{before: &c.Before, sure: true}
			s.writes[c.Name] = w
		}
		_, named := s.fresh[c.Name]
		left := cmp.Or(w.rest, w.after)
		saved := !named && left != nil && !left.Same(c.Before)
		stillHeld := w.doubtful && s.onlyGrew(c)
		if first || saved || w.doubtful && !stillHeld {
			e := s.tree.Entry(s.task, c.Name, c.Owner)
			e.Version, e.Command = c.Before, s.commands[len(s.commands)-1].line
			// It is too late to ask. The task's end tries again, and tells of a failure.
			_ = s.tree.Keep(e)
		}
		withFolder := s.changedWithFolder(c.Name, c.After, true)
		w.shared = w.shared || saved && !w.announced
		w.inferred, w.announced = w.inferred || !named && !withFolder, w.announced || withFolder
		w.after, w.rest, w.found = &c.After, &c.After, c.After
		written := time.Unix(0, c.After.fileStat.modified)
		movedIn := written.Before(since.Add(-fileTick)) || s.brought[c.After.moveStat()]
		w.doubtful = c.After.Exists() && (stillHeld || movedIn || s.mayBeSave(c, w, named))
		endTurn()
	}
}

// mayBeSave reports whether a change that came while a command ran may be a person's.
func (s *Span) mayBeSave(c Change, w *write, named bool) bool {
	if c.After.Size() <= largeFile {
		return !named || time.Unix(0, c.After.fileStat.modified).After(w.at.Add(FollowUp))
	}
	// Every test run and migration writes to the project's database, and none names it.
	const database = "SQLite format 3\x00"
	inPlace := c.Before.fileStat.inode == c.After.fileStat.inode
	return !named && (!inPlace || !s.startsWith(c.Name, int64(len(database)), hashOf([]byte(database))))
}

// onlyGrew reports whether all that a file held is still at its start.
func (s *Span) onlyGrew(c Change) bool {
	return c.Before.Type == File && c.Before.Size() > 0 && s.startsWith(c.Name, c.Before.Size(), c.Before.Hash)
}

// startsWith reports whether the first bytes of a file have this hash.
func (s *Span) startsWith(name string, size int64, hash string) (starts bool) {
	s.unlocked(func() {
		if f, err := openPlain(s.tree.path(name)); err == nil {
			defer f.Close()
			start, err := hashStart(f, size)
			starts = err == nil && start == hash
		}
	})
	return starts
}

// duringCommand reports whether a file last changed while a command ran. One that
// is gone has no time, and may have.
func (s *Span) duringCommand(now Version) bool {
	// Unlike the modification time, this one survives neither mv nor cp -p.
	at := now.ChangedAt()
	return slices.ContainsFunc(s.commands, func(c command) bool {
		return !now.Exists() || at.After(c.from) && (c.isOpen() || at.Before(c.to))
	})
}

// mayBeUnannounced reports whether the agent may have left a file as it is now
// without announcing it, given the time of its last known write there.
func (s *Span) mayBeUnannounced(now Version, last time.Time) bool {
	return !s.tree.Exact && (s.duringCommand(now) || now.ChangedAt().Before(last.Add(FollowUp)))
}
