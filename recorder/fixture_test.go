package recorder

import (
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"guard/interceptors"
	"guard/interceptors/engine/witness"
	"guard/interceptors/git"
	"guard/interceptors/policy"
)

var settings = policy.Settings{RecordOutput: true, RecordPrompts: true, KeepDays: 30, KeepSecrets: true}

// keepsLittle has no copy of a large file or a secret.
var keepsLittle = policy.Settings{RecordPrompts: true, KeepMax: 8 << 20}

// fixture is a scratch project with a scratch record.
type fixture struct {
	t          testing.TB
	root, data string
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newFolder(t testing.TB) *fixture {
	base, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := &fixture{t, base + "/project", base + "/data/guard"}
	check(t, os.Mkdir(f.root, 0o755))
	for name, value := range map[string]string{
		"HOME": base + "/home", "XDG_DATA_HOME": base + "/data", "XDG_CONFIG_HOME": base + "/config", "GUARD_SESSION": "",
		"GIT_CONFIG_NOSYSTEM": "1", "GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		t.Setenv(name, value)
	}
	return f
}

// newRepository commits a.txt, b.txt and src/c.txt, and ignores .env and dist/.
func newRepository(t testing.TB) *fixture {
	f := newFolder(t)
	f.sh(`git init -q -b main; mkdir src; echo a >a.txt; echo b >b.txt; echo c >src/c.txt
		printf '.env\ndist/\n' >.gitignore; git add -A; git commit -qm first`)
	return f
}

// sh acts unseen, as a person does.
func (f *fixture) sh(script string) string {
	f.t.Helper()
	cmd := osexec.Command("sh", "-ec", script)
	cmd.Dir = f.root
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// agent is a session under test.
type agent struct {
	*Recorder
	f *fixture
	// witness is set with the kernel interceptor.
	witness *witness.Witness

	mu       sync.Mutex
	warnings []string
	closed   sync.Once
}

func (f *fixture) start(live ...interceptors.Interceptor) *agent {
	return f.startWith(settings, []string{"agent", "do it"}, live...)
}

func (f *fixture) startWith(settings policy.Settings, command []string, live ...interceptors.Interceptor) *agent {
	a := &agent{f: f}
	if slices.Contains(live, interceptors.Kernel) {
		a.witness = new(witness.Witness)
	}
	a.Recorder = Start(Session{ID: NewID(), Agent: command[0], Command: command, Project: git.Find(f.root),
		Dir: f.root, Plan: "plan", Interceptors: live},
		settings, func(err error) {
			a.mu.Lock()
			defer a.mu.Unlock()
			a.warnings = append(a.warnings, err.Error())
		})
	f.t.Cleanup(func() { a.closed.Do(a.Close) })
	<-a.SnapshotReady()
	return a
}

// StartTask waits for the task's snapshot, as a session does before it lets the agent act.
func (a *agent) StartTask(prompt string) {
	a.Recorder.StartTask(prompt)
	<-a.SnapshotReady()
}

// does announces writes, such as "modify a.txt", and then runs the script that makes them.
func (a *agent) does(script string, writes ...string) {
	a.f.t.Helper()
	<-a.SnapshotReady()
	for _, write := range writes {
		op, name, _ := strings.Cut(write, " ")
		a.Wrote(interceptors.Write{Op: interceptors.Op(op), Path: filepath.Join(a.f.root, name)}, Cause{Command: script})
	}
	a.f.sh(script)
}

func (a *agent) exit(status int) Summary {
	summary := a.Finish(Exit{Status: status})
	a.closed.Do(a.Close)
	return summary
}

// awaitFile waits until a running task's file is on record.
func (a *agent) awaitFile(name string) {
	a.f.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if tasks := a.f.tasks(Filter{Session: a.id}); len(tasks) > 0 && strings.Contains(strings.Join(tasks[len(tasks)-1].Files, " "), name) {
			return
		} else if time.Now().After(deadline) {
			a.f.t.Fatalf("%s never came on record", name)
		}
	}
}

func (f *fixture) store() *Store {
	f.t.Helper()
	s, err := Open()
	check(f.t, err)
	f.t.Cleanup(func() { s.Close() })
	return s
}

func (f *fixture) tasks(filter Filter) []Task {
	f.t.Helper()
	s, err := OpenReadOnly()
	check(f.t, err)
	defer s.Close()
	tasks, err := Collect(s.Tasks(filter))
	check(f.t, err)
	return tasks
}

func (f *fixture) find(id string) Ref {
	f.t.Helper()
	ref, err := f.store().Find(id)
	check(f.t, err)
	return ref
}

func (f *fixture) undo(id string) *Undo {
	f.t.Helper()
	s := f.store()
	plan, err := s.PlanUndo(f.find(id), git.Find(f.root))
	check(f.t, err)
	check(f.t, s.Undo(plan))
	return plan
}

// tree lists every file with its mode and content.
func (f *fixture) tree() string {
	return f.sh(`find . -name .git -prune -o ! -type d -print | sort | while read -r p; do
		ls -ld "$p" | cut -c1-10; echo "$p"; readlink "$p" || cksum <"$p"; done`)
}

func refusal(rule, line string) Event {
	return NewEvent(interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Line: line},
		interceptors.NewVerdict(interceptors.Match{Rule: rule, Decision: policy.Deny, Subject: line, Why: "no"}))
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\ngot  %v\nwant %v", what, got, want)
	}
}
