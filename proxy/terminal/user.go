package terminal

import (
	"fmt"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// userTerminal is the terminal at which the user sits.
type userTerminal struct {
	// fd is the front's own descriptor for it.
	fd int
	// blocks means that fd shares the shell's description, and must stay blocking.
	blocks bool
	// streams says which of stdin, stdout and stderr it is.
	streams [3]bool
	// change is nil unless the front has made it raw.
	change *modeChange
}

// modeChange is enough to undo raw mode, also from another process.
type modeChange struct{ Before, Raw unix.Termios }

// findTerminal returns the controlling terminal, or else one that is on stdout
// or stderr, or else nil.
func findTerminal() *userTerminal {
	// This description is not the shell's, so it may be non-blocking.
	if fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0); err == nil {
		t := &userTerminal{fd: fd}
		for stream := range t.streams {
			// This fails on any terminal but the controlling one.
			_, err := foregroundGroup(stream)
			t.streams[stream] = err == nil && term.IsTerminal(stream)
		}
		return t
	}
	for _, shown := range []int{1, 2} {
		if !term.IsTerminal(shown) {
			continue
		}
		fd, err := unix.FcntlInt(uintptr(shown), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return nil
		}
		t := &userTerminal{fd: fd, blocks: true}
		for stream := range t.streams {
			t.streams[stream] = term.IsTerminal(stream) && stat(stream).Rdev == stat(shown).Rdev
		}
		return t
	}
	return nil
}

func stat(fd int) unix.Stat_t {
	var info unix.Stat_t
	_ = unix.Fstat(fd, &info)
	return info
}

// suitsPty reports whether the agent's output is for this terminal alone. A
// program further down a pipeline shares the screen and perhaps the keyboard,
// and raw mode would spoil both. ksh93 builds its pipelines from sockets.
func (t *userTerminal) suitsPty() bool {
	for _, stream := range []int{1, 2} {
		if kind := stat(stream).Mode & unix.S_IFMT; kind == unix.S_IFIFO || kind == unix.S_IFSOCK {
			return false
		}
	}
	return t.streams[1] || t.streams[2]
}

// portable returns a descriptor that means this terminal in any session, which
// /dev/tty on macOS does not.
func (t *userTerminal) portable() int {
	for _, stream := range []int{2, 1, 0} {
		if t.streams[stream] {
			return stream
		}
	}
	return t.fd
}

func foregroundGroup(fd int) (int, error) {
	group, err := unix.IoctlGetInt(fd, unix.TIOCGPGRP)
	return int(int32(group)), err
}

// foreground reports whether the front may read the terminal and set its modes.
func (t *userTerminal) foreground() bool {
	group, err := foregroundGroup(t.fd)
	return err != nil || group == unix.Getpgrp()
}

func (t *userTerminal) gone() bool { return !term.IsTerminal(t.fd) }

func getModes(fd int) unix.Termios {
	modes, err := unix.IoctlGetTermios(fd, getModesRequest)
	if err != nil {
		return unix.Termios{}
	}
	// The kernel sets this flag by itself.
	modes.Lflag &^= unix.PENDIN
	return *modes
}

// setModes keeps type-ahead, which TCSAFLUSH would not.
func setModes(fd int, modes unix.Termios) { _ = unix.IoctlSetTermios(fd, setModesRequest, &modes) }

// makeRaw may be called again, after a stop in which the shell reset the modes.
// shared keeps output processing, for other programs that write to the terminal.
func (t *userTerminal) makeRaw(shared bool) error {
	before := getModes(t.fd)
	if t.change != nil && before == t.change.Raw {
		return nil
	}
	if _, err := term.MakeRaw(t.fd); err != nil {
		return fmt.Errorf("set the terminal's modes: %w", err)
	}
	if shared {
		raw := getModes(t.fd)
		raw.Oflag = before.Oflag
		setModes(t.fd, raw)
	}
	t.change = &modeChange{Before: before, Raw: getModes(t.fd)}
	return nil
}

func (t *userTerminal) restore() {
	if t.change != nil && t.foreground() {
		t.change.undo(t.fd)
	}
	t.change = nil
}

// undo leaves alone modes that another program has set since.
func (c *modeChange) undo(fd int) {
	if getModes(fd) == c.Raw {
		setModes(fd, c.Before)
	}
}

// addsReturns reports whether the terminal turns each LF into CR LF.
func (t *userTerminal) addsReturns() bool {
	const both = unix.OPOST | unix.ONLCR
	return t.change == nil && getModes(t.fd).Oflag&both == both
}

func (t *userTerminal) size() unix.Winsize {
	size, err := unix.IoctlGetWinsize(t.fd, unix.TIOCGWINSZ)
	if err != nil {
		return unix.Winsize{}
	}
	return *size
}

// cells gives a size for terminals that report none, such as serial lines.
func cells(size unix.Winsize) (cols, rows int) {
	if size.Col == 0 || size.Row == 0 {
		return 80, 24
	}
	return int(size.Col), int(size.Row)
}

// queued counts the bytes that are typed and unread.
func (t *userTerminal) queued() int {
	n, _ := unix.IoctlGetInt(t.fd, queuedRequest)
	return n
}

// write returns false where the terminal is gone.
func (t *userTerminal) write(data []byte) bool {
	write := quickWrite
	if t.blocks {
		write = unix.Write
	}
	for len(data) > 0 {
		n, err := write(t.fd, data)
		if err != nil && !passing(err) {
			return false
		}
		if data = data[max(n, 0):]; len(data) > 0 {
			await(noFD, t.fd, noFD, forever)
		}
	}
	return true
}
