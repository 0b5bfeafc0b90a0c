package files

// HasWriter is never certain: macOS has no cheap way to tell.
func HasWriter(string) (open, certain bool) { return false, false }
