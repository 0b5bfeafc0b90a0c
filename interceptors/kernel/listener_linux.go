package kernel

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is struct seccomp_notif.
type notification struct {
	id uint64
	// tid is a thread's id, in this process's PID namespace.
	tid    uint32
	_      uint32
	number uint32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// response is struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	errno int32
	flags uint32
}

// listener is the descriptor on which a filter's notifications arrive.
type listener struct {
	// closing keeps a late answer from reaching whatever reuses the number.
	closing sync.RWMutex
	fd      int
	// wakes is set where a waiting receive returns at the last exit.
	wakes bool
	// owner is set on a rented listener, and is where its notifications come from.
	owner io.Reader
}

func newListener(fd int) *listener {
	// This hands the CPU straight from caller to supervisor and back. Kernels
	// before 6.6 reject it, and are only slower.
	_ = unix.IoctlSetInt(fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	return &listener{fd: fd, wakes: linuxAtLeast(6, 11)}
}

// linuxAtLeast is for a saving that cannot be probed. A wrong yes costs only a
// thread that waits until the process ends.
func linuxAtLeast(major, minor int) bool {
	var name unix.Utsname
	var running [2]int
	_ = unix.Uname(&name)
	_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &running[0], &running[1])
	return slices.Compare(running[:], []int{major, minor}) >= 0
}

// next waits for a notification. It returns false once no process is left.
func (l *listener) next(n *notification) (bool, error) {
	if l.owner != nil {
		_, err := io.ReadFull(l.owner, n.bytes())
		return err == nil, err
	}
	// On older kernels the ioctl alone would wait for ever after the last exit.
	for look := !l.wakes; ; look = true {
		if look && await(l.fd, unix.POLLIN, forever)&unix.POLLIN == 0 {
			return false, nil
		}
		*n = notification{}
		switch errno := l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(n)); errno {
		case 0:
			return true, nil
		case unix.EINTR, unix.ENOENT:
			// A signal reached this process, or the caller.
		default:
			return false, os.NewSyscallError("receive a seccomp notification", errno)
		}
	}
}

// answer lets a call go ahead, or fails it. The caller may be dead by now.
func (l *listener) answer(id uint64, refuse bool) {
	r := response{id: id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	if refuse {
		// Not EPERM, which makes Node's spawn throw.
		r = response{id: id, errno: -int32(unix.EACCES)}
	}
	l.insist(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r))
}

// waiting reports whether the caller still waits, so that its id is still its own.
func (l *listener) waiting(id uint64) bool {
	return l.insist(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&id))
}

func (l *listener) insist(request uintptr, argument unsafe.Pointer) bool {
	for {
		if errno := l.ioctl(request, argument); errno != unix.EINTR {
			return errno == 0
		}
	}
}

func (l *listener) ioctl(request uintptr, argument unsafe.Pointer) unix.Errno {
	l.closing.RLock()
	defer l.closing.RUnlock()
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l.fd), request, uintptr(argument))
	return errno
}

func (l *listener) close() {
	l.closing.Lock()
	defer l.closing.Unlock()
	unix.Close(l.fd)
	l.fd = -1
}
