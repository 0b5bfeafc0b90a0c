package kernel_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard/interceptors/kernel"
)

func TestFailedLaunchEndsAsInAShell(t *testing.T) {
	const setup = `echo 'echo "ran $1"' >plain; cp plain unmarked; printf '#!/missing\n' >broken; printf '\1\0\2\n' >binary
chmod +x plain broken binary`
	for _, c := range []struct {
		file   string
		status int
		says   string
	}{
		{"plain", 0, "ran arg"},
		{"missing", 127, "no such file"},
		{"broken", 127, "interpreter"},
		{"unmarked", 126, "permission denied"},
		{"binary", 126, "exec format error"},
	} {
		s := newScene(t, setup)
		if out, status := s.run("./"+c.file, c.file, "arg"); status != c.status || !strings.Contains(out, c.says) {
			t.Errorf("%s: status %d, output %q", c.file, status, out)
		}
	}
}

func TestLaunchedCommandIsJudged(t *testing.T) {
	s := newScene(t, "")
	s.refuse("run touch out")
	out, status := s.run(need(t, "touch"), "touch", "out")
	if status != 126 || !strings.Contains(out, "refused: run touch out") || len(s.actions) != 1 || s.actions[0].Caller != nil {
		t.Errorf("status %d, judged %v\n%s", status, s.actions, out)
	}
}

// launchFromHelper makes this process a supervisor that allows everything.
func launchFromHelper(argv []string) error {
	launch, err := kernel.NewLaunch()
	if err != nil {
		return err
	}
	cmd := launch.Command()
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := launch.Ready(""); err != nil {
		os.Stdout.WriteString("off: " + err.Error() + "\n")
	}
	if err := launch.Exec(argv[0], argv[1:], os.Environ()); err != nil {
		return err
	}
	served := make(chan error)
	go func() { served <- launch.Serve(allowAll{}) }()
	return errors.Join(cmd.Wait(), <-served)
}

func TestCommandStartsAsItWouldWithoutTheLauncher(t *testing.T) {
	s := newScene(t, `cat >report <<'END'
echo "$0"; ls /proc/$$/fd; cat <&3; cat <&4; cat <&7; ulimit -Sn; umask; trap -p
env | grep -v ^_= | sort
END`)
	const prepare = `export KERNEL_TEST_HELPER=launch ODD=$'\xff\n'; exec 3<<<three 4<<<four 7<<<seven; ulimit -Sn 500; umask 027; trap '' HUP INT; `
	want := s.bare(prepare + `exec -a custom /bin/bash -c "$(cat report)"`)
	got := s.bare(prepare + `exec $SELF /bin/bash custom -c "$(cat report)"`)
	if got != want || !strings.Contains(got, "three\nfour\nseven\n500\n") {
		t.Errorf("launched:\n%s\nbare:\n%s", got, want)
	}
}

func TestLauncherIsThisProgramEvenAfterAnUpgrade(t *testing.T) {
	s := newScene(t, "cp $SELF guard")
	if out := s.bare("exec 5<guard; rm guard; echo new >guard; KERNEL_TEST_HELPER=launch /proc/self/fd/5 /bin/echo echo ran"); out != "ran\n" {
		t.Errorf("output: %q", out)
	}
}

func TestSecondListenerFailsAndTheCommandStillRuns(t *testing.T) {
	s := newScene(t, "")
	out, _ := s.shell("KERNEL_TEST_HELPER=launch $SELF /bin/sh sh -c 'echo ran; : >out'")
	if out != "off: another program already intercepts this process's system calls\nran\n" ||
		!slices.Equal(s.changes(), []string{"create out"}) {
		t.Errorf("judged %q\n%s", s.changes(), out)
	}
}

func TestWithoutReadyNothingIsFiltered(t *testing.T) {
	const status = "grep -E 'NoNewPrivs|Seccomp' /proc/self/status"
	launch, err := kernel.NewLaunch()
	check(t, err)
	var out strings.Builder
	launch.Command().Stdout = &out
	check(t, launch.Command().Start())
	s := newScene(t, "")
	check(t, launch.Exec("/bin/sh", []string{"sh", "-c", status}, s.env()))
	check(t, launch.Serve(s))
	check(t, launch.Command().Wait())
	if want := s.bare(status); out.String() != want {
		t.Errorf("got\n%swant\n%s", out.String(), want)
	}
}

func TestAbandonedLauncherExits(t *testing.T) {
	launch, err := kernel.NewLaunch()
	check(t, err)
	check(t, launch.Command().Start())
	check(t, launch.Ready(""))
	launch.Close()
	_ = launch.Command().Wait()
	if status := launch.Command().ProcessState.ExitCode(); status != 125 {
		t.Errorf("status %d", status)
	}
}

func TestSetuidProgramIsExplained(t *testing.T) {
	s := newScene(t, "")
	out, _ := s.run(need(t, "su"), "su", "--version")
	explained := strings.Contains(out, "is a setuid program") && strings.Contains(out, "guard --no-kernel") &&
		strings.Contains(out, "kernel = false")
	if explained == (os.Geteuid() == 0) || !strings.Contains(out, "util-linux") {
		t.Errorf("as user %d:\n%s", os.Geteuid(), out)
	}
}

func TestUnreadableProcessGoesOnAndIsReportedOnce(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every process; TestAsAnotherUser runs this")
	}
	s := newScene(t, "")
	s.shell("KERNEL_TEST_HELPER=undumpable $SELF")
	s.bare("test -e first -a -e second")
	if len(s.unseen) != 1 {
		t.Errorf("unseen: %q", s.unseen)
	}
}

// Root needs no no_new_privs and may read any process, so it hides faults.
func TestAsAnotherUser(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("the other tests already run unprivileged")
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("/var/tmp", "guard-kernel-")
	check(t, err)
	defer os.RemoveAll(dir)
	check(t, os.Chown(dir, nobody, nobody))
	binary, err := os.ReadFile("/proc/self/exe")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "test"), binary, 0o755))

	// A 32-bit build would start from an empty cache.
	cmd := exec.Command(filepath.Join(dir, "test"), "-test.v", "-test.skip=ThirtyTwoBit", "-test.timeout=5m")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "--- PASS: TestUnreadableProcess") {
		t.Errorf("%v\n%s", err, out)
	}
}
