// Package shim_test uses guard's shims from real shells, beside stand-ins for
// version managers.
package shim_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

type project struct {
	*guardtest.Project
	shims string
}

// newProject has only the system's own folders on PATH, where no agent is installed.
func newProject(t *testing.T) project {
	t.Parallel()
	p := project{Project: guardtest.New(t)}
	p.shims = p.Home + "/.local/share/guard/shims"
	p.path()
	return p
}

// path sets PATH to these folders, then the project's, then the system's.
func (p project) path(first ...string) {
	p.Env = append(p.Env, "PATH="+strings.Join(append(first, p.Bin, "/usr/bin", "/bin"), ":"))
}

// program installs a stand-in agent that says which copy it is and whether it is guarded.
func (p project) program(path, label string) {
	p.Write(path, fmt.Sprintf(`#!/bin/sh
if [ -n "$GUARD_SESSION" ]; then state=guarded; else state=bare; fi
printf '%s %%s' $state
for word; do printf ' [%%s]' "$word"; done; echo
`, label))
}

func (p project) install(args ...string) guardtest.Result {
	p.T.Helper()
	return p.Guard(append([]string{"shim", "install"}, args...)...).Expect(0)
}

func (p project) prints(line, want string) {
	p.T.Helper()
	equal(p.T, line, p.Shell(line).Expect(0).Stdout, want+"\n")
}

func (p project) sessions() int {
	p.T.Helper()
	return len(guardtest.JSON[[]struct{}](p.Guard("sessions", "--json").Expect(0)))
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\ngot  %#v\nwant %#v", what, got, want)
	}
}

// tree describes every file below the home folder.
func (p project) tree() string {
	var out strings.Builder
	guardtest.Check(p.T, filepath.WalkDir(p.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		text, _ := os.ReadFile(path)
		if err == nil {
			fmt.Fprintf(&out, "%s %v %q\n", path, info.Mode(), text)
		}
		return err
	}))
	return out.String()
}
