package files

import (
	"bytes"
)

// IsShim reports whether path is one of guard's PATH shims. It goes by
// [ShimMarker], since links and second shim folders defeat any test of the path.
func IsShim(path string) bool {
	// O_NONBLOCK, in case the path names a FIFO.
	file, err := Open(path, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 128)
	n, _ := file.ReadAt(head, 0)
	first, rest, _ := bytes.Cut(head[:n], []byte("\n"))
	return bytes.HasPrefix(first, []byte("#!")) && bytes.HasPrefix(rest, []byte(ShimMarker))
}
