package live

import (
	"os"

	"guard/interceptors/files/flock"
)

// Hold creates a file and locks it until it is closed.
func Hold(path string) (*os.File, error) {
	return flock.Open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND)
}

// Held reports whether some process holds the file at path.
func Held(path string) bool {
	return flock.Held(path)
}
