package files

// OpenForWriting reports whether any process may still write to the file, which macOS does not say.
func OpenForWriting(string) bool { return false }
