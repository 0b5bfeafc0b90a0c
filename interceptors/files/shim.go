package files

import "bytes"

// IsShim reports whether path is one of guard's PATH shims. It goes by
// [ShimMarker], since links and second shim folders defeat any test of the path.
func IsShim(path string) bool {
	head, _ := Head(path, 128)
	first, rest, _ := bytes.Cut(head, []byte("\n"))
	return bytes.HasPrefix(first, []byte("#!")) && bytes.HasPrefix(rest, []byte(ShimMarker))
}
