package keep

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"guard/interceptors/files"
	"guard/interceptors/files/flock"
)

// ErrFull says that a copy would pass keep_max, or leave too little of the disk.
var ErrFull = errors.New("guard's store of copies is full, or its disk has under 1 GB free")

// leaveFree is how much of the disk guard never takes.
const leaveFree = 1_000_000_000

// locked runs change while no other process changes the store. The lock's file holds the size of the copies.
func (s Store) locked(change func(used *int64) error) error {
	if err := os.MkdirAll(s.in(), 0o700); err != nil {
		return err
	}
	f, err := flock.Open(s.in("size"), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	defer f.Close()
	var text [20]byte
	n, _ := f.ReadAt(text[:], 0)
	was, unknown := strconv.ParseInt(strings.TrimSpace(string(text[:n])), 10, 64)
	used := was
	if unknown != nil {
		used = total(s.objects())
	}
	err = change(&used)
	if used != was || unknown != nil {
		// A size that is out of date is put right before anything is evicted.
		_, _ = f.WriteAt(fmt.Appendf(nil, "%19d\n", used), 0)
	}
	return err
}

// diskRoom returns how many more bytes may be written. It is negative on a disk that is too full already.
func (s Store) diskRoom() int64 {
	var disk unix.Statfs_t
	if unix.Statfs(s.Data, &disk) != nil || disk.Blocks == 0 {
		return math.MaxInt64
	}
	free := int64(disk.Bavail * uint64(disk.Bsize))
	if s.UseReserve {
		return free
	}
	return free - leaveFree
}

// fault says why nothing at all can be kept, if that is so.
func (s Store) fault() error { return s.locked(func(*int64) error { return nil }) }

// object is one stored file, and what the journal says of it.
type object struct {
	path string
	size int64
	// named is the time of the last entry that names it.
	named time.Time
	// precious is set where it is a person's work, and inUse where an open task kept it.
	precious, inUse bool
}

func (s Store) objects() map[string]*object {
	objects := map[string]*object{}
	for _, dir := range []string{s.in(objectsDir), s.in(sealedDir)} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				path := filepath.Join(dir, entry.Name())
				objects[path] = &object{path: path, size: info.Size()}
			}
		}
	}
	return objects
}

func total(objects map[string]*object) (size int64) {
	for _, o := range objects {
		size += o.size
	}
	return size
}

// survey returns the objects as the entries describe them. current is the task that asks.
func (s Store) survey(entries []Entry, current string) map[string]*object {
	latest := map[string]string{}
	for _, e := range entries {
		latest[sessionOf(e.Task)] = e.Task
	}
	latest[sessionOf(current)] = current
	open := map[string]bool{current: true}
	for session, task := range latest {
		open[task] = open[task] || s.Running(session)
	}
	objects := s.objects()
	for _, e := range entries {
		if o := objects[s.object(e.Version)]; o != nil && e.Kind != Reopened {
			o.named, o.precious, o.inUse = e.Time, o.precious || e.precious(), o.inUse || open[e.Task]
		}
	}
	return objects
}

// Room returns how many bytes there is room for, by eviction too if e.Size needs that. With an error, nothing can be kept.
func (s Store) Room(e Entry) (room int64, err error) {
	err = s.locked(func(used *int64) error {
		if room = min(cmp.Or(s.Max, math.MaxInt64)-*used, s.diskRoom()); room >= e.Size {
			return nil
		}
		evictable, err := s.evictable(used, e)
		room = min(cmp.Or(s.Max, math.MaxInt64)-*used, s.diskRoom()) + total(evictable)
		return err
	})
	return room, err
}

// HasFile reports whether a small file's content is in the store, so that keeping it takes no room.
func (s Store) HasFile(path string) bool {
	v, _ := read(path, path)
	return v.Hash != "" && files.Exists(s.object(v))
}

// evictable returns the copies that may go to make room for e, and puts the store's size right.
func (s Store) evictable(used *int64, e Entry) (map[string]*object, error) {
	entries, err := s.All()
	if err != nil {
		return nil, err
	}
	objects := s.survey(entries, e.Task)
	*used = total(objects)
	maps.DeleteFunc(objects, func(_ string, o *object) bool { return o.inUse || o.precious && !e.precious() })
	return objects, nil
}

// fits reports whether e.Size more bytes could be kept for e. With evict set it makes the room.
func (s Store) fits(e Entry, evict bool) (fits bool) {
	err := s.locked(func(used *int64) error {
		fits = s.makeRoom(used, e, e.Size, evict)
		return nil
	})
	return err == nil && fits
}

// makeRoom reports whether there is room for e, of which some bytes are still to be written,
// once the oldest ended tasks' copies have gone. A person's work goes last, and only for a person's work.
func (s Store) makeRoom(used *int64, e Entry, unwritten int64, evict bool) bool {
	lacking := func() int64 {
		return max(*used+e.Size-cmp.Or(s.Max, math.MaxInt64), unwritten-s.diskRoom())
	}
	if lacking() <= 0 {
		return true
	}
	objects, err := s.evictable(used, e)
	if err != nil {
		return false
	}
	need := lacking()
	if enough := total(objects) >= need; !enough || !evict || need <= 0 {
		return enough
	}
	// A little more goes, so that a store at its limit is not surveyed for every file.
	spare := s.Max / 50
	for _, o := range slices.SortedFunc(maps.Values(objects), evictionOrder) {
		if need <= -spare || need <= 0 && o.precious {
			break
		}
		if os.Remove(o.path) == nil {
			need, *used = need-o.size, *used-o.size
		}
	}
	return need <= 0
}

func evictionOrder(a, b *object) int {
	switch {
	case a.precious == b.precious:
		return a.named.Compare(b.named)
	case a.precious:
		return 1
	}
	return -1
}

// Forget removes some sessions' journals, and the copies that no other names. It
// returns their size. With dryRun set it only counts.
func (s Store) Forget(sessions []string, dryRun bool) (freed int64, err error) {
	if !files.Exists(s.in()) {
		return 0, nil
	}
	forgotten := map[string]bool{}
	for _, session := range sessions {
		forgotten[session] = true
	}
	err = s.locked(func(used *int64) error {
		entries, err := s.All()
		if err != nil {
			return err
		}
		unnamed := s.survey(slices.DeleteFunc(entries, func(e Entry) bool { return forgotten[sessionOf(e.Task)] }), "")
		*used = total(unnamed)
		maps.DeleteFunc(unnamed, func(_ string, o *object) bool { return !o.named.IsZero() })
		if freed = total(unnamed); dryRun {
			return nil
		}
		for _, session := range sessions {
			err = cmp.Or(err, ignoreAbsent(os.Remove(s.journal(session))), os.RemoveAll(s.in(heldDir, session)))
		}
		for path := range unnamed {
			err = cmp.Or(err, os.Remove(path))
		}
		*used -= freed
		s.dropDeadAliases()
		return err
	})
	return freed, err
}

func (s Store) dropDeadAliases() {
	entries, _ := os.ReadDir(s.in(objectsDir))
	for _, entry := range entries {
		if path := s.in(objectsDir, entry.Name()); !entry.Type().IsRegular() && !files.Exists(path) {
			os.Remove(path)
		}
	}
}

// Expire forgets the sessions that have kept nothing since a time, and what killed ones left half done.
func (s Store) Expire(oldest time.Time) error {
	var old []string
	for _, dir := range []string{journalDir, heldDir, tempDir} {
		entries, _ := os.ReadDir(s.in(dir))
		for _, entry := range entries {
			session, path := sessionOf(entry.Name()), s.in(dir, entry.Name())
			info, err := entry.Info()
			switch {
			case err != nil || s.Running(session):
			case dir == heldDir && !files.Exists(s.journal(session)), dir == tempDir && time.Since(info.ModTime()) > 24*time.Hour:
				_ = os.RemoveAll(path)
			case dir == journalDir && info.ModTime().Before(oldest):
				old = append(old, session)
			}
		}
	}
	if len(old) == 0 {
		return nil
	}
	_, err := s.Forget(old, false)
	return err
}
