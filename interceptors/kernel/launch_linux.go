package kernel

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"guard/interceptors/kernel/launcher"
	"guard/interceptors/wording"
)

// Launch is one command started under a filter of its own. A process may hold
// several.
type Launch struct {
	cmd     *exec.Cmd
	channel *os.File
	// server is nil unless Ready succeeded.
	server *server
	// filtered is set once Ready has succeeded. A tenant's later launches have no server of their own.
	filtered bool
}

// NewLaunch prepares a launcher. The descriptors of this process that are not
// close-on-exec reach the command under their own numbers.
func NewLaunch() (*Launch, error) {
	if _, err := os.Stat(launcher.OwnBinary); err != nil {
		return nil, fmt.Errorf("it needs /proc: %w", err)
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	defer unix.Close(pair[1])
	l := &Launch{
		cmd:     &exec.Cmd{Path: launcher.OwnBinary, Env: []string{}},
		channel: os.NewFile(uintptr(pair[0]), "launcher"),
	}
	// ExtraFiles counts from 3, so inherited descriptors go along in their
	// places, and the channel takes the first number that is free.
	fd := 3
	for ; isInherited(fd) && err == nil; fd++ {
		err = l.pass(fd)
	}
	code := filter()
	size, unsent := l.channel.Write(unsafe.Slice((*byte)(unsafe.Pointer(&code[0])), len(code)*unix.SizeofSockFilter))
	if err = errors.Join(err, unsent, l.pass(pair[1])); err != nil {
		l.Close()
		return nil, err
	}
	l.cmd.Args = []string{launcher.Name, strconv.Itoa(fd), strconv.Itoa(size)}
	return l, nil
}

func isInherited(fd int) bool {
	flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
	return err == nil && flags&unix.FD_CLOEXEC == 0
}

func (l *Launch) pass(fd int) error {
	// os/exec overwrites the numbers just above the highest that it is given.
	// Scripts use 3 to 9, and shells count up from 10 and down from 63.
	const clearOfInherited = 32
	dup, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, clearOfInherited)
	if err != nil {
		return os.NewSyscallError("dup", err)
	}
	l.cmd.ExtraFiles = append(l.cmd.ExtraFiles, os.NewFile(uintptr(dup), "passed"))
	return nil
}

// Command returns the launcher. The caller sets its streams, Dir and
// SysProcAttr, starts it and waits for it, and leaves the rest alone. Its exit
// status is that of the command, or 126 or 127 as in a shell.
func (l *Launch) Command() *exec.Cmd { return l.cmd }

// Ready waits for the started launcher, and returns nil once a system call has
// made the whole round trip. An error completes "the kernel interceptor is off:".
// A file that is mounted in several places will go by its path in project.
func (l *Launch) Ready(project string) error {
	l.closePassed()
	hello, listener, err := l.receive()
	if err != nil {
		return err
	}
	if held := rented.Load(); held != nil && listener < 0 && unix.Errno(hello) == unix.EBUSY {
		return l.readyAsTenant(held, project)
	}
	if listener < 0 {
		return installError(unix.Errno(hello))
	}
	s, err := newServer(newListener(listener), project, hello == launcher.GaveUpPrivileges)
	if err != nil {
		unix.Close(listener)
		return err
	}
	if err := l.probe(s); err != nil {
		s.close()
		return err
	}
	l.server, l.filtered = s, true
	return nil
}

func (l *Launch) probe(s *server) error {
	if err := s.answerProbe(); err != nil {
		return err
	}
	result, _, err := l.receive()
	if err == nil && unix.Errno(result) != launcher.ProbeResult {
		return fmt.Errorf("a trial system call went wrong: %w", unix.Errno(result))
	}
	return err
}

func installError(errno unix.Errno) error {
	switch errno {
	case unix.EBUSY:
		return errors.New("another program already intercepts this process's system calls")
	case unix.EINVAL:
		return errors.New("it needs Linux 5.19 or later, with seccomp")
	}
	return fmt.Errorf("this system does not allow a seccomp filter: %w", errno)
}

// launcherPatience only keeps a launcher that is stuck from hanging guard.
const launcherPatience = 30 * time.Second

// receive reads one byte from the launcher, and the descriptor sent with it or -1.
func (l *Launch) receive() (value byte, fd int, err error) {
	channel := int(l.channel.Fd())
	if await(channel, unix.POLLIN, launcherPatience) == 0 {
		return 0, -1, errors.New("the launcher does not answer")
	}
	var data [1]byte
	control := make([]byte, unix.CmsgSpace(4))
	n, controlLen, _, _, err := unix.Recvmsg(channel, data[:], control, unix.MSG_CMSG_CLOEXEC)
	if err != nil || n == 0 {
		return 0, -1, errors.New("the launcher ended early")
	}
	return data[0], sentDescriptor(control[:controlLen]), nil
}

// sentDescriptor returns the one descriptor in a control message, or -1.
func sentDescriptor(control []byte) int {
	if messages, _ := unix.ParseSocketControlMessage(control); len(messages) == 1 {
		if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return fds[0]
		}
	}
	return -1
}

// Exec tells the started launcher what to become, and does not wait. The
// command is filtered only if Ready was called and succeeded, and then does not
// start until Serve has judged it. No search of PATH is made.
func (l *Launch) Exec(path string, argv, env []string) error {
	l.closePassed()
	defer l.channel.Close()
	order := launcher.Order{Filtered: l.filtered, Path: path, Shown: wording.Printable(path), Argv: argv, Env: env}
	if _, err := l.channel.Write(order.Encode()); err != nil {
		return fmt.Errorf("tell the launcher to run %s: %w", path, err)
	}
	return nil
}

// Serve puts the tree's actions to judge, until its last process has ended and
// been reaped. It returns at once if the command is not filtered.
func (l *Launch) Serve(judge Judge) error {
	if l.server == nil {
		return nil
	}
	defer l.server.close()
	l.server.judge = judge
	return receiveAll(l.server.listener, l.server.handle)
}

// Close abandons a launch in place of Exec and Serve. A launcher that was
// started exits with status 125, in silence.
func (l *Launch) Close() {
	l.closePassed()
	l.channel.Close()
	if l.server != nil {
		l.server.close()
		l.server = nil
	}
}

func (l *Launch) closePassed() {
	for _, file := range l.cmd.ExtraFiles {
		file.Close()
	}
}

// forever is poll's own word for no time limit.
const forever = -time.Millisecond

// await waits for events on fd and returns those that came: none after the time limit.
func await(fd int, events int16, limit time.Duration) int16 {
	fds := [1]unix.PollFd{{Fd: int32(fd), Events: events}}
	for {
		if _, err := unix.Poll(fds[:], int(limit.Milliseconds())); !errors.Is(err, unix.EINTR) {
			return fds[0].Revents
		}
	}
}
