package keep

import "path/filepath"

// Head returns the commit that was checked out when the span began; "" if there was none.
func (s *Span) Head() string {
	<-s.ready
	return s.first.head
}

// WasCommitted reports whether a file that was in the project when the span began stood as in that commit.
func (s *Span) WasCommitted(name string) bool {
	<-s.ready
	_, differed := s.first.files[name]
	return s.first.byGit && !s.first.partial && !differed && !s.first.ignores(name) && filepath.IsLocal(name) &&
		!s.tree.misses(s.first, name)
}
