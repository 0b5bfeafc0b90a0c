package keep

import (
	"os"
	"path"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"guard/interceptors/engine/witness"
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
	task  string
	ready chan struct{}
	began time.Time
	first *snapshot

	mu      sync.Mutex
	writes  map[string]*write
	pending map[string]*write
	// settled holds the changes that [Span.Settle] has yet to return.
	settled []Change
	// byGit holds the writes of git's that have come to rest, until it is known whether they are a checkout.
	byGit map[string]*write
	// fresh holds the writes that were announced since a tool call last returned, where not all are.
	fresh map[string]*write
	// brought holds the files of a person's that were moved.
	brought map[moveStat]bool
	// made holds the inodes of the span's own files that it moved, as an editor does its temp file.
	made     map[uint64]bool
	commands []command
	// running is the span since the last start or end of a command, while one runs.
	running *Span
	ranMove atomic.Bool
	// turns has a channel for each path that is being worked on, which closes afterwards.
	turns map[string]chan struct{}
	// origins is by inode; see originOf.
	origins map[uint64]string
	// archives is by git folder.
	archives map[string]archived
	nested   nestedStatus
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
	// witness is that of the last announcement.
	witness *witness.Witness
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

	// announced is unset where all that is known is that it changed while a command ran,
	// and inferred is set where that is so of any of its changes.
	announced, inferred bool
	// written is unset where it was only ever named as being at stake.
	written bool
	// checkout is set while only git has written it, over nothing that git lacks.
	checkout bool
	// base is what a file that git wrote first goes back to if the session is killed. The span's end knows better.
	base *Version
	// rest is the file when the tool call that wrote it returned.
	rest *Version
	// doubtful is set where a command left it so, and a person's work may be in it all the same.
	doubtful bool
	// kept is the file when it was last kept, and owed when that was last called for.
	kept, owed fileStat
	// last is the task's own version, when it deleted that.
	last *Entry
}

// Begin starts a span of a task, and takes its snapshot in the background.
func (t *Tree) Begin(task string) *Span { return t.begin(task, true) }

// Probe starts a span that only marks the end of another.
func (t *Tree) Probe() *Span { return t.begin("", false) }

func (t *Tree) begin(task string, copying bool) *Span {
	s := &Span{
		tree: t, task: task, ready: make(chan struct{}), began: time.Now(), writes: map[string]*write{}, pending: map[string]*write{},
		nested: nestedStatus{map[string]string{}, map[string]*worktreeStatus{}},
		fresh:  map[string]*write{}, made: map[uint64]bool{}, origins: map[uint64]string{}, turns: map[string]chan struct{}{},
		brought: map[moveStat]bool{}, archives: map[string]archived{}, byGit: map[string]*write{},
	}
	go func() {
		defer close(s.ready)
		s.first = t.take(s.began, copying)
	}()
	return s
}

func (s *Span) isReady() bool {
	select {
	case <-s.ready:
		return true
	default:
		return false
	}
}

// needs adds the hashes of the content that the span may yet have to keep, and reports whether it knows them all.
func (s *Span) needs(hashes map[string]bool) bool {
	if !s.isReady() || len(s.turns) > 0 || s.running != nil && !s.running.needs(hashes) {
		return false
	}
	for _, v := range s.first.files {
		hashes[v.Hash] = true
	}
	for _, w := range s.writes {
		for _, v := range []*Version{w.before, w.base, w.after} {
			if v != nil {
				hashes[v.Hash] = true
			}
		}
		for _, v := range w.passed {
			hashes[v.Hash] = true
		}
		if w.last != nil {
			hashes[w.last.Hash] = true
		}
	}
	return true
}

// Ready returns a channel that is closed once the snapshot is taken.
func (s *Span) Ready() <-chan struct{} { return s.ready }

// HasWrites reports whether any write was announced.
func (s *Span) HasWrites() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.writes) > 0
}

// disturbed reports whether another hand may have changed a file since the
// agent's last write to it came to rest.
func (s *Span) disturbed(name string, w *write) bool {
	now := s.stat(name)
	if w.after == nil {
		return s.savedOver(name, w, now)
	}
	left := *w.after
	return now.fileStat != left.fileStat && !s.changedWithFolder(name, now, false) &&
		!s.mayBeUnannounced(now, left.ChangedAt()) && !left.sameContent(s.copySmall(name))
}

// savedOver reports whether somebody else is known to have changed a file since its last announcement.
func (s *Span) savedOver(name string, w *write, now Version) bool {
	if w.witness == nil || !w.changedTo(now) {
		return false
	}
	found := s.look(name, w)
	return found == witness.Saved || found == witness.Unannounced && !w.written
}

// changedTo reports whether the file was written or replaced since its last announcement.
func (w *write) changedTo(now Version) bool {
	return now.Exists() && (now.fileStat.inode != w.found.fileStat.inode || now.moveStat() != w.found.moveStat())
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
