package terminal

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getModesRequest = unix.TIOCGETA
	setModesRequest = unix.TIOCSETA
	// queuedRequest is FIONREAD.
	queuedRequest = 0x4004667f

	// adoptsOrphans is false: macOS has no subreaper.
	adoptsOrphans = false
)

func becomeReaper() error { return nil }

func waitChild(agent int, status *unix.WaitStatus) (int, error) {
	return unix.Wait4(agent, status, unix.WNOHANG|unix.WUNTRACED|unix.WCONTINUED, nil)
}

func sigaction(sig syscall.Signal, set, old *disposition) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)))
}

func forbidCore() { _ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}) }
