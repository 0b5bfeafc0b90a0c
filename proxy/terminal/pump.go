package terminal

import (
	"errors"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	noFD    = -1
	forever = time.Duration(-1)
)

// pump is a goroutine that waits on descriptors and can be stopped at once,
// without taking another byte. Its owner may touch its state while it is stopped.
type pump struct {
	wakeRead, wakeWrite *os.File
	wake                int
	sleeper             *sleeper
	// rescue runs before a panic ends the process.
	rescue   func()
	stopping atomic.Bool
	done     chan struct{}
}

// newPump returns a pump that reads from source.
func newPump(source int, rescue func()) (*pump, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pump{wakeRead: r, wakeWrite: w, wake: int(r.Fd()), rescue: rescue}
	if p.sleeper, err = newSleeper(source, p.wake); err != nil {
		r.Close()
		w.Close()
		return nil, err
	}
	return p, nil
}

// next waits for the source, and returns false if the pump is to stop instead.
func (p *pump) next() bool {
	p.sleeper.sleep()
	return !p.stopping.Load()
}

func (p *pump) start(work func()) {
	p.stop()
	done := make(chan struct{})
	p.done = done
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				p.rescue()
				panic(fault)
			}
			close(done)
		}()
		work()
	}()
}

func (p *pump) stop() {
	if p.done == nil {
		return
	}
	var token [1]byte
	p.stopping.Store(true)
	_, _ = p.wakeWrite.Write(token[:])
	<-p.done
	_, _ = p.wakeRead.Read(token[:])
	p.stopping.Store(false)
	p.done = nil
}

func (p *pump) close() {
	p.stop()
	p.sleeper.close()
	p.wakeRead.Close()
	p.wakeWrite.Close()
}

// await waits until in or wake can be read or out can be written, and reports
// whether in can. It uses select because poll does not work on macOS's terminals.
func await(in, out, wake int, limit time.Duration) bool {
	for deadline := time.Now().Add(limit); ; {
		var reads, writes unix.FdSet
		watch(&reads, in)
		watch(&reads, wake)
		watch(&writes, out)
		var timeout *unix.Timeval
		if limit != forever {
			timeout = new(unix.NsecToTimeval(max(0, time.Until(deadline)).Nanoseconds()))
		}
		_, err := unix.Select(max(in, out, wake)+1, &reads, &writes, nil, timeout)
		if !errors.Is(err, unix.EINTR) {
			// After any other error, the caller's read will say what is wrong.
			return in != noFD && (err != nil || reads.IsSet(in))
		}
	}
}

func watch(set *unix.FdSet, fd int) {
	if fd != noFD {
		set.Set(fd)
	}
}

// readSome returns zero bytes where none are ready. The end shows as EIO on
// Linux and as an empty read on macOS.
func readSome(fd int, buffer []byte) (n int, open bool) {
	n, err := quickRead(fd, buffer)
	if err != nil {
		return 0, passing(err)
	}
	return n, n > 0
}

func passing(err error) bool { return errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) }

// post leaves a mark on a channel with room for one.
func post(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}
