// Package textdiff compares two versions of a file, line by line.
package textdiff

import (
	"bytes"

	"github.com/rogpeppe/go-internal/diff"
)

// IsBinary applies git's test.
func IsBinary(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0
}

// Hunks returns a unified diff without its header.
func Hunks(before, after []byte) []byte {
	_, hunks, _ := bytes.Cut(diff.Diff("a", before, "b", after), []byte("+++ b\n"))
	return hunks
}

// Count returns the numbers of lines added and removed; none for a binary file.
func Count(before, after []byte) (added, removed int) {
	if IsBinary(before) || IsBinary(after) {
		return 0, 0
	}
	hunks := Hunks(before, after)
	return bytes.Count(hunks, []byte("\n+")), bytes.Count(hunks, []byte("\n-"))
}

// SameButForSpace reports whether two texts differ in white space at most.
func SameButForSpace(a, b []byte) bool {
	return bytes.Equal(bytes.Join(bytes.Fields(a), nil), bytes.Join(bytes.Fields(b), nil))
}
