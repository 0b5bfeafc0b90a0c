package terminal

import (
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// recheckEvery is how often a background job looks whether it has the terminal:
// a shell sends no signal when it brings a running job to the foreground.
const recheckEvery = 100 * time.Millisecond

// pause stops both pumps, until the next arrange.
func (f *front) pause() {
	if f.in != nil {
		f.in.stop()
	}
	if f.out != nil {
		f.out.stop()
	}
}

// arrange sets the terminal's modes, the question shown and the pumps to suit
// the front's state. Every change of that state ends here.
func (f *front) arrange() {
	f.recheck = nil
	if f.user == nil {
		return
	}
	f.pause()
	foreground := f.user.foreground()
	relay, asking := f.out != nil && f.keysNeeded, len(f.waiting) > 0
	if !foreground && (relay || asking) {
		f.recheck = time.After(recheckEvery)
		if asking {
			f.announce()
		}
		relay, asking, f.view = false, false, nil
	}
	if !f.setRaw(relay || asking) {
		f.hangUp()
		return
	}
	f.setRelaying(relay)
	if asking && f.view == nil {
		f.openView()
	}
	if f.out != nil {
		if !asking {
			f.out.release()
		}
		f.out.start(f.out.relay)
	}
	switch in := f.in; {
	case asking:
		d, view := f.waiting[0], f.view
		in.start(func() { in.converse(d, view) })
	case relay:
		in.start(in.relay)
	}
}

// setRaw returns false where the terminal is gone.
func (f *front) setRaw(raw bool) bool {
	before := f.user.change
	if !raw {
		f.user.restore()
	} else if f.user.makeRaw(f.out == nil) != nil {
		return false
	}
	if f.user.change != before {
		f.link.send(message{Kind: modesChanged, Modes: f.user.change})
	}
	return true
}

// setRelaying keeps the agent in the background of the pty whenever it gets no
// keys. The kernel then stops it if it wants any, which is how the front knows.
func (f *front) setRelaying(relay bool) {
	if relay == f.relaying {
		return
	}
	f.relaying, f.in.master = relay, noFD
	if relay {
		f.in.master = f.out.master
		// A job started in the background saw the modes of the shell's line editor.
		if modes := f.user.change.Before; modes != f.out.copied && !f.out.modesTouched() {
			f.out.setModes(modes)
		}
		f.out.resize()
	} else {
		f.in.unsent = nil
	}
	f.link.send(message{Kind: keyboard, Keyboard: relay})
}

func (f *front) agentStopped(sig syscall.Signal) {
	forTerminal := sig == unix.SIGTTIN || sig == unix.SIGTTOU
	f.keysNeeded = f.keysNeeded || forTerminal
	switch {
	case f.user == nil:
	case !forTerminal:
		// Unlike SIGSTOP, this cannot stop a job that no shell would resume.
		f.suspend(unix.SIGTSTP)
	case !f.user.foreground() && !f.suspend(sig):
		// The job can neither have the terminal nor wait for it.
		f.hangUp()
	}
	f.resume()
}

// suspend stops the job as the agent has stopped, and reports whether it did.
func (f *front) suspend(sig syscall.Signal) bool {
	f.pause()
	f.closeView(Cancelled)
	f.out.drain(0)
	f.setRaw(false)
	f.setRelaying(false)
	if ignored(sig) {
		return false
	}
	if sig == unix.SIGTSTP {
		restoreDefault(sig)
		defer signal.Notify(f.signals, sig)
	}
	return stopJob(sig, f.continued)
}

func (f *front) resume() {
	if f.in != nil {
		f.in.away.Store(false)
	}
	if f.view != nil {
		// The shell may have written over the question while the job was stopped.
		f.pause()
		f.view.lines = nil
	}
	f.resize()
	f.arrange()
	f.link.send(message{Kind: resumed})
}

// resize holds a new size back from the agent while a question has the screen.
func (f *front) resize() {
	switch {
	case f.view != nil:
		f.arrange()
	case f.out != nil:
		f.out.resize()
	}
}

func (f *front) signalled(sig syscall.Signal) {
	switch sig {
	case unix.SIGWINCH:
		f.resize()
		return
	case unix.SIGTSTP:
		f.link.send(message{Kind: signalled, Signal: sig, Group: true})
		return
	case unix.SIGHUP:
		if f.user != nil && f.user.gone() {
			f.hangUp()
		}
	}
	group := f.witness.saw(sig)
	if group && sig == unix.SIGINT && f.user != nil && f.user.foreground() {
		f.link.send(message{Kind: interrupted})
		f.in.away.Store(false)
	}
	switch {
	case group && !f.hadPty:
		// The agent is in the same group.
	case sig == unix.SIGHUP && f.hupSent:
		// The shell is passing on the hang-up that the front saw first.
	default:
		f.link.send(message{Kind: signalled, Signal: sig, Group: group})
	}
}

// hangUp does to the pty what has happened to the user's terminal.
func (f *front) hangUp() {
	if f.user == nil {
		return
	}
	// As without guard, a job in the background gets SIGHUP only if its shell sends one.
	m := message{Kind: hungUp}
	if f.out != nil && (f.relaying || !f.user.gone()) {
		m.Signal, f.hupSent = unix.SIGHUP, true
	}
	f.pause()
	f.refuseAll(Nobody)
	f.dropTerminal()
	f.link.send(m)
}
