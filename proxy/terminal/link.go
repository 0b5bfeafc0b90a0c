package terminal

import (
	"encoding/json"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// handoffVariable carries a handoff to the supervisor, which removes it.
const handoffVariable = "GUARD_TERMINAL"

// handoff names descriptors that the supervisor inherits, under whatever numbers
// were free: any fixed number might be one that the user meant for the agent.
// Zero means none.
type handoff struct {
	Link   int
	Master int
	// Terminal is the user's terminal, to restore should the front be killed.
	Terminal int
	// Slave is which of the standard descriptors is the pty, where there is one.
	Slave int
	// Keyboard means that the agent starts in the foreground of the pty.
	Keyboard bool
}

type kind uint8

const (
	// From the supervisor.
	started kind = iota + 1
	stopped
	exited
	released
	notice
	ask
	withdraw
	status

	// From the front.
	reply
	signalled
	keyboard
	resumed
	interrupted
	hungUp
	modesChanged
	screenChanged
)

// message is all that passes between front and supervisor. Of keystrokes it holds only the reason for a no.
type message struct {
	Kind kind
	// ID pairs a reply or a withdrawal with its question or notice.
	ID     int            `json:",omitzero"`
	Pid    int            `json:",omitzero"`
	Signal syscall.Signal `json:",omitzero"`
	// Group means that Signal was sent to the whole job.
	Group bool `json:",omitzero"`
	// Keyboard means that the front is relaying keys.
	Keyboard  bool        `json:",omitzero"`
	Survivors bool        `json:",omitzero"`
	Exit      Exit        `json:",omitzero"`
	Text      string      `json:",omitzero"`
	Answer    Answer      `json:",omitzero"`
	Question  *Question   `json:",omitzero"`
	Deadline  time.Time   `json:",omitzero"`
	Modes     *modeChange `json:",omitzero"`
}

// link is one end of the socket between front and supervisor. Each learns of the
// other's death from its closing.
type link struct {
	file *os.File
	// in is closed when the other end is.
	in chan message

	mu sync.Mutex
	// queue keeps send from blocking while the other process is stopped. Its first is being written.
	queue []message
	idle  sync.Cond
}

func socketPair() ([2]int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(pair[0])
		unix.CloseOnExec(pair[1])
	}
	return pair, err
}

func newLink(fd int) *link {
	// Without this, Close could not end a read in progress.
	_ = unix.SetNonblock(fd, true)
	l := &link{file: os.NewFile(uintptr(fd), "link"), in: make(chan message, 64)}
	l.idle.L = &l.mu
	go l.receive()
	return l
}

func (l *link) receive() {
	defer close(l.in)
	decoder := json.NewDecoder(l.file)
	for {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		l.in <- m
	}
}

func (l *link) send(m message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queue = append(l.queue, m); len(l.queue) == 1 {
		go l.write()
	}
}

func (l *link) write() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for ; len(l.queue) > 0; l.queue = l.queue[1:] {
		m := l.queue[0]
		l.mu.Unlock()
		// A failure means that the other end is gone, which receive reports.
		_ = json.NewEncoder(l.file).Encode(m)
		l.mu.Lock()
	}
	l.idle.Broadcast()
}

// flush waits until all that was sent has been written.
func (l *link) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.queue) > 0 {
		l.idle.Wait()
	}
}
