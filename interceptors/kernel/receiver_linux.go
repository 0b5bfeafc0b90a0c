package kernel

import (
	"sync/atomic"
	"time"
)

// lookEvery is how often a busy receiver is looked at. A call that it holds at two looks in a row is slow.
const lookEvery = 2 * time.Millisecond

// receiver takes notifications and handles each on the spot, since a goroutine for each
// would double the cost. Nothing says beforehand that a path lies on a silent mount, so a
// call that turns out slow keeps its goroutine, and a new one takes over the receiving.
type receiver struct {
	listener *listener
	handle   func(*notification)
	ended    chan error

	// held is the number of the call in hand, and 0 between calls. Whoever clears it receives the next.
	held atomic.Uint64
	// watched is set while a look is due, so that an idle session wakes nobody.
	watched atomic.Bool
}

// receiveAll returns once no process is left. Slow calls may still be in hand.
func receiveAll(l *listener, handle func(*notification)) error {
	r := &receiver{listener: l, handle: handle, ended: make(chan error)}
	go r.receive(1)
	return <-r.ended
}

func (r *receiver) receive(number uint64) {
	var n notification
	for ; ; number++ {
		if ok, err := r.listener.next(&n); !ok {
			r.ended <- err
			return
		}
		r.held.Store(number)
		r.watch(0)
		r.handle(&n)
		if !r.held.CompareAndSwap(number, 0) {
			return
		}
	}
}

// watch sees to it that a look follows. seen is the call that was in hand at the last one.
func (r *receiver) watch(seen uint64) {
	if r.watched.Swap(true) {
		return
	}
	time.AfterFunc(lookEvery, func() {
		r.watched.Store(false)
		switch held := r.held.Load(); {
		case held == 0:
		case held != seen:
			r.watch(held)
		case r.held.CompareAndSwap(held, 0):
			r.receive(held + 1)
		}
	})
}
