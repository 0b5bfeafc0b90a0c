package guardtest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience ends a command that hangs. It is no measure of speed.
const patience = 4 * time.Minute

// Project is a scratch git repository with a scratch home and environment.
type Project struct {
	T testing.TB
	// Base holds Dir, Home and Bin.
	Base string
	Dir  string
	Home string
	// Bin comes first on PATH, for a test's own programs.
	Bin string
	Env []string
}

// New returns an empty repository on branch main. Nothing of the real
// environment reaches what runs in it, except the folders on PATH.
func New(t testing.TB) *Project {
	t.Helper()
	base, err := os.MkdirTemp(scratch, "")
	Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(base) })
	p := &Project{T: t, Base: base, Dir: base + "/project", Home: base + "/home", Bin: base + "/bin"}
	for _, dir := range []string{p.Dir, p.Home, p.Bin, base + "/tmp"} {
		Check(t, os.Mkdir(dir, 0o755))
	}
	Check(t, os.Chmod(base, 0o755))
	Check(t, os.Symlink(Binary(t), p.Bin+"/guard"))
	p.Env = []string{
		"HOME=" + p.Home, "TMPDIR=" + base + "/tmp",
		"PATH=" + p.Bin + ":/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:" + os.Getenv("PATH"),
		"SHELL=/bin/bash", "TERM=xterm-256color", "LANG=C.UTF-8", "TZ=UTC", "GIT_CONFIG_NOSYSTEM=1", raceOptions(),
	}
	p.Write(p.Home+"/.gitconfig", "[user]\nname = test\nemail = test@example.com\n[init]\ndefaultBranch = main\n")
	p.Git("init", "-q")
	return p
}

// Check fails the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Path makes a path from the project's root absolute.
func (p *Project) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(p.Dir, name)
}

// Write makes a file and its folders. Text that starts with #! gets a run bit.
func (p *Project) Write(name, text string) {
	p.T.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(text, "#!") {
		mode = 0o755
	}
	Check(p.T, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
	// A child forked by a parallel test would hold the file open for writing,
	// and running it would then fail with ETXTBSY.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	Check(p.T, os.WriteFile(p.Path(name), []byte(text), mode))
}

// Read returns a file's text.
func (p *Project) Read(name string) string {
	p.T.Helper()
	text, err := os.ReadFile(p.Path(name))
	Check(p.T, err)
	return string(text)
}

// Exists reports whether there is anything at name.
func (p *Project) Exists(name string) bool {
	_, err := os.Lstat(p.Path(name))
	return err == nil
}

// Git runs git without guard, and returns what it printed.
func (p *Project) Git(args ...string) string {
	p.T.Helper()
	return strings.TrimSpace(p.Run(p.Command("git", args...)).Expect(0).Stdout)
}

// Commit commits all that is in the tree.
func (p *Project) Commit(message string) {
	p.T.Helper()
	p.Git("add", "-A")
	p.Git("commit", "-q", "--allow-empty", "-m", message)
}

// Command prepares a program to run in the project, with no terminal.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	p.T.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = p.Dir, slices.Clone(p.Env), 5*time.Second
	// With a session of its own, it cannot reach the terminal of go test.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Guard runs guard with these arguments.
func (p *Project) Guard(args ...string) Result {
	p.T.Helper()
	return p.Run(p.Command(Binary(p.T), args...))
}

// Shell runs a line in bash, with guard on PATH.
func (p *Project) Shell(line string) Result {
	p.T.Helper()
	return p.Run(p.Command("bash", "-c", line))
}

// Run runs a prepared command to its end.
func (p *Project) Run(cmd *exec.Cmd) Result {
	p.T.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.T.Fatalf("start %s: %v", cmd, err)
	}
	return Result{p.T, cmd.String(), cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Result is how a command ended.
type Result struct {
	t       testing.TB
	command string
	Status  int
	Stdout  string
	Stderr  string
}

func (r Result) fail(want string) {
	r.t.Helper()
	r.t.Fatalf("%s\nwant %s; status %d\nstdout:\n%s\nstderr:\n%s", r.command, want, r.Status, r.Stdout, r.Stderr)
}

// Expect fails the test unless the command ended with this status.
func (r Result) Expect(status int) Result {
	r.t.Helper()
	if r.Status != status {
		r.fail("status " + strconv.Itoa(status))
	}
	return r
}

// Says fails the test unless each text is on stdout or stderr.
func (r Result) Says(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.fail(strconv.Quote(text))
		}
	}
	return r
}

// Omits fails the test if any of the texts is on stdout or stderr.
func (r Result) Omits(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Stdout+r.Stderr, text) {
			r.fail("no " + strconv.Quote(text))
		}
	}
	return r
}

// JSON decodes what a command printed.
func JSON[T any](r Result) T {
	r.t.Helper()
	var value T
	if err := json.Unmarshal([]byte(r.Stdout), &value); err != nil {
		r.fail("JSON: " + err.Error())
	}
	return value
}

// Eventually waits for something that another process brings about.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience / 2); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
