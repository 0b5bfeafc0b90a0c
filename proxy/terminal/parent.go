package terminal

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// gracePeriod is how long an agent has to heed a signal before it gets a harder one.
const gracePeriod = 2 * time.Second

// parent is the supervisor as the agent's parent. Only the main thread touches it.
type parent struct {
	descriptors
	link *link
	// front is zero once that process has ended.
	front int
	// keyboard means that the agent belongs in the foreground of the pty.
	keyboard bool

	agent int
	// early is a signal that came before there was an agent to take it.
	early syscall.Signal
	// stopped is the agent's state, and mirrored means that the front was told to match it.
	stopped, mirrored bool
	// cutOff is when the front died with the agent running.
	cutOff   time.Time
	termSent bool
	recheck  <-chan time.Time

	exit Exit
	// ended is closed when the agent has ended, and alone when its descendants have too.
	ended, alone              chan struct{}
	over, childless, letLoose bool
}

func (p *parent) attach(h handoff, link *link) error {
	p.link, p.front, p.keyboard = link, os.Getppid(), h.Keyboard
	p.ended, p.alone = make(chan struct{}), make(chan struct{})
	if err := p.descriptors.attach(h); err != nil {
		return err
	}
	return becomeReaper()
}

func (p *parent) start(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	if attr := cmd.SysProcAttr; p.slave != 0 {
		// The kernel discards Ctrl-Z for a session leader's group, so the agent
		// needs a group of its own below one.
		attr.Setpgid, attr.Foreground, attr.Ctty = true, p.keyboard, p.slave
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	p.agent = cmd.Process.Pid
	p.link.send(message{Kind: started, Pid: p.agent})
	p.keepFromOthers()
	if p.slave == 0 {
		// The agent stays in the user's job, with its /dev/tty and its signals.
		// The supervisor and its checks leave, and are never stopped with it.
		_, _ = unix.Setsid()
	}
	signal.Ignore(unix.SIGTTOU, unix.SIGTTIN)
	if p.early != 0 {
		p.signal(p.early, false)
	}
	return nil
}

func (p *parent) running() bool { return p.agent != 0 && !p.over }

func (p *parent) signal(sig syscall.Signal, group bool) {
	switch {
	case p.agent == 0 && sig != unix.SIGTSTP && sig != unix.SIGCONT:
		p.early = sig
	case !p.running():
	case group && p.slave != 0:
		_ = unix.Kill(-p.agent, sig)
	default:
		_ = unix.Kill(p.agent, sig)
	}
}

// caught handles a signal sent to the supervisor, which gets the agent's while
// it has the agent's place: before the start, or in the foreground of the pty.
func (p *parent) caught(sig syscall.Signal) {
	switch {
	case sig == unix.SIGWINCH:
		// The agent may have its place back by now, and has missed the signal all the same.
		if p.running() && p.slave != 0 {
			p.signal(sig, true)
		}
	case p.agent == 0 && sig != unix.SIGPIPE:
		p.signal(sig, true)
	}
}

func (p *parent) receive(m message) {
	switch m.Kind {
	case signalled:
		p.signal(m.Signal, m.Group)
	case keyboard:
		p.keyboard = m.Keyboard
		p.placeAgent()
	case resumed:
		p.reap()
		if p.stopped {
			p.placeAgent()
			p.signal(unix.SIGCONT, true)
		}
		p.stopped, p.mirrored = false, false
	case hungUp:
		p.hangUp(m.Signal)
	case modesChanged:
		p.change = m.Modes
	case screenChanged:
		p.screenUndo = m.Text
	}
}

func (p *parent) placeAgent() {
	switch {
	case !p.running():
	case p.keyboard:
		p.setForeground(p.agent)
	default:
		p.takeForeground()
	}
}

// hangUp closes the pty. The kernel tells only the session's leader of that.
func (p *parent) hangUp(sig syscall.Signal) {
	if sig != 0 {
		if group := p.foregroundJob(); group > 0 && group != p.agent && group != os.Getpid() {
			_ = unix.Kill(-group, sig)
		}
		p.signal(sig, true)
		p.signal(unix.SIGCONT, true)
	}
	p.closeTerminals()
}

// reap collects what has happened to children, and reports whether any is left.
func (p *parent) reap() bool {
	if p.agent == 0 {
		return false
	}
	var left bool
	wasOver := p.over
	for {
		var status unix.WaitStatus
		pid, err := waitChild(p.agent, &status)
		if pid == p.agent && !p.over {
			p.agentChanged(status)
		}
		if pid <= 0 && !errors.Is(err, unix.EINTR) {
			left = err == nil || !adoptsOrphans && p.slave != 0 && unix.Kill(-p.agent, 0) == nil
			break
		}
	}
	if p.over && !wasOver {
		p.link.send(message{Kind: exited, Exit: p.exit, Survivors: left})
		close(p.ended)
	}
	if p.over && !left && !p.childless {
		p.childless = true
		close(p.alone)
	}
	p.followUp()
	return left
}

func (p *parent) agentChanged(status unix.WaitStatus) {
	// On macOS, WaitStatus's own methods take SIGSTOP for a continuation.
	switch stopSignal := syscall.Signal(status >> 8 & 0xff); {
	case status.Exited() || status.Signaled():
		if p.stopped {
			// As the kernel does for a stopped job that nobody can resume.
			p.signal(unix.SIGHUP, true)
			p.signal(unix.SIGCONT, true)
		}
		p.over, p.stopped = true, false
		p.exit = Exit{Code: max(0, status.ExitStatus()), Signal: max(0, status.Signal()), CutOff: !p.cutOff.IsZero()}
	case status&0xff == 0x7f && stopSignal != unix.SIGCONT:
		p.stopped = true
		p.mirrorStop(stopSignal)
	default:
		p.stopped = false
	}
}

func (p *parent) mirrorStop(sig syscall.Signal) {
	if p.front == 0 {
		return
	}
	p.mirrored = true
	if p.slave != 0 {
		p.link.send(message{Kind: stopped, Signal: sig})
		return
	}
	// The front has most likely stopped with the rest of the job, and would act on
	// a message only after fg. A second signal is discarded by then.
	_ = unix.Kill(p.front, unix.SIGTSTP)
}

// followUp does what no signal will prompt, and comes back while any of it is left.
func (p *parent) followUp() {
	p.recheck = nil
	switch waited := time.Since(p.cutOff); {
	case p.mirrored && !p.stopped && p.front != 0:
		// Someone else continued or killed the agent. The front may be only about
		// to stop, so this is repeated until it answers.
		_ = unix.Kill(p.front, unix.SIGCONT)
	case p.running() && !p.cutOff.IsZero():
		if waited > 2*gracePeriod {
			p.signal(unix.SIGKILL, true)
		} else if waited > gracePeriod && !p.termSent {
			p.termSent = true
			p.signal(unix.SIGTERM, true)
		}
	case adoptsOrphans || !p.over || p.childless:
		return
	}
	p.recheck = time.After(recheckEvery)
}

func (p *parent) release(exit Exit) {
	if p.letLoose {
		return
	}
	p.letLoose = true
	p.letGo()
	p.link.send(message{Kind: released, Exit: exit})
	// There is no front left to pass this on, so it is meant for the supervisor.
	signal.Reset(unix.SIGTERM)
}

// frontEnded follows a release, or else the front's death.
func (p *parent) frontEnded() {
	p.front = 0
	if p.over || p.letLoose {
		p.restoreTerminal()
		p.adoptPty(p.reap())
		return
	}
	p.cutOff = time.Now()
	p.restoreTerminal()
	p.hangUp(unix.SIGHUP)
	p.followUp()
}
