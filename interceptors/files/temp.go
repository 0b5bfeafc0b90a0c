package files

import (
	"path/filepath"
	"strings"
)

// TempStem returns the name that a temp file's was made from. Sure is set
// where the name is a temp file's even if no such file is there.
func TempStem(name string) (stem string, sure bool) {
	if i := strings.LastIndex(name, ".tmp"); i >= 0 {
		// name.tmp.PID.TIME from Claude, name.UUID.tmp from Gemini, .tmpXXXXXX from Rust.
		if rest := name[i+len(".tmp"):]; rest == "" || rest[0] == '.' && isRandom(rest[1:]) || i == 0 && len(rest) == len("XXXXXX") {
			stem = name[:i]
			if ext := filepath.Ext(stem); ext != stem && len(ext) > 1 && isRandom(ext[1:]) {
				stem = strings.TrimSuffix(stem, ext)
			}
			return stem, true
		}
	}
	if len(name) == len("XXaaaaaa") && (strings.HasPrefix(name, "XX") && !strings.Contains(name, ".")) {
		// From perl -i.
		return "", true
	}
	// name.1234567890 from write-file-atomic, .name.XXXXXX from rsync.
	ext := filepath.Ext(name)
	if len(ext) < len(".XXXXXX") || ext == name {
		return "", false
	}
	if isRandom(ext[1:]) || name[0] == '.' && len(ext) == len(".XXXXXX") && name[1:4] != "env" {
		return strings.TrimSuffix(name, ext), false
	}
	return "", false
}

// isRandom reports whether text looks like a process id, a time or a hash.
func isRandom(text string) bool {
	return strings.Trim(text, "0123456789abcdef.-_") == "" && strings.ContainsAny(text, "0123456789")
}
