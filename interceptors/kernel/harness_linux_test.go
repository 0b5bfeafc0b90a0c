package kernel_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"guard/interceptors"
	"guard/interceptors/kernel"

	"golang.org/x/sys/unix"
)

func TestMain(m *testing.M) {
	if helper := os.Getenv("KERNEL_TEST_HELPER"); helper != "" {
		runHelper(helper)
	}
	// Under Yama only an ancestor may read an orphan.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// scene is a scratch folder, and a judge that notes what is done there.
type scene struct {
	t   testing.TB
	dir string
	// answer decides; nil allows everything.
	answer func(interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer)

	mu      sync.Mutex
	actions []interceptors.Action
	unseen  []string
}

// newScene runs the set-up script unfiltered.
func newScene(t testing.TB, setup string) *scene {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	s := &scene{t: t, dir: dir}
	s.bare(setup)
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Skipf("%s is missing", program)
	}
	return path
}

func (s *scene) env() []string {
	self, _ := os.Executable()
	return []string{"PATH=/usr/bin:/bin:" + os.Getenv("PATH"), "HOME=" + s.dir, "PYTHONDONTWRITEBYTECODE=1", "SELF=" + self}
}

func (s *scene) bare(script string) string {
	s.t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir, cmd.Env = s.dir, s.env()
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (s *scene) Judge(a interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	s.mu.Lock()
	s.actions = append(s.actions, a)
	s.mu.Unlock()
	if s.answer == nil {
		return kernel.Answer{}, nil
	}
	return s.answer(a)
}

func (s *scene) Unseen(_ int, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unseen = append(s.unseen, why)
}

// refuse refuses the actions with these descriptions.
func (s *scene) refuse(descriptions ...string) {
	s.answer = func(a interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
		if text := s.describe(a); slices.Contains(descriptions, text) {
			return kernel.Answer{Refuse: true, Message: "refused: " + text}, nil
		}
		return kernel.Answer{}, nil
	}
}

func (s *scene) describe(a interceptors.Action) string {
	if a.Op == interceptors.Run {
		return "run " + strings.Join(a.Argv, " ")
	}
	text := fmt.Sprint(a.Op, " ", a.Path)
	if a.From != "" {
		text += " from " + a.From
	}
	if a.Recursive {
		text += " recursively"
	}
	if a.Content != nil {
		text += fmt.Sprintf(" to %q", *a.Content)
	}
	return strings.ReplaceAll(text, s.dir+"/", "")
}

// changes describes the file actions that were judged.
func (s *scene) changes() []string {
	var changes []string
	for _, a := range s.actions {
		if a.Op != interceptors.Run {
			changes = append(changes, s.describe(a))
		}
	}
	return changes
}

func (s *scene) shell(script string) (output string, status int) {
	s.t.Helper()
	return s.run(need(s.t, "bash"), "bash", "-c", script)
}

func (s *scene) run(path string, argv ...string) (output string, status int) {
	s.t.Helper()
	return s.runBefore(s, path, argv...)
}

// runBefore returns once the whole tree has ended.
func (s *scene) runBefore(judge kernel.Judge, path string, argv ...string) (output string, status int) {
	s.t.Helper()
	launch, err := kernel.NewLaunch()
	check(s.t, err)
	var out strings.Builder
	cmd := launch.Command()
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, &out, &out
	cmd.SysProcAttr = &unix.SysProcAttr{Setpgid: true}
	check(s.t, cmd.Start())
	check(s.t, launch.Ready(s.dir))
	check(s.t, launch.Exec(path, argv, s.env()))
	served := make(chan error)
	go func() { served <- launch.Serve(judge) }()
	_ = cmd.Wait()
	for err := error(nil); err == nil; {
		_, err = unix.Wait4(-cmd.Process.Pid, nil, 0, nil)
	}
	check(s.t, <-served)
	return out.String(), cmd.ProcessState.ExitCode()
}

// runHelper makes calls that no usual program makes on request.
func runHelper(name string) {
	var err error
	switch name {
	case "launch":
		if err = launchFromHelper(os.Args[1:]); err == nil {
			os.Exit(0)
		}
	case "remove-all":
		err = os.RemoveAll("src")
	case "remove-in-root":
		root, _ := os.OpenRoot("one")
		err = root.Remove("only")
	case "exchange":
		err = unix.Renameat2(unix.AT_FDCWD, "file", unix.AT_FDCWD, "dir/inner", unix.RENAME_EXCHANGE)
	case "openat2":
		dir, _ := unix.Open("dir", unix.O_PATH, 0)
		_, err = unix.Openat2(dir, "/inner", &unix.OpenHow{Flags: unix.O_WRONLY, Resolve: unix.RESOLVE_IN_ROOT})
	case "io-uring":
		_, _, err = unix.Syscall(unix.SYS_IO_URING_SETUP, 1, 0, 0)
	case "undumpable":
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
		_ = os.WriteFile("first", nil, 0o644)
		err = os.WriteFile("second", nil, 0o644)
	}
	fmt.Println(err)
	os.Exit(0)
}
