package terminal

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// startUp is how long after the agent's start a notice may still be printed on a
// terminal whose screen guard cannot see.
const startUp = time.Second

// events is how the pumps reach the front's loop and the supervisor.
type events struct {
	link                               *link
	answered, keysWanted, terminalGone chan struct{}
}

// front is the state of Run. Only its loop touches it.
type front struct {
	config Front
	events
	signals, continued chan os.Signal
	witness            *witness

	// user and in are nil without a terminal, and out without a pty.
	user *userTerminal
	in   *input
	out  *output
	// keysNeeded means that the agent is to have the keyboard whenever the job
	// does, and relaying that it has it now.
	keysNeeded, relaying bool
	// recheck fires while the job waits to be brought to the foreground.
	recheck <-chan time.Time
	// hadPty outlasts a hang-up, and hupSent means that one has been passed on.
	hadPty, hupSent bool

	questions
	repaint repaint
	notices []string

	agent     int
	startedAt time.Time
	// exit is nil until the agent has ended.
	exit     *Exit
	exitedAt time.Time
}

// Run starts the supervisor and serves the user's terminal until the supervisor
// calls Release. The terminal is restored when it returns. An error means that
// the supervisor could not start or has died; the agent has then been ended.
func Run(config Front) (Exit, error) {
	f := &front{
		config: config, user: findTerminal(),
		signals: make(chan os.Signal, 32), continued: make(chan os.Signal, 1),
		events: events{
			answered: make(chan struct{}, 1), keysWanted: make(chan struct{}, 1), terminalGone: make(chan struct{}, 1),
		},
	}
	// This subscription stays: a closed stderr must not change the status.
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)
	catch(f.signals, forwarded[:]...)
	defer signal.Stop(f.signals)
	signal.Notify(f.continued, unix.SIGCONT)
	defer signal.Stop(f.continued)
	if f.user != nil {
		// Before the size is first read, so that no change is missed.
		signal.Notify(f.signals, unix.SIGWINCH)
	}
	defer f.close()
	if err := f.open(); err != nil {
		return Exit{}, err
	}
	f.hadPty = f.out != nil
	f.arrange()
	f.witness = startWitness("/bin/sh")
	return f.loop()
}

func (f *front) loop() (Exit, error) {
	for {
		select {
		case m, open := <-f.link.in:
			if !open {
				return f.bereaved()
			}
			if m.Kind == released {
				f.finish(m)
				go func() { _ = f.config.Supervisor.Wait() }()
				return m.Exit, nil
			}
			f.receive(m)
		case sig := <-f.signals:
			if f.exit != nil && time.Since(f.exitedAt) > gracePeriod && (sig == unix.SIGINT || sig == unix.SIGTERM) {
				// The user will not wait for the record, which is finished all the same.
				return *f.exit, nil
			}
			f.signalled(sig.(syscall.Signal))
		case <-f.continued:
			f.resume()
		case <-f.answered:
			f.takeAnswer()
		case <-f.keysWanted:
			f.keysNeeded = true
			f.arrange()
		case <-f.terminalGone:
			f.hangUp()
		case <-f.recheck:
			f.arrange()
		case <-f.repaint.due:
			f.continueRepaint()
		}
	}
}

func (f *front) receive(m message) {
	switch m.Kind {
	case started:
		f.agent, f.startedAt = m.Pid, time.Now()
	case stopped:
		f.agentStopped(m.Signal)
	case exited:
		f.finish(m)
	case notice:
		f.notice(m.Text)
		f.link.send(message{Kind: reply, ID: m.ID})
	case status:
		f.status(m.Text)
	case ask:
		f.enqueue(m)
	case withdraw:
		f.withdraw(m.ID, m.Answer)
	}
}

func (f *front) notice(text string) {
	f.notices = append(f.notices, text)
	if f.exit != nil || f.user == nil || !f.user.streams[2] {
		f.printNotices()
		return
	}
	if f.view != nil || f.agentHasScreen() {
		return
	}
	f.pause()
	f.user.restore()
	f.printNotices()
	f.arrange()
}

func (f *front) agentHasScreen() bool {
	switch {
	case f.agent == 0:
		return false
	case f.out == nil:
		return time.Since(f.startedAt) > startUp
	}
	return f.out.relayed.Load() > 0
}

func (f *front) printNotices() {
	for _, text := range f.notices {
		f.config.Notice(text)
	}
	f.notices = nil
}

// finish gives the terminal back as soon as the agent has ended: keys typed from
// here on are for the shell.
func (f *front) finish(m message) {
	if f.exit != nil {
		return
	}
	f.exit, f.exitedAt = &m.Exit, time.Now()
	f.pause()
	f.refuseAll(Nobody)
	if f.out != nil {
		var quiet time.Duration
		if m.Survivors {
			quiet = quietSpell
		}
		f.out.drain(quiet)
		f.out.setTitle("")
		// An agent that was killed had no chance to tidy up.
		if m.Exit.Status() != 0 && f.user.foreground() {
			f.user.write([]byte(f.out.screen.Undo()))
		}
	}
	f.dropTerminal()
	f.link.send(message{Kind: modesChanged})
	f.link.send(message{Kind: screenChanged})
	f.printNotices()
}

// bereaved ends an agent that has lost its supervisor, and with it its rules.
func (f *front) bereaved() (Exit, error) {
	_ = f.config.Supervisor.Wait()
	lost := lostError{state: f.config.Supervisor.ProcessState}
	if f.exit != nil {
		// The agent's work is done, and a failure to record it must not change its status.
		f.notice(lost.Error())
		return *f.exit, nil
	}
	if lost.agentEnded = f.agent != 0; lost.agentEnded {
		f.endAgent()
	}
	f.finish(message{Exit: Exit{Signal: unix.SIGKILL}})
	return Exit{}, lost
}

func (f *front) endAgent() {
	target := f.agent
	if f.hadPty {
		target = -f.agent
	}
	_ = unix.Kill(target, unix.SIGHUP)
	_ = unix.Kill(target, unix.SIGCONT)
	for deadline := time.Now().Add(gracePeriod); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if unix.Kill(target, 0) != nil {
			return
		}
	}
	_ = unix.Kill(target, unix.SIGKILL)
}

type lostError struct {
	state      *os.ProcessState
	agentEnded bool
}

func (e lostError) Error() string {
	text := fmt.Sprintf("the supervisor died (%v)", e.state)
	if e.agentEnded {
		text += ", so the agent was ended"
	}
	return text
}
