package keep

import (
	"os"
	"path"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"guard/interceptors"
)

const (
	// maxWrites bounds the paths that one span remembers.
	maxWrites = 50_000
	// maxPassed bounds the versions between that are kept of one path.
	maxPassed = 8
	// SettleAfter is how long a written file must rest before it is read.
	SettleAfter = 50 * time.Millisecond
)

// Span is a stretch of time that begins with a snapshot, and the writes that
// were announced in it.
type Span struct {
	tree  *Tree
	ready chan struct{}
	began time.Time
	first *snapshot

	mu       sync.Mutex
	writes   map[string]*write
	pending  map[string]*write
	commands []command
	ranMove  bool
	// origins is by inode; see originOf.
	origins map[uint64]string
}

// write is what is known of one announced path.
type write struct {
	// deleted and arrived matter for a folder, which stands for all that is in
	// it. arrived is when something was last put where nothing was.
	deleted bool
	arrived time.Time
	// before is the file as it stood at the first announcement. It is nil where
	// an operation on a folder had already changed the path.
	before *Version
	// at and found are the time of the last announcement, and the file then.
	at    time.Time
	found Version
	// after is the file once it came to rest. With sure set, any later change
	// that is not announced is somebody else's.
	after *Version
	sure  bool
	// shared is set where somebody else changed it between two of the agent's writes.
	shared bool
	// passed holds the first versions that took the file's place, as a checkout's does.
	passed []Version
	// origin is as in [Change].
	origin string
}

// Begin starts a span, and takes its snapshot in the background.
func (t *Tree) Begin() *Span {
	s := &Span{
		tree: t, ready: make(chan struct{}), began: time.Now(), writes: map[string]*write{}, pending: map[string]*write{},
		origins: map[uint64]string{},
	}
	go func() {
		defer close(s.ready)
		s.first = t.take(s.began)
	}()
	return s
}

// Ready returns a channel that is closed once the snapshot is taken.
func (s *Span) Ready() <-chan struct{} { return s.ready }

// HasWrites reports whether any write was announced.
func (s *Span) HasWrites() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.writes) > 0
}

// Wrote announces a write that is about to happen.
func (s *Span) Wrote(op interceptors.Op, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := Stat(filepath.Join(s.tree.project.Root, name))
	w := s.writes[name]
	switch {
	case w == nil && len(s.writes) >= maxWrites:
		return
	case w == nil:
		w = &write{}
		if !s.changedWithFolder(name, now, false) {
			w.before = new(s.tree.copy(name))
			s.originOf(*w.before)
		} else {
			s.noteMove(name, w)
		}
		s.writes[name] = w
	default:
		w.shared = w.shared || s.disturbed(name, w)
		if now.Exists() && now.fileStat.inode != w.found.fileStat.inode && len(w.passed) < maxPassed {
			w.passed = append(w.passed, s.tree.copy(name))
		}
		s.noteMove(name, w)
	}
	w.at, w.found, w.after = time.Now(), now, nil
	if op == interceptors.Delete {
		w.deleted = true
	} else if !now.Exists() && !isFullFolder(filepath.Join(s.tree.project.Root, name)) {
		w.arrived = w.at
	}
	s.pending[name] = w
}

// disturbed reports whether another hand may have changed a file since the
// agent's last write to it came to rest.
func (s *Span) disturbed(name string, w *write) bool {
	if w.after == nil {
		return false
	}
	now := Stat(filepath.Join(s.tree.project.Root, name))
	return now.fileStat != w.after.fileStat && !s.changedWithFolder(name, now, false) &&
		!s.mayBeUnannounced(now, w.after.ChangedAt()) && !w.after.sameContent(s.tree.copy(name))
}

// changedWithFolder reports whether an announced operation on a folder above
// name explains how it stands now. With loosely set, a folder that a command
// line named explains what that line may have done below it.
func (s *Span) changedWithFolder(name string, now Version, loosely bool) bool {
	for dir := path.Dir(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
		w := s.writes[dir]
		switch {
		case w == nil:
		case loosely && s.mayBeUnannounced(now, w.at), w.deleted && !now.Exists():
			return true
		case now.Exists() && now.ChangedAt().Before(w.arrived):
			// Moving a folder leaves its files' times alone, so they are older
			// than its arrival.
			return true
		}
	}
	return false
}

func isFullFolder(path string) bool {
	dir, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return false
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(1)
	return len(names) > 0
}
