package files

// OpenForWriting is [HasWriter] for a caller that takes doubt for no.
func OpenForWriting(path string) bool {
	open, _ := HasWriter(path)
	return open
}
