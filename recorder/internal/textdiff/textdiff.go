// Package textdiff compares two versions of a file, line by line.
package textdiff

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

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

// SameButForLayout reports whether two texts differ at most in what a formatter changes: white
// space, the kind of quotes, commas, semicolons, parentheses and the order of imports.
func SameButForLayout(a, b []byte) bool { return essence(a) == essence(b) }

func essence(text []byte) string {
	var imports, rest []string
	for line := range strings.Lines(string(text)) {
		bare := strings.Map(func(r rune) rune {
			switch {
			case unicode.IsSpace(r), strings.ContainsRune(",;()", r):
				return -1
			case r == '\'':
				return '"'
			}
			return r
		}, line)
		// An import that is spread over several lines stays where it is.
		first, _, _ := strings.Cut(line, " ")
		if slices.Contains([]string{"import", "from", "use", "#include"}, first) && !strings.ContainsAny(line, "({") {
			imports = append(imports, bare)
		} else {
			rest = append(rest, bare)
		}
	}
	slices.Sort(imports)
	return strings.Join(append(imports, rest...), "")
}
