// Package witness tells the session's writes from other people's, where each of the session's is announced.
//
// The kernel queues what happens to a watched file, in order. A change that no announcement accounts for
// is somebody else's. Once a write is over, the file's stamp says the same, and the watch is given back.
// Paths are absolute.
package witness

import (
	"maps"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors/files"
)

// Finding says who last changed a file.
type Finding uint8

// The findings.
const (
	// Unannounced is for a file that the session has not written.
	Unannounced Finding = iota
	// Own is for one that nobody else has changed since the session's last write was announced.
	Own
	// Unsure is for one that most likely is. That is a reason for a copy, and none for a question.
	Unsure
	// Saved is for one that somebody else has changed since.
	Saved
)

// Witness is safe for concurrent use. The zero value is ready, and nil has seen nothing.
type Witness struct {
	queue queue

	mu     sync.Mutex
	byPath map[string]*write
	// live holds the writes that are not over, by where their events come from.
	live map[source]map[*write]bool
	// adding counts the watches that are asked for and not yet in live.
	adding  int
	resting *time.Timer
}

// write is the last one that was announced for a path.
type write struct {
	path   string
	at     time.Time
	source source
	// watched is the inode of the file or, where that is still to be made, of its folder.
	watched uint64
	// before is the file at the announcement, and left the file once the write is over.
	before, left stamp
	over         bool
	// opens counts the session's descriptors that are not yet closed.
	opens int
	// unborn is set until a new file is made, and begun from the first event.
	unborn, begun bool
	finding       Finding
}

// stamp changes when a file is written or replaced. An absent file has the zero stamp.
type stamp struct {
	inode          uint64
	size, modified int64
}

func stampOf(path string) (_ stamp, otherNames bool) {
	var st unix.Stat_t
	if unix.Lstat(path, &st) != nil {
		return stamp{}, false
	}
	return stamp{st.Ino, st.Size, st.Mtim.Nano()}, st.Nlink > 1
}

// Opens announces that the session is about to make a file, or to write to it in place.
func (w *Witness) Opens(path string) {
	next, target := &write{path: path, opens: 1, finding: Own}, path
	if next.before, _ = stampOf(path); next.before == (stamp{}) {
		next.unborn, next.source.name, target = true, filepath.Base(path), filepath.Dir(path)
	}
	// The call will fail, and a save would then look like it.
	if unix.Access(target, unix.W_OK) != nil {
		next.finding = Unsure
	}
	w.expect(next, target, path)
}

// Moves announces that the session is about to rename a file.
func (w *Witness) Moves(from, to string) {
	next := &write{path: to, finding: Own}
	next.before, _ = stampOf(to)
	if _, shared := stampOf(from); shared || w.Look(from) > Own {
		next.finding = Unsure
	}
	w.expect(next, from, from)
}

// MovesFolder announces that the session is about to rename a folder. Watches follow it by themselves.
func (w *Witness) MovesFolder(from, to string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	moved := map[string]*write{}
	maps.DeleteFunc(w.byPath, func(path string, known *write) bool {
		if files.Contains(from, path) {
			known.path, known.at = to+path[len(from):], time.Now()
			moved[known.path] = known
			return true
		}
		return files.Contains(to, path)
	})
	maps.Copy(w.byPath, moved)
}

// expect watches target for a write to the file that has been known as last.
func (w *Witness) expect(next *write, target, last string) {
	w.mu.Lock()
	w.adding++
	w.mu.Unlock()
	// The mount may be silent, so the lock is not held.
	watched, _ := stampOf(target)
	watch, err := w.queue.watch(target)
	wasOpen := next.source.name == "" && files.OpenForWriting(target)

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.adding--; w.live == nil {
		w.byPath, w.live = map[string]*write{}, map[source]map[*write]bool{}
	}
	w.drain()
	next.at, next.watched, next.source.watch = time.Now(), watched.inode, watch
	// Another of the session's processes may have the file open, or be about to.
	if earlier := w.byPath[last]; earlier != nil && (wasOpen || earlier.finding == Own) {
		next.opens += earlier.opens
	} else if wasOpen && last != next.path {
		// Output was moved in, whose open was not announced.
		next.opens, next.finding = 1, Unsure
	}
	if err != nil {
		next.finding = Unsure
	}
	if replaced := w.byPath[next.path]; replaced != nil {
		delete(w.live[replaced.source], replaced)
	}
	if w.live[next.source] == nil {
		w.live[next.source] = map[*write]bool{}
	}
	w.byPath[next.path], w.live[next.source][next] = next, true
	w.restLater()
}

// Look says who last changed the file.
func (w *Witness) Look(path string) Finding {
	if w == nil {
		return Unannounced
	}
	w.mu.Lock()
	w.drain()
	known := w.byPath[path]
	if known == nil {
		w.mu.Unlock()
		return Unannounced
	}
	was := *known
	w.mu.Unlock()

	seen := was.examine()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.drain()
	return max(seen.finding, known.finding)
}

// sight is what the disk says of a write, and no event does.
type sight struct {
	finding Finding
	now     stamp
	open    bool
}

func (w write) examine() sight {
	now, otherNames := stampOf(w.path)
	seen := sight{Own, now, !w.over && files.OpenForWriting(w.path)}
	byFolder := w.source.name != ""
	switch {
	case w.over && now != w.left:
		seen.finding = Saved
	case w.over, now == stamp{}:
	case !byFolder && now.inode != w.watched && now != w.before:
		seen.finding = Saved
	case seen.open && w.opens == 0:
		// Either somebody else is writing, or their close was taken for the session's.
		seen.finding = Unsure
	case byFolder:
		// A folder's watch sees no write by another name, and moves with the folder.
		if folder, _ := stampOf(filepath.Dir(w.path)); otherNames || folder.inode != w.watched {
			seen.finding = Unsure
		}
	}
	return seen
}
