package shim

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/google/renameio/v2"
	"github.com/mattn/go-shellwords"

	"guard/interceptors/files"
	"guard/interceptors/shell"
)

// Dir returns the folder that holds the shims. No agent's installer writes
// there, so an update cannot replace one.
func Dir() string { return filepath.Join(files.Data(), "shims") }

// script sets no variable, since one of that name might be exported. It names
// /bin/sh outright: env would find a shim of the shell.
const script = `#!/bin/sh
` + files.ShimMarker + `: written by guard shim install, removed by guard shim remove
[ -x %[1]s ] || { echo "guard: error:" %[1]s "is gone; run guard shim install again, or delete $0" >&2; exit 127; }
[ "${GUARD_DISABLE-}" = 1 ] && [ -z "${GUARD_SESSION-}" ] && exec %[1]s shim bypass %[2]s "$@"
exec %[1]s run -- %[2]s "$@"
`

// Install writes the shim for a name, or brings it up to date, and returns its path.
func Install(name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	guard, err := lastingPath()
	if err != nil {
		return "", fmt.Errorf("find guard's own path: %w", err)
	}
	if name == filepath.Base(guard) {
		return "", errors.New("guard cannot be its own shim")
	}
	path := filepath.Join(Dir(), name)
	if err := ours(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if err := makeFolder(Dir()); err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, fmt.Appendf(nil, script, shell.Quote(guard), shell.Quote(name)), 0o755)
}

// CheckName returns an error for what cannot be the name of a shim.
func CheckName(name string) error {
	switch {
	case name == "guard":
		return errors.New("guard cannot be its own shim")
	case name == "" || name[0] == '.' || name[0] == '-' || strings.Contains(name, "/") || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%q is not the name of a program on PATH", name)
	}
	return nil
}

// Remove deletes the shim for a name, and reports whether there was one.
func Remove(name string) (bool, error) {
	if err := CheckName(name); err != nil {
		return false, err
	}
	path := filepath.Join(Dir(), name)
	if err := ours(path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, os.Remove(path)
}

func ours(path string) error {
	if _, err := os.Lstat(path); err != nil {
		return err
	}
	if !files.IsShim(path) {
		return fmt.Errorf("%s is not one of guard's shims, so it was left alone", path)
	}
	return nil
}

// Installed returns the names that have a shim, in order.
func Installed() []string {
	entries, _ := os.ReadDir(Dir())
	var names []string
	for _, entry := range entries {
		if CheckName(entry.Name()) == nil && files.IsShim(filepath.Join(Dir(), entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// lastingPath prefers the name by which PATH reaches guard, since a package
// manager's link outlives the versioned folder that it points to.
func lastingPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	for _, path := range candidates("guard", os.Getenv("PATH")) {
		if files.Same(path, self) {
			return path, nil
		}
	}
	return self, nil
}

// guardOf returns the guard that a shim runs.
func guardOf(path string) string {
	text, _ := os.ReadFile(path)
	_, line, _ := strings.Cut(string(text), "\nexec ")
	if words, _ := shellwords.Parse(line); len(words) > 0 {
		return words[0]
	}
	return ""
}
