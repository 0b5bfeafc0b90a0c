package recorder

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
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
	// retryEvery is how often a store that has no room is tried.
	retryEvery = time.Second
)

type change func(*database.Tx)

// batch is changes that are committed together.
type batch struct {
	changes []change
	durable bool
	done    chan struct{}
	// stored is final once done is closed.
	stored bool
}

// writer commits a session's changes in order, from one goroutine. Through a fault
// that may pass, such as a full disk, it holds them and tries again. After any other it drops them.
type writer struct {
	dir     dataDir
	fail    func(error)
	wake    chan struct{}
	stopped chan struct{}
	retry   *time.Timer
	// db and release, the session's hold on the store, belong to run.
	db      *sql.DB
	release func()

	mu     sync.Mutex
	next   *batch
	broken bool
	// failing is set while changes are held for another try.
	failing bool
	stalled bool
	closing bool
}

func startWriter(dir dataDir, session string, fail func(error)) *writer {
	w := &writer{dir: dir, fail: fail, wake: make(chan struct{}, 1), stopped: make(chan struct{}), next: newBatch()}
	w.retry = time.AfterFunc(retryEvery, w.kick)
	go w.run(session)
	return w
}

func newBatch() *batch { return &batch{done: make(chan struct{})} }

func (w *writer) run(session string) {
	defer close(w.stopped)
	defer w.disconnect()
	w.settle(newBatch(), w.connect(session))
	for closing := false; !closing; {
		<-w.wake
		w.mu.Lock()
		b, broken := w.next, w.broken
		w.next, closing = newBatch(), w.closing
		w.mu.Unlock()
		if broken {
			close(b.done)
			continue
		}
		err := w.connect(session)
		if err == nil && len(b.changes) > 0 {
			err = b.commit(w.db)
		}
		w.settle(b, err)
	}
}

// settle ends one try at a batch.
func (w *writer) settle(b *batch, err error) {
	defer close(b.done)
	w.mu.Lock()
	b.stored, w.stalled, w.failing = err == nil, false, database.MayPass(err)
	held := w.failing
	if w.broken = err != nil && !held; held {
		w.next.changes, w.next.durable = slices.Concat(b.changes, w.next.changes), b.durable || w.next.durable
		w.retry.Reset(retryEvery)
	}
	w.mu.Unlock()
	if held {
		w.fail(fmt.Errorf("%w; the record catches up if that passes before the session ends", w.dir.fault(err)))
	} else if err != nil {
		w.fail(w.dir.fault(err))
	}
}

// connect does whatever earlier calls have left undone.
func (w *writer) connect(session string) (err error) {
	if w.db == nil {
		if w.db, err = database.Open(w.dir.database()); err != nil {
			return err
		}
		w.db.SetMaxOpenConns(1)
	}
	if w.release == nil {
		w.release, err = w.dir.holdLock(session)
	}
	return err
}

func (w *writer) disconnect() {
	if w.release != nil {
		w.release()
	}
	if w.db != nil {
		w.db.Close()
	}
}

func (b *batch) commit(db *sql.DB) error {
	update := database.Transact
	if b.durable {
		update = database.Durably
	}
	return update(db, func(tx *database.Tx) {
		for _, apply := range b.changes {
			if apply(tx); tx.Failed() {
				return
			}
		}
	})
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

// exec queues one statement.
func (w *writer) exec(query string, args ...any) {
	w.add(func(tx *database.Tx) { tx.Exec(query, args...) })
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
	return !giveUp && b.stored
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
