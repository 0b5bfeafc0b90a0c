// Package shim puts small scripts on PATH, so that a plain agent name runs
// guarded, and finds the real program behind them on each run.
package shim

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"guard/interceptors/paths"
)

// Program is what a name really runs.
type Program struct {
	// Path is the candidate as found, with links unresolved: a version manager
	// picks the tool from the name that it is called by.
	Path string
	// Bounced means that guard has already prepared this very launch, and that
	// another shim system handed it back. The caller must exec Path with the
	// arguments as they are, and neither start nor join a session.
	Bounced bool

	// trail is nil where no shim of guard's could be called back.
	trail *trail
}

// Find returns the real program for a name, which may also be a path. It skips
// guard's shims, and candidates that have handed this launch back. args are
// the arguments after the name; env supplies PATH.
//
// The error wraps exec.ErrNotFound where a shell would exit 127, and
// fs.ErrPermission where it would exit 126.
func Find(name string, args, env []string) (Program, error) {
	if strings.Contains(name, "/") {
		if !isShim(name) {
			return Program{Path: name}, runnable(name)
		}
		name = filepath.Base(name)
	}
	next, bounced := readTrail(env).follow(name, args)
	if next.Depth > maxDepth {
		return Program{}, loopError{name}
	}
	program, shimmed := Program{Bounced: bounced}, false
	failure := fmt.Errorf("%s: %w", name, exec.ErrNotFound)
	for _, path := range candidates(name, lookup(env, "PATH")) {
		switch err := runnable(path); {
		case err != nil:
			failure = err
		case isShim(path):
			shimmed = true
		case program.Path == "" && !next.tried(path) && !isAliasOfGuard(path):
			program.Path = path
		}
	}
	if program.Path == "" {
		return Program{}, failure
	}
	if shimmed {
		next.Tried = append(next.Tried, program.Path)
		program.trail = &next
	}
	return program, nil
}

// Environ returns env as the program must get it. args are its final arguments
// after the name, those that guard added included: they are how Find knows the
// launch if it comes back.
func (p Program) Environ(args, env []string) []string {
	if p.trail == nil {
		return env
	}
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, trailVariable+"=")
	})
	return append(env, p.trail.variable(args))
}

// candidates lists the files of this name on a PATH, in order.
func candidates(name, searchPath string) []string {
	var found []string
	for _, dir := range filepath.SplitList(searchPath) {
		// An empty entry is the working directory, as in a shell.
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err != nil || slices.Contains(found, path) {
			continue
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			found = append(found, path)
		}
	}
	return found
}

func runnable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && !os.IsPermission(err):
		return fmt.Errorf("%s: %w", path, exec.ErrNotFound)
	case err != nil || !info.Mode().IsRegular() || unix.Access(path, unix.X_OK) != nil:
		return fmt.Errorf("%s: %w", path, fs.ErrPermission)
	}
	return nil
}

// isShim goes by the marker, since links and second shim folders defeat any
// test of the path.
func isShim(path string) bool {
	// O_NONBLOCK, in case the path names a FIFO.
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	head := make([]byte, 128)
	n, _ := file.ReadAt(head, 0)
	first, rest, _ := bytes.Cut(head[:n], []byte("\n"))
	return bytes.HasPrefix(first, []byte("#!")) && bytes.HasPrefix(rest, []byte(paths.ShimMarker))
}

// isAliasOfGuard reports whether path is guard itself under another name.
func isAliasOfGuard(path string) bool {
	self, err := os.Executable()
	name := filepath.Base(path)
	return err == nil && name != "guard" && name != filepath.Base(self) && sameFile(path, self)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

func lookup(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
