package terminal

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// sleeper is where a relay waits for its next bytes.
//
// A goroutine that returns from a blocking system call wakes the runtime's
// monitor thread, which costs more than relaying a key does. So the relays sleep
// in the runtime's poller, and make only raw calls that cannot block. They go
// through an epoll of their own since the poller would also wake them each time
// that the other side reads.
type sleeper struct {
	file   *os.File
	conn   syscall.RawConn
	events [2]unix.EpollEvent
	ready  func(uintptr) bool
}

func newSleeper(fd, wake int) (*sleeper, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	_ = unix.SetNonblock(epoll, true)
	s := &sleeper{file: os.NewFile(uintptr(epoll), "epoll")}
	s.ready = func(epoll uintptr) bool {
		n, _, _ := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, epoll, uintptr(unsafe.Pointer(&s.events)), uintptr(len(s.events)), 0, 0, 0)
		return n != 0
	}
	for _, watched := range []int{fd, wake} {
		if err := unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, watched, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(watched)}); err != nil {
			s.close()
			return nil, err
		}
	}
	s.conn, err = s.file.SyscallConn()
	return s, err
}

// sleep returns when either descriptor can be read.
func (s *sleeper) sleep() { _ = s.conn.Read(s.ready) }

func (s *sleeper) close() { s.file.Close() }

func quickRead(fd int, buffer []byte) (int, error) { return rawTransfer(unix.SYS_READ, fd, buffer) }
func quickWrite(fd int, data []byte) (int, error)  { return rawTransfer(unix.SYS_WRITE, fd, data) }

func rawTransfer(call uintptr, fd int, data []byte) (int, error) {
	n, _, errno := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
