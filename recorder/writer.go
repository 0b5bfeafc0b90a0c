package recorder

import (
	"database/sql"
	"errors"
	"sync"
	"time"

	"guard/recorder/internal/database"
)

const (
	// batchDelay and batchSize say when queued changes are committed.
	batchDelay = 100 * time.Millisecond
	batchSize  = 256
	// maxQueued bounds memory while another process holds the store.
	maxQueued = 4096
	// storePatience is the longest that the agent's work waits for the store.
	storePatience = 10 * time.Second
)

type change func(*sql.Tx) error

// batch is changes that are committed together.
type batch struct {
	changes []change
	durable bool
	done    chan struct{}
}

// writer commits a session's changes in order, from one goroutine. After a
// fault it drops them.
type writer struct {
	dir     dataDir
	fail    func(error)
	wake    chan struct{}
	stopped chan struct{}

	mu      sync.Mutex
	next    *batch
	broken  bool
	stalled bool
	closing bool
}

func startWriter(dir dataDir, session string, fail func(error)) *writer {
	w := &writer{dir: dir, fail: fail, wake: make(chan struct{}, 1), stopped: make(chan struct{}), next: newBatch()}
	go w.run(session)
	return w
}

func newBatch() *batch { return &batch{done: make(chan struct{})} }

func (w *writer) run(session string) {
	defer close(w.stopped)
	db, err := database.Open(w.dir.database())
	if err == nil {
		defer db.Close()
		db.SetMaxOpenConns(1)
		var release func()
		if release, err = w.dir.holdLock(session); err == nil {
			defer release()
		}
	}
	for closing := false; !closing; {
		if err != nil {
			w.stop(err)
		}
		<-w.wake
		w.mu.Lock()
		b := w.next
		w.next, closing = newBatch(), w.closing
		w.mu.Unlock()
		if err == nil && len(b.changes) > 0 {
			if err = b.commit(db); err != nil {
				w.stop(err)
			}
		}
		w.mu.Lock()
		w.stalled = false
		w.mu.Unlock()
		close(b.done)
	}
}

func (b *batch) commit(db *sql.DB) error {
	update := database.Update
	if b.durable {
		update = database.Durably
	}
	return update(db, func(tx *sql.Tx) error {
		for _, apply := range b.changes {
			if err := apply(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (w *writer) stop(err error) {
	w.mu.Lock()
	w.broken = true
	w.mu.Unlock()
	w.fail(w.dir.fault(err))
}

func (w *writer) hasStopped() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.broken
}

func (w *writer) kick() {
	select {
	case w.wake <- struct{}{}:
	default:
	}
}

// add queues a change that is committed within batchDelay.
func (w *writer) add(c change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken || w.closing {
		return
	}
	w.next.changes = append(w.next.changes, c)
	switch len(w.next.changes) {
	case 1:
		time.AfterFunc(batchDelay, w.kick)
	case batchSize:
		w.kick()
	}
}

// full reports whether a change that can be spared should be.
func (w *writer) full() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.next.changes) >= maxQueued
}

// flush waits until all that is queued is committed, and reports whether it was.
func (w *writer) flush(durable bool) bool {
	w.mu.Lock()
	b, giveUp := w.next, w.stalled || w.closing
	b.durable = b.durable || durable
	w.mu.Unlock()
	if giveUp {
		return false
	}
	w.kick()
	select {
	case <-b.done:
	case <-time.After(storePatience):
		giveUp = true
		w.fail(w.dir.fault(errors.New("another program is holding it, or the disk does not answer")))
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stalled = w.stalled || giveUp
	return !giveUp && !w.broken
}

// close commits what is left and closes the store.
func (w *writer) close() {
	w.mu.Lock()
	w.closing = true
	stalled := w.stalled
	w.mu.Unlock()
	if w.kick(); !stalled {
		<-w.stopped
	}
}
