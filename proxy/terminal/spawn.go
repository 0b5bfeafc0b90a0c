package terminal

import (
	"encoding/json"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// open prepares the link, the pumps and any pty, and starts the supervisor.
func (f *front) open() error {
	pair, err := socketPair()
	if err != nil {
		return fmt.Errorf("open a socket to the supervisor: %w", err)
	}
	defer unix.Close(pair[1])
	f.link = newLink(pair[0])
	if f.user == nil {
		return f.spawn(pair[1], nil)
	}
	in, err := newInput(f.user, &f.events)
	if err != nil {
		return err
	}
	if f.in = in; !f.user.suitsPty() {
		return f.spawn(pair[1], nil)
	}
	// The front would otherwise stop with the terminal raw.
	catch(f.signals, unix.SIGTSTP)
	out, slave, err := openOutput(f.user, f.config.Sink, &f.events)
	if err != nil {
		return err
	}
	defer slave.Close()
	// Where stdin is not the terminal, an earlier command in the pipeline may be
	// reading a password from it.
	f.out, f.keysNeeded = out, f.user.streams[0]
	return f.spawn(pair[1], slave)
}

func (f *front) spawn(link int, slave *os.File) error {
	// These copies lack close-on-exec, which is all that it takes to pass them on.
	var lent []int
	defer func() {
		for _, fd := range lent {
			_ = unix.Close(fd)
		}
	}()
	lend := func(fd int) int {
		copied, err := unix.Dup(fd)
		if err != nil {
			return 0
		}
		lent = append(lent, copied)
		return copied
	}

	cmd, streams := f.config.Supervisor, [3]*os.File{os.Stdin, os.Stdout, os.Stderr}
	h := handoff{Link: lend(link)}
	if f.user != nil {
		h.Terminal = lend(f.user.portable())
	}
	if slave != nil {
		for stream, isTerminal := range f.user.streams {
			if isTerminal {
				streams[stream], h.Slave = slave, stream
			}
		}
		h.Master, h.Keyboard = lend(f.out.master), f.keysNeeded && f.user.foreground()
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: h.Slave}
	}
	text, _ := json.Marshal(h)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams[0], streams[1], streams[2]
	cmd.Env = append(cmd.Environ(), handoffVariable+"="+string(text))
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("start the supervisor: %w", err)
	}
	return nil
}

func (f *front) close() {
	f.witness.close()
	if f.link != nil {
		f.link.file.Close()
	}
	f.dropTerminal()
}

// dropTerminal restores the user's terminal, and closes it and the pty.
func (f *front) dropTerminal() {
	if f.in != nil {
		f.in.close()
	}
	if f.out != nil {
		f.out.close()
	}
	if f.user != nil {
		f.user.restore()
		_ = unix.Close(f.user.fd)
	}
	f.in, f.out, f.user, f.relaying = nil, nil, nil, false
}
