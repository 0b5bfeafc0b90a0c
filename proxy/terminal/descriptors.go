package terminal

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// descriptors is what the supervisor holds of the user's and of the pty. Zero means none.
type descriptors struct {
	master, slave int
	terminal      int
	// inherited are the descriptors above 2 that guard was started with.
	inherited []int

	// change and screenUndo are what it would take to restore the terminal.
	change     *modeChange
	screenUndo string
}

func (d *descriptors) attach(h handoff) (err error) {
	d.master, d.terminal = h.Master, h.Terminal
	for _, fd := range []int{h.Link, h.Master, h.Terminal} {
		if fd != 0 {
			unix.CloseOnExec(fd)
		}
	}
	d.inherited = inheritable()
	if h.Master != 0 {
		d.slave, err = unix.FcntlInt(uintptr(h.Slave), unix.F_DUPFD_CLOEXEC, 3)
	}
	return err
}

// inheritable lists the descriptors above 2 that a child would get. Go opens its
// own with close-on-exec.
func inheritable() []int {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	var found []int
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			found = append(found, fd)
		}
	}
	return found
}

// keepFromOthers closes what was meant for the agent, which has it now.
func (d *descriptors) keepFromOthers() {
	for _, fd := range d.inherited {
		_ = unix.Close(fd)
	}
	d.inherited = nil
}

// letGo closes the user's descriptors, so that whoever reads from them sees the end.
func (d *descriptors) letGo() {
	d.keepFromOthers()
	closeFD(&d.terminal)
	null, err := unix.Open(os.DevNull, unix.O_RDWR|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	for stream := range 3 {
		_ = unix.Dup2(null, stream)
	}
	_ = unix.Close(null)
}

func (d *descriptors) closeTerminals() {
	closeFD(&d.master)
	closeFD(&d.terminal)
}

func closeFD(fd *int) {
	if *fd != 0 {
		_ = unix.Close(*fd)
		*fd = 0
	}
}

// restoreTerminal does what a front that was killed could not.
func (d *descriptors) restoreTerminal() {
	if d.terminal == 0 {
		return
	}
	if d.change != nil {
		d.change.undo(d.terminal)
		if d.screenUndo != "" {
			_, _ = unix.Write(d.terminal, []byte(d.screenUndo))
		}
	}
	closeFD(&d.terminal)
}

func (d *descriptors) foregroundJob() int {
	if d.master == 0 {
		return 0
	}
	group, _ := foregroundGroup(d.slave)
	return group
}

func (d *descriptors) setForeground(group int) {
	if d.master != 0 {
		_ = unix.IoctlSetPointerInt(d.slave, unix.TIOCSPGRP, group)
	}
}

// takeForeground also spares survivors the SIGHUP that the foreground group
// gets when the session's leader exits.
func (d *descriptors) takeForeground() { d.setForeground(os.Getpid()) }

// adoptPty keeps the pty usable for what the agent left running: writes to it
// must neither fail nor block, and a read must not stop the reader for good.
func (d *descriptors) adoptPty(survivors bool) {
	if d.master == 0 || !survivors {
		return
	}
	d.takeForeground()
	_ = unix.IoctlSetInt(d.slave, unix.TIOCNOTTY, 0)
	go func(master int) {
		buffer := make([]byte, 16<<10)
		for open := true; open; {
			await(master, noFD, noFD, forever)
			_, open = readSome(master, buffer)
		}
	}(d.master)
}
