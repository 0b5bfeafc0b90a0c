package keep

import (
	"cmp"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors/files"
)

// uncopied is the origin of content that has no hash, and so matches none.
const uncopied = "unknown"

// ExpectMove notes that mv runs in the span. Between two disks it makes a new
// file, which only its old modification time gives away.
func (s *Span) ExpectMove() { s.ranMove.Store(true) }

// moveStat is what a move leaves of a file's stat, between two disks too.
type moveStat struct{ size, modified int64 }

func (v Version) moveStat() moveStat { return moveStat{v.fileStat.size, v.fileStat.modified} }

// ExpectWork notes that the file at path is a person's and about to be moved, so that it is not the agent's where it arrives.
func (s *Span) ExpectWork(path string) {
	if v := Stat(path); v.Exists() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.brought[v.moveStat()] = true
	}
}

// movedFrom returns a [Change.Origin] where the file at name is older than the
// span and came from another path. It may then be the only copy of somebody's work.
func (s *Span) movedFrom(name string, before Version) string {
	path := s.tree.path(name)
	var st unix.Stat_t
	var born time.Time
	var known bool
	s.unlocked(func() {
		if unix.Lstat(path, &st) == nil {
			born, known = files.Birth(path)
		}
	})
	if st.Mode&unix.S_IFMT != unix.S_IFREG || st.Nlink > 1 {
		return ""
	}
	start := s.began.Add(-fileTick)
	unedited := time.Unix(st.Mtim.Unix()).Before(start)
	switch {
	case known && !born.Before(start):
		// A new file's inode tells nothing: it may be that of one just deleted.
		if s.ranMove.Load() && unedited {
			return cmp.Or(s.copySmall(name).Hash, uncopied)
		}
	case before.Exists() && (before.fileStat.inode == 0 || before.fileStat.inode == st.Ino):
		// A version from a commit has no inode, and its file was not seen written.
	case known || unedited:
		return s.originOf(s.copySmall(name))
	}
	return ""
}

// noteMove remembers what a moved file held when it came, before an edit hides it.
func (s *Span) noteMove(name string, w *write) {
	if w.origin == "" {
		w.origin = s.movedFrom(name, *cmp.Or(w.before, &Version{}))
	}
}

// originOf returns the hash that a file had when the span first met it, under
// any name.
func (s *Span) originOf(v Version) string {
	if _, met := s.origins[v.fileStat.inode]; !met {
		s.origins[v.fileStat.inode] = cmp.Or(v.Hash, uncopied)
	}
	return s.origins[v.fileStat.inode]
}
