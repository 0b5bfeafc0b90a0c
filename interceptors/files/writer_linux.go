package files

import (
	"errors"

	"golang.org/x/sys/unix"
)

// HasWriter reports whether any process may still write to the file, and whether the system could
// tell. The kernel refuses a read lease on such a file; one that it grants ends at once.
func HasWriter(path string) (open, certain bool) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer unix.Close(fd)
	// A writer that meets the lease signals its holder, and Go ignores this signal.
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETSIG, int(unix.SIGURG))
	if _, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); err == nil {
		// Closing is not enough while a child between fork and exec shares the descriptor.
		_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	}
	open = errors.Is(err, unix.EAGAIN)
	return open, open || err == nil
}
