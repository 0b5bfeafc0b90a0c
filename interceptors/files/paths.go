// Package files says where guard keeps its own files, and compares and dates paths.
// It imports nothing else of guard's, so every package may use it.
package files

import (
	"os"
	"path/filepath"
	"strings"
)

// Home returns the user's home folder, or "" where the environment names none.
func Home() string {
	home, _ := os.UserHomeDir()
	return home
}

// Data returns the folder that holds the record, trust and live sessions.
// Whoever creates it gives it mode 0700.
func Data() string { return xdg("XDG_DATA_HOME", ".local/share") }

// Authors returns the folder that remembers which files builds and conversations wrote.
func Authors() string { return filepath.Join(Data(), "authors") }

// Config returns the folder that holds the user's own policy.
func Config() string { return xdg("XDG_CONFIG_HOME", ".config") }

func xdg(variable, fallback string) string {
	// The XDG specification says to ignore a relative value.
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "guard")
	}
	return filepath.Join("/", Home(), fallback, "guard")
}

// Within reports whether path is dir or lies below it, and gives the rest of
// the path: "." for dir itself. Both must be absolute and clean.
func Within(dir, path string) (rest string, ok bool) {
	switch {
	case dir == "":
		return "", false
	case dir == path:
		return ".", true
	case dir == "/":
		return strings.CutPrefix(path, "/")
	case len(path) > len(dir) && path[len(dir)] == '/' && strings.HasPrefix(path, dir):
		return path[len(dir)+1:], true
	}
	return "", false
}

// Contains is [Within] for a caller that does not need the rest.
func Contains(dir, path string) bool {
	_, ok := Within(dir, path)
	return ok
}

// NameFrom returns a path from dir where it is [Within] that, and otherwise whole.
func NameFrom(dir, path string) string {
	if rest, ok := Within(dir, path); ok {
		return rest
	}
	return path
}

// Resolve follows the links in as much of a path as exists.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(Resolve(dir), filepath.Base(path))
	}
	return path
}

// Exists reports whether a path leads to a file or folder. A dangling link does not.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsFolder reports whether a path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// IsRegular reports whether a path leads to a regular file.
func IsRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// ShimMarker stands on the second line of every script that guard puts on
// PATH, so that guard can tell its own shims from programs wherever they lie.
const ShimMarker = "# guard-shim"
