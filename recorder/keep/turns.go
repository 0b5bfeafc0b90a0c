package keep

import (
	"guard/interceptors/engine/witness"
	"guard/interceptors/files"
)

// A copy may be large and a mount silent, and that must hold up only the write that met it.
// So work on one path takes that path's turn, and lets go of the span's lock while it is at the disk.

// takeTurn waits until nobody works on a path. The span must be locked.
func (s *Span) takeTurn(name string) (end func()) {
	for s.turns[name] != nil {
		ended := s.turns[name]
		s.unlocked(func() { <-ended })
	}
	ended := make(chan struct{})
	s.turns[name] = ended
	return func() {
		delete(s.turns, name)
		close(ended)
	}
}

// unlocked runs work, which must not touch the span, without its lock.
func (s *Span) unlocked(work func()) {
	s.mu.Unlock()
	defer s.mu.Lock()
	work()
}

func (s *Span) stat(name string) (v Version) {
	s.unlocked(func() { v = Stat(s.tree.path(name)) })
	return v
}

func (s *Span) copySmall(name string) (v Version) {
	s.unlocked(func() { v = s.tree.copySmall(name) })
	return v
}

func (s *Span) look(name string, w *write) (found witness.Finding) {
	seen := w.witness
	s.unlocked(func() { found = seen.Look(s.tree.path(name)) })
	return found
}

func (s *Span) openForWriting(name string) (open, certain bool) {
	s.unlocked(func() { open, certain = files.HasWriter(s.tree.path(name)) })
	return open, certain
}
