package keep

import (
	"errors"

	"golang.org/x/sys/unix"
)

// OpenForWriting reports whether any process has the file open for writing, and
// whether the system could tell.
func OpenForWriting(path string) (open, certain bool) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer unix.Close(fd)
	// A read lease is granted only on a file with no writer.
	if _, err = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		busy := errors.Is(err, unix.EAGAIN)
		return busy, busy
	}
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	return false, true
}
