// Package shim puts small scripts on PATH, so that a plain agent name runs
// guarded, and finds the real program behind them on each run.
package shim

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"guard/interceptors/environ"
	"guard/interceptors/files"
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
		if !files.IsShim(name) {
			return Program{Path: name}, runnable(name)
		}
		name = filepath.Base(name)
	}
	next, bounced := readTrail(env).follow(name, args)
	if next.Depth > maxDepth {
		return Program{}, loopError{name}
	}
	found, shimmed, err := search(name, environ.SearchPath(env))
	if len(found) == 0 {
		return Program{}, err
	}
	at := slices.IndexFunc(found, func(path string) bool { return !next.tried(path) })
	if at < 0 {
		// Either there is no real program, and the depth limit will say so, or
		// this is the real one starting itself with the same arguments.
		at, next.Tried = 0, nil
	}
	program := Program{Path: found[at], Bounced: bounced}
	if shimmed {
		next.Tried = append(next.Tried, program.Path)
		program.trail = &next
	}
	return program, nil
}

// search returns the programs of this name that are not guard's, whether one of
// guard's shims is among them, and the error to give if there are none.
func search(name, searchPath string) (found []string, shimmed bool, failure error) {
	failure = fmt.Errorf("%s: %w", name, exec.ErrNotFound)
	for _, path := range candidates(name, searchPath) {
		switch err := runnable(path); {
		case err != nil:
			failure = err
		case files.IsShim(path):
			shimmed = true
		case !isAliasOfGuard(path):
			found = append(found, path)
		}
	}
	return found, shimmed, failure
}

// Environ returns env as the program must get it. args are its final arguments
// after the name, those that guard added included: they are how Find knows the
// launch if it comes back.
func (p Program) Environ(args, env []string) []string {
	if p.trail == nil {
		return env
	}
	t := *p.trail
	t.Count, t.Digest = len(args), digest(args)
	return t.putIn(env)
}

// Probing returns env for guard's own calls of the program, with any arguments.
// If one came back through a shim as a new launch, that would probe again, for
// ever. Environ takes the mark out again.
func (p Program) Probing(env []string) []string {
	if p.trail == nil {
		return env
	}
	t := *p.trail
	t.Probe = true
	return t.putIn(env)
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

// isAliasOfGuard reports whether path is guard itself under another name.
func isAliasOfGuard(path string) bool {
	self, err := os.Executable()
	name := filepath.Base(path)
	return err == nil && name != "guard" && name != filepath.Base(self) && files.Same(path, self)
}
