package files

import (
	"fmt"
	"path/filepath"
	"strings"

	"guard/interceptors/hints"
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

// NoWorkingDirectory explains a failure of Getwd. The shell's prompt still shows the folder, so the cause is not plain.
func NoWorkingDirectory(err error) error {
	return hints.Add(fmt.Errorf("find the working directory: %w", err),
		`if the folder was deleted, leave it; if it was made anew, run cd "$PWD"`)
}
