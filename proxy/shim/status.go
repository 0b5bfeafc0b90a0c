package shim

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
)

// Status says what typing a name really runs.
type Status struct {
	Name string `json:"name"`
	// Shim is the installed shim, or "".
	Shim string `json:"shim"`
	// Runs is the first program of this name on PATH, and Real the first that is
	// not a shim of guard's. Either may be "".
	Runs string `json:"runs"`
	Real string `json:"real"`
	// Guarded means that typing the name starts guard.
	Guarded bool `json:"guarded"`
	// Problem says why an installed shim does not do its job, and Fix what to do.
	Problem string `json:"problem,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

// Inspect returns the status of a name under this process's PATH. It runs nothing.
func Inspect(name string) Status {
	s, searchPath := Status{Name: name}, os.Getenv("PATH")
	if path := filepath.Join(Dir(), name); files.IsShim(path) {
		s.Shim = path
	}
	all := candidates(name, searchPath)
	if at := slices.IndexFunc(all, func(path string) bool { return runnable(path) == nil }); at >= 0 {
		s.Runs = all[at]
	}
	if found, _, _ := search(name, searchPath); len(found) > 0 {
		s.Real = found[0]
	}
	s.Guarded = files.IsShim(s.Runs)
	if s.Shim != "" || s.Guarded {
		s.diagnose(slices.ContainsFunc(all, files.IsShim))
	}
	return s
}

func (s *Status) diagnose(onPath bool) {
	activate := "run " + UserShell().Activation() + ", or guard shim install --startup for every new shell"
	switch alias := findAlias(s.Name); {
	case !onPath:
		s.Problem, s.Fix = "the shims' folder is not on PATH", activate
	case !s.Guarded:
		s.Problem, s.Fix = s.Runs+" comes before the shim on PATH", activate
	case !reachesGuard(s.Runs):
		s.Problem, s.Fix = "the shim runs "+guardOf(s.Runs)+", which is gone", "run guard shim install "+s.Name
	case os.Getenv("GUARD_DISABLE") == "1":
		s.Problem, s.Fix = "GUARD_DISABLE=1 is set", "unset GUARD_DISABLE"
	case alias != "":
		s.Problem, s.Fix = "the alias at "+alias+" goes round the shim", "remove the alias, and put its folder on PATH"
	case s.Real == "":
		s.Problem, s.Fix = "no real "+s.Name+" is on PATH", "install it, or run guard shim remove "+s.Name
		return
	default:
		return
	}
	s.Guarded = false
}

// findAlias returns the file and line at which the user's start-up file makes
// name an alias for a path, as some agents' installers do.
func findAlias(name string) string {
	file := UserShell().StartupFile()
	text, _ := os.ReadFile(file)
	for i, line := range strings.Split(string(text), "\n") {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t='\"", r) })
		if len(words) > 2 && words[0] == "alias" && words[1] == name &&
			strings.Contains(words[2], "/") && filepath.Base(words[2]) != "guard" {
			return fmt.Sprintf("%s:%d", file, i+1)
		}
	}
	return ""
}
