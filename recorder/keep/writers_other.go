//go:build !linux

package keep

// OpenForWriting reports whether any process has the file open for writing, and
// whether the system could tell.
func OpenForWriting(string) (open, certain bool) { return false, false }
