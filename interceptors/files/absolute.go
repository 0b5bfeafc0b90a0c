package files

import (
	"path/filepath"
	"strings"
)

// Absolute returns the path that a person in dir means, a leading ~ included.
func Absolute(dir, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join("/", Home(), path[1:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
