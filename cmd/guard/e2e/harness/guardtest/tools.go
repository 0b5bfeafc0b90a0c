// Package guardtest runs the built guard binary in scratch projects, the way a
// user would.
package guardtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Repository returns the root of guard's checkout.
func Repository() string {
	// A test runs in its package's folder.
	dir, _ := os.Getwd()
	return dir[:strings.LastIndex(dir, "/cmd/guard")]
}

// scratch holds all that one test package makes. It is not under TMPDIR, where
// Codex refuses to keep its home, and other users may enter it.
var scratch string

// Main is the TestMain of every package that uses this one.
func Main(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("/var/tmp", "guard-test-"); err == nil {
		scratch, err = filepath.EvalSymlinks(scratch)
	}
	if err == nil {
		err = os.Chmod(scratch, 0o755)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	status := m.Run()
	if printRaces() {
		status = 1
	}
	_ = os.RemoveAll(scratch)
	os.Exit(status)
}

var build = sync.OnceValues(func() (string, error) {
	if built := os.Getenv("GUARD_TEST_BINARY"); built != "" {
		return built, nil
	}
	binary := filepath.Join(scratch, "bin", "guard")
	cmd := exec.Command("go", "build", "-ldflags=-w", "-o", binary, "./cmd/guard")
	cmd.Dir = Repository()
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, out)
	}
	return binary, nil
})

// Binary returns the path of guard, which is built once for a test package.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := build()
	if err != nil {
		t.Fatalf("build guard: %v", err)
	}
	return binary
}

// Cache returns the folder that scripts/test installs pinned tools into.
func Cache() string {
	if dir := os.Getenv("GUARD_TEST_CACHE"); dir != "" {
		return dir
	}
	dir, _ := os.UserCacheDir()
	return filepath.Join(dir, "guard-test")
}

// NodeTool returns the path of a program from testdata/tools/package.json. It
// never looks on PATH, so a test cannot run the user's own agent.
func NodeTool(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Cache(), "npm", "node_modules", ".bin", name)
	if _, err := os.Stat(path); err != nil {
		Missing(t, name)
	}
	return path
}

// Tool returns the path of a system program that a test needs.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing skips a test that lacks something, except in CI, where it fails.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is missing; scripts/test should have provided it", what)
	}
	t.Skipf("%s is missing; scripts/test provides it where it can", what)
}
