package session

import (
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// spells are the stretches of a task in which the agent had a command running.
// Without the kernel interceptor, they are all that tells the writes of its
// scripts from a person's edits, which it must not be blamed for or told to undo.
type spells struct {
	mu   sync.Mutex
	list []spell
}

type spell struct {
	call string
	// to is zero until the call returns.
	from, to time.Time
}

// fileTick is how far a file's times can lag behind the clock.
const fileTick = 10 * time.Millisecond

func (s *spells) begin(call string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = append(s.list, spell{call: call, from: time.Now().Add(-fileTick)})
}

func (s *spells) end(call string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.list, func(one spell) bool { return one.call == call && one.to.IsZero() }); i >= 0 {
		s.list[i].to = time.Now()
	}
}

// hold reports whether the file last changed during a spell. One that is gone
// has no time, and may have.
func (s *spells) hold(path string) bool {
	var st unix.Stat_t
	gone := unix.Lstat(path, &st) != nil
	// Unlike the modification time, this one survives neither mv nor cp -p.
	changed := time.Unix(st.Ctim.Unix())
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.list, func(one spell) bool {
		return gone || changed.After(one.from) && (one.to.IsZero() || changed.Before(one.to))
	})
}

func (s *spells) clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.list = nil
}
