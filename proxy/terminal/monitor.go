package terminal

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// statusAbandoned is the front's status where a session returns without Release.
const statusAbandoned = 125

// Only during init is the main goroutine sure to be on the main thread, where
// waitChild must run.
func init() {
	if os.Getenv(handoffVariable) != "" {
		runtime.LockOSThread()
	}
}

// Monitor is the supervisor's hold on the agent and on the front. Its methods
// may be called from any goroutine.
type Monitor struct {
	link *link
	// calls are run on the main thread, which alone touches parent.
	calls  chan func()
	parent parent
	// done is closed when the main thread has stopped serving.
	done chan struct{}
	// unheard is closed once the front is gone or has been released.
	unheard       chan struct{}
	stopHearing   func()
	interactive   atomic.Bool
	lastInterrupt atomic.Pointer[time.Time]

	lastID atomic.Int64
	// replies holds a chan Reply for each request that waits for one, by its id.
	replies sync.Map
}

// Supervise runs session in a process that Run started, and returns when it does.
// Call it from the main goroutine, before reading the environment or starting any
// process. It keeps the main thread for reaping, so session may use os/exec freely.
func Supervise(session func(*Monitor)) error {
	var h handoff
	if json.Unmarshal([]byte(os.Getenv(handoffVariable)), &h) != nil || h.Link == 0 {
		return errors.New("the supervisor is started by guard itself")
	}
	_ = os.Unsetenv(handoffVariable)
	m := &Monitor{calls: make(chan func()), done: make(chan struct{}), unheard: make(chan struct{})}
	m.stopHearing = sync.OnceFunc(func() { m.interactive.Store(false); close(m.unheard) })
	m.interactive.Store(h.Terminal != 0)

	signals, children := make(chan os.Signal, 32), make(chan os.Signal, 1)
	// These are caught, not ignored, which the agent would inherit.
	catch(signals, forwarded[:]...)
	catch(signals, unix.SIGTSTP, unix.SIGPIPE, unix.SIGWINCH)
	signal.Notify(children, unix.SIGCHLD)
	m.link = newLink(h.Link)
	if err := m.parent.attach(h, m.link); err != nil {
		return fmt.Errorf("set up the supervisor: %w", err)
	}
	finished := make(chan struct{})
	go func() {
		session(m)
		m.Release(Exit{Code: statusAbandoned})
		close(finished)
	}()
	m.serve(signals, children, finished)
	close(m.done)
	m.parent.takeForeground()
	return nil
}

func (m *Monitor) serve(signals, children <-chan os.Signal, finished <-chan struct{}) {
	p, messages := &m.parent, m.link.in
	for {
		select {
		case <-finished:
			return
		case call := <-m.calls:
			call()
		case <-children:
			p.reap()
		case sig := <-signals:
			p.caught(sig.(unix.Signal))
		case <-p.recheck:
			p.reap()
		case received, open := <-messages:
			if open {
				m.receive(received)
				continue
			}
			messages = nil
			m.stopHearing()
			p.frontEnded()
		}
	}
}

func (m *Monitor) receive(received message) {
	switch received.Kind {
	case reply:
		if answers, waiting := m.replies.LoadAndDelete(received.ID); waiting {
			answers.(chan Reply) <- Reply{Answer: received.Answer, Reason: received.Text}
		}
	case interrupted:
		m.lastInterrupt.Store(new(time.Now()))
	case hungUp:
		m.interactive.Store(false)
		fallthrough
	default:
		m.parent.receive(received)
	}
}

func (m *Monitor) onMainThread(call func()) {
	returned := make(chan struct{})
	select {
	case m.calls <- func() { call(); close(returned) }:
		<-returned
	case <-m.done:
	}
}

// Start starts the agent, or the launcher that will become it, on the user's
// streams. Never call cmd.Wait. After a failure it may be called again.
func (m *Monitor) Start(cmd *exec.Cmd) (err error) {
	m.onMainThread(func() { err = m.parent.start(cmd) })
	return err
}

// Wait returns once the started agent has ended.
func (m *Monitor) Wait() Exit {
	<-m.parent.ended
	return m.parent.exit
}

// HasDescendants reports whether the agent, or anything that it left, is still
// running. On macOS it sees only the agent's own process group, under a pty.
func (m *Monitor) HasDescendants() (has bool) {
	m.onMainThread(func() { has = m.parent.reap() })
	return has
}

// WaitDescendants returns once all that the agent left running has ended.
func (m *Monitor) WaitDescendants() {
	if m.HasDescendants() {
		<-m.parent.alone
	}
}

// Release makes Run return exit, and lets go of the user's descriptors. It also
// serves where no agent was started. Only the first call counts.
func (m *Monitor) Release(exit Exit) {
	m.stopHearing()
	m.onMainThread(func() { m.parent.release(exit) })
	m.link.flush()
}

// LastInterrupt returns when the user last pressed Ctrl-C, or the zero time.
func (m *Monitor) LastInterrupt() time.Time {
	if at := m.lastInterrupt.Load(); at != nil {
		return *at
	}
	return time.Time{}
}
