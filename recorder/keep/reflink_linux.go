package keep

import (
	"cmp"
	"os"

	"golang.org/x/sys/unix"
)

// reflink makes a new file that shares another's blocks until either is written.
func reflink(from *os.File, path string) error {
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(unix.IoctlFileClone(int(to.Fd()), int(from.Fd())), to.Close())
}
