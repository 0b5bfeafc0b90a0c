// Package upgrade_test replaces the released guard with this one, as an installer
// does, and sees that its sessions go on and that all which it stored still serves.
package upgrade_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const releasedCommit = "16717adeb69026c2ba37971d48dfb85193279ad7"

// buildReleased builds the release from git's history, and keeps it with the pinned tools.
var buildReleased = sync.OnceValue(func() error {
	if err := os.MkdirAll(filepath.Dir(releasedBinary()), 0o755); err != nil {
		return err
	}
	const script = `source=$(mktemp -d) && trap 'rm -rf "$source" "$1.$$"' EXIT &&
		git archive "$0" | tar -xC "$source" && cd "$source" &&
		CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w' -o "$1.$$" ./cmd/guard && mv "$1.$$" "$1"`
	cmd := exec.Command("sh", "-c", script, releasedCommit, releasedBinary())
	cmd.Dir = guardtest.Repository()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build the release: %w\n%s", err, out)
	}
	return nil
})

func releasedBinary() string {
	return filepath.Join(guardtest.Cache(), "guard-"+releasedCommit[:7], "guard")
}

// withRelease returns a project that has the released guard on its PATH.
func withRelease(t *testing.T) *guardtest.Project {
	t.Helper()
	if _, err := os.Stat(releasedBinary()); err != nil {
		if exec.Command("git", "cat-file", "-e", releasedCommit+"^{tree}").Run() != nil {
			t.Skipf("this checkout lacks the released commit %.7s; in a shallow clone, git fetch --unshallow brings it", releasedCommit)
		}
		guardtest.Check(t, buildReleased())
	}
	p := guardtest.New(t)
	install(p, releasedBinary())
	return p
}

// install puts a copy of binary in guard's place. A guard that is running keeps the old file.
func install(p *guardtest.Project, binary string) {
	p.T.Helper()
	p.Run(p.Command("sh", "-c", `cp "$0" "$1.new" && mv "$1.new" "$1"`, binary, p.Bin+"/guard")).Expect(0)
}

func upgrade(p *guardtest.Project) { install(p, guardtest.Binary(p.T)) }
