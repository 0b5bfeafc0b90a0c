package keep

import (
	"os"

	"golang.org/x/sys/unix"
)

// reflink makes a new file that shares another's blocks until either is written.
func reflink(from *os.File, path string) error {
	if err := unix.Fclonefileat(int(from.Fd()), unix.AT_FDCWD, path, 0); err != nil {
		return err
	}
	return os.Chmod(path, 0o600)
}
