package keep

import (
	"maps"
	"sync"
	"sync/atomic"
)

// leastLinked is the size from which a link is worth more than a copy.
const leastLinked = 256 << 10

// links has the versions that a session kept by a hard link, until they are hashed.
type links struct {
	store Store
	// hashing is held while the links whose files have gone are hashed.
	hashing sync.Mutex
	closed  atomic.Bool

	mu      sync.Mutex
	byInode map[uint64]Version
}

func (l *links) add(v Version) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byInode[v.fileStat.inode] = v
}

func (l *links) all() map[uint64]Version {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.byInode)
}

// hash leaves a version that it fails on as it is, which can be opened for as long as it is unchanged.
func (l *links) hash(v Version) {
	_ = l.store.hashLinked(v)
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.byInode, v.fileStat.inode)
}

// unshare makes a real copy of a file that was to go, and is about to be written after all.
func (l *links) unshare(file Version) {
	l.mu.Lock()
	v, linked := l.byInode[file.fileStat.inode]
	l.mu.Unlock()
	if linked && l.store.stillShared(v) {
		l.hash(v)
	}
}

// unshareAll makes real copies of the files that have not gone.
func (l *links) unshareAll() {
	for _, v := range l.all() {
		l.unshare(v)
	}
}

// hashLater hashes the files that have gone, in the background.
func (l *links) hashLater() {
	pending := l.all()
	if len(pending) == 0 {
		return
	}
	go func() {
		l.hashing.Lock()
		defer l.hashing.Unlock()
		for _, v := range pending {
			if !l.closed.Load() && !l.store.stillShared(v) {
				l.hash(v)
			}
		}
	}()
}

// close keeps nobody waiting for hashes that can be done without.
func (l *links) close() {
	l.closed.Store(true)
	l.hashing.Lock()
	defer l.hashing.Unlock()
	l.unshareAll()
}
