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
	return InDir(dir, path)
}

// InDir returns the path that a program in dir means, to which ~ is a name like any other.
func InDir(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
