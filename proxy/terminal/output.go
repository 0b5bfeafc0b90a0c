package terminal

import (
	"bytes"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"guard/proxy/terminal/internal/escape"
)

const (
	// maxHeld is how much output may wait behind a question before the agent has to.
	maxHeld = 4 << 20
	// maxQueued is more than a pty can hold.
	maxQueued = 256 << 10
	// quietSpell and drainLimit bound the wait for the agent's children to finish writing.
	quietSpell = 10 * time.Millisecond
	drainLimit = 200 * time.Millisecond
	// restLimit bounds the wait for the agent to finish a sequence or a frame.
	restLimit = 500 * time.Millisecond
)

// output is the pty, and the relay from it to the user's terminal.
type output struct {
	*pump
	user   *userTerminal
	events *events
	file   *os.File
	master int
	buffer []byte

	screen escape.Screen
	title  title
	// relayed counts reads, so that others can tell whether the agent has drawn.
	relayed atomic.Uint64
	// holding keeps output in held, while a question has the screen.
	holding bool
	held    []byte
	// copied is the modes that the pty was last given, and size the user's size.
	copied unix.Termios
	size   unix.Winsize

	sinkLock sync.Mutex
	sink     Sink
}

// openOutput returns a pty that is set up like the user's terminal, and its slave.
func openOutput(user *userTerminal, sink Sink, events *events) (*output, *os.File, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return nil, nil, fmt.Errorf("open a pty: %w", err)
	}
	pump, err := newPump(int(master.Fd()), user.restore)
	if err != nil {
		master.Close()
		slave.Close()
		return nil, nil, err
	}
	o := &output{
		pump: pump, user: user, events: events, sink: sink,
		file: master, master: int(master.Fd()), buffer: make([]byte, 64<<10), size: user.size(),
	}
	_ = unix.SetNonblock(o.master, true)
	o.setModes(getModes(user.fd))
	o.setSize(o.size)
	o.record(func(sink Sink) { sink.Resize(cells(o.size)) })
	return o, slave, nil
}

func (o *output) close() {
	o.pump.close()
	o.file.Close()
}

func (o *output) setModes(modes unix.Termios) {
	setModes(o.master, modes)
	o.copied = getModes(o.master)
}

// modesTouched reports whether the agent has set the pty's modes.
func (o *output) modesTouched() bool { return getModes(o.master) != o.copied }

func (o *output) setSize(size unix.Winsize) {
	_ = unix.IoctlSetWinsize(o.master, unix.TIOCSWINSZ, &size)
}

// resize gives the pty the size of the user's terminal.
func (o *output) resize() {
	oldCols, oldRows := cells(o.size)
	o.size = o.user.size()
	if cols, rows := cells(o.size); cols != oldCols || rows != oldRows {
		o.record(func(sink Sink) { sink.Resize(cols, rows) })
	}
	o.setSize(o.size)
}

// record drops a sink that panics: a fault there may cost the recording only.
func (o *output) record(call func(Sink)) {
	o.sinkLock.Lock()
	defer o.sinkLock.Unlock()
	defer func() {
		if recover() != nil {
			o.sink = nil
		}
	}()
	if o.sink != nil {
		call(o.sink)
	}
}

func (o *output) relay() {
	// After a large read there is most likely more.
	const large = 1024
	for n, open := 0, true; open && len(o.held) < maxHeld; n, open = o.take() {
		if o.stopping.Load() || n < large && !o.next() {
			return
		}
	}
}

// take passes on what one read gives.
func (o *output) take() (n int, open bool) {
	if n, open = readSome(o.master, o.buffer); n == 0 {
		return 0, open
	}
	data := o.buffer[:n]
	o.relayed.Add(1)
	if o.holding {
		o.held = append(o.held, data...)
	} else {
		o.show(data)
	}
	o.record(func(sink Sink) { sink.Output(data) })
	return n, true
}

func (o *output) show(data []byte) {
	shown := data
	if o.user.addsReturns() {
		// The pty has added them already.
		shown = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		// An agent that blocks SIGTTOU can ask for the keyboard without being stopped.
		if o.modesTouched() {
			post(o.events.keysWanted)
		}
	}
	if !o.user.write(shown) {
		post(o.events.terminalGone)
	}
	before := o.screen.Modes
	if o.screen.Follow(data); o.screen.Modes != before {
		o.events.link.send(message{Kind: screenChanged, Text: o.screen.Undo()})
	}
	o.keepTitle(data)
}

// drain passes on what is queued, and what follows it within quiet. A server
// that the agent left running may hold the pty for ever, so the end of the file
// is nothing to wait for.
func (o *output) drain(quiet time.Duration) {
	deadline := time.Now().Add(drainLimit)
	for total := 0; total < maxQueued; {
		n, open := o.take()
		total += n
		if n == 0 && (!open || time.Now().After(deadline) || !await(o.master, noFD, noFD, quiet)) {
			return
		}
	}
}

// hold keeps further output from the screen, starting between two sequences.
// It returns false where the agent left one unfinished.
func (o *output) hold() bool {
	o.drain(quietSpell)
	for deadline := time.Now().Add(restLimit); !o.screen.AtRest() && time.Now().Before(deadline); {
		if await(o.master, noFD, noFD, quietSpell) {
			o.take()
		}
	}
	o.holding = true
	return o.screen.AtRest()
}

func (o *output) release() {
	o.show(o.held)
	o.holding, o.held = false, nil
}
