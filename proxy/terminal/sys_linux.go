package terminal

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	getModesRequest = unix.TCGETS
	setModesRequest = unix.TCSETS
	queuedRequest   = unix.TIOCINQ

	// adoptsOrphans means that every descendant ends as this process's child.
	adoptsOrphans = true
)

func becomeReaper() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// waitChild must run on the main thread. Orphans are given to that thread, and
// the agent was started on it, so the children that os/exec is waiting for on
// other threads keep their statuses.
func waitChild(_ int, status *unix.WaitStatus) (int, error) {
	return unix.Wait4(-1, status, unix.WNOHANG|unix.WUNTRACED|unix.WCONTINUED|unix.WNOTHREAD, nil)
}

func sigaction(sig syscall.Signal, set, old *disposition) {
	const maskBytes = 8
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), maskBytes, 0, 0)
}

// forbidCore does not use RLIMIT_CORE, which a piped core_pattern ignores.
func forbidCore() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }
