package keep

import (
	"slices"
	"time"
)

const (
	// fileTick is how far a file's times can lag behind the clock.
	fileTick = 20 * time.Millisecond
	// FollowUp is how long after a write a further change is taken for a part of
	// it, where not every write is announced: agents run formatters on what they edit.
	FollowUp = 3 * time.Second
)

// command is a stretch of time in which the agent had a command running. Where
// not every write is announced, that is all that tells its scripts from a person.
type command struct {
	call string
	// to is zero until the call returns.
	from, to time.Time
}

// BeginCommand notes that a command is about to run.
func (s *Span) BeginCommand(call string) {
	if s.tree.exact {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	// The command may write over a person's edit, which would hide its time.
	for name, w := range s.writes {
		w.shared = w.shared || s.disturbed(name, w)
	}
	s.commands = append(s.commands, command{call: call, from: time.Now().Add(-fileTick)})
}

// EndCommand notes that a command has returned.
func (s *Span) EndCommand(call string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.commands, func(c command) bool { return c.call == call && c.to.IsZero() }); i >= 0 {
		s.commands[i].to = time.Now()
	}
}

// duringCommand reports whether a file last changed while a command ran. One that
// is gone has no time, and may have.
func (s *Span) duringCommand(now Version) bool {
	// Unlike the modification time, this one survives neither mv nor cp -p.
	at := now.ChangedAt()
	return slices.ContainsFunc(s.commands, func(c command) bool {
		return !now.Exists() || at.After(c.from) && (c.to.IsZero() || at.Before(c.to))
	})
}

// mayBeUnannounced reports whether the agent may have left a file as it is now
// without announcing it, given the time of its last known write there.
func (s *Span) mayBeUnannounced(now Version, last time.Time) bool {
	return !s.tree.exact && (s.duringCommand(now) || now.ChangedAt().Before(last.Add(FollowUp)))
}
