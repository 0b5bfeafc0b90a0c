package shim

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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

// script sets variables only in subshells, since one of that name might be exported. It names
// /bin/sh outright: env would find a shim of the shell. Once guard has moved, it tells the one
// on PATH from Ruby's by the marker, which is in the binary too.
const script = `#!/bin/sh
` + files.ShimMarker + `: written by guard shim install, removed by guard shim remove
disabled() { [ "${GUARD_DISABLE-}" = 1 ] && [ -z "${GUARD_SESSION-}" ]; }
` + findsMoved + ` (
  IFS=:; set -f
  for dir in $PATH; do
    case $dir in /*) [ -x "$dir/guard" ] && command -p grep -qsF '` + files.ShimMarker + `' "$dir/guard" && echo "$dir/guard" && exit ;; esac
  done
  exit 1
)
path_without_shim() (
  IFS=:; set -f; rest=
  for dir in $PATH; do [ "$dir"/%[2]s -ef "$0" ] || rest=$rest:$dir; done
  printf %%s "${rest#:}"
)
if [ ! -x %[1]s ]; then
  if ! disabled; then
    moved_guard >/dev/null && exec "$(moved_guard)" run -- %[2]s "$@"
    echo "guard: warning:" %[1]s "is gone, and no guard is on PATH, so" %[2]s "runs unguarded" >&2
    echo "guard: hint: put it on PATH; to do without it, set GUARD_DISABLE=1 or delete $0" >&2
  fi
  PATH=$(path_without_shim)
  exec %[2]s "$@"
fi
disabled && exec %[1]s shim bypass %[2]s "$@"
exec %[1]s run -- %[2]s "$@"
`

const findsMoved = "moved_guard()"

// Install writes the shim for a name, or brings it up to date, and returns its path.
func Install(name string) (string, error) {
	if err := CheckName(name); err != nil {
		return "", err
	}
	guard, err := LastingPath()
	if err != nil {
		return "", err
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

// LastingPath prefers the name by which PATH reaches guard, since a package
// manager's link outlives the versioned folder that it points to.
func LastingPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find guard's own path: %w", err)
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

// reachesGuard reports whether a shim's guard is in its place, or would be found on PATH.
func reachesGuard(path string) bool {
	if runnable(guardOf(path)) == nil {
		return true
	}
	text, _ := os.ReadFile(path)
	guard, _ := LastingPath()
	return strings.Contains(string(text), findsMoved) && slices.Contains(candidates("guard", os.Getenv("PATH")), guard)
}
