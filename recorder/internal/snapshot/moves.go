package snapshot

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"
)

// ExpectMove notes that mv runs in the span. Between two disks it makes a new
// file, which only its old modification time gives away.
func (s *Span) ExpectMove() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ranMove = true
}

// movedIn reports whether the file at name is older than the span, and came there
// from another path. It may then be the only copy of somebody's work.
func (s *Span) movedIn(name string, before Version) bool {
	path := join(s.tree.project.Root, name)
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFREG || st.Nlink > 1 {
		return false
	}
	// A version from a commit has no inode, and its file was not seen written.
	if before.Exists() && (before.stamp.inode == 0 || before.stamp.inode == st.Ino) {
		return false
	}
	start := s.began.Add(-fileTick)
	born, known := birth(path)
	return known && born.Before(start) || (s.ranMove || !known) && time.Unix(st.Mtim.Unix()).Before(start)
}

// noteMove remembers what a moved file held when it came, before an edit hides it.
func (s *Span) noteMove(name string, w *write) {
	var before Version
	if w.before != nil {
		before = *w.before
	}
	if w.origin == "" && s.movedIn(name, before) {
		w.origin = s.originOf(s.tree.copy(name))
	}
}

// originOf returns the hash that a file had when the span first met it, under
// any name. For content that was not copied, it is one that matches none.
func (s *Span) originOf(v Version) string {
	if _, met := s.origins[v.stamp.inode]; !met {
		s.origins[v.stamp.inode] = cmp.Or(v.Hash, "unknown")
	}
	return s.origins[v.stamp.inode]
}
