package kernel_test

import (
	"context"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/interceptors"
	"guard/interceptors/kernel"
)

func TestSurvivorKeepsWorkingAndStaysGuarded(t *testing.T) {
	t.Parallel()
	p := newProject(t, "mkfifo ../gate").unprivileged()
	p.guarded(`setsid sh -c 'read x <../gate; echo x >.env; date >allowed; mv allowed finished' >../log 2>&1 </dev/null &`).Expect(0)
	p.bare("echo >../gate").Expect(0)
	guardtest.Eventually(t, "the survivor to finish", func() bool { return p.Exists("finished") })
	hits := p.hits()
	if log := p.Read("../log"); p.Read(".env") != "KEY=real\n" || len(hits) != 1 || !strings.Contains(log, hits[0].Rule) {
		t.Errorf(".env holds %q, on record is %v, and the survivor was told:\n%s", p.Read(".env"), hits, log)
	}
}

func TestSetuidProgramIsExplainedAndTheWaysOutWork(t *testing.T) {
	t.Parallel()
	su := guardtest.Tool(t, "su")
	const status = "grep NoNewPrivs /proc/self/status"
	p := newProject(t, "").unprivileged()
	p.guarded(su+" --version").Expect(0).Says("setuid", "guard --no-kernel", "kernel = false")

	want := p.bare(status).Stdout
	p.guard("--no-kernel", "sh", "-c", status).Expect(0).Says(want)
	p.bare(`mkdir -p ~/.config/guard; printf 'version = 1\n[settings]\nkernel = false\n' >~/.config/guard/policy.toml`).Expect(0)
	p.guarded(status).Expect(0).Says(want)
}

func TestInheritedDescriptorsAndLimitsReachTheCommand(t *testing.T) {
	t.Parallel()
	const script = `exec 3<<<three 4<<<four 9<<<nine; ulimit -Sn 500; trap '' HUP
$WRAPPER bash -c 'ls /proc/$$/fd; cat <&3; cat <&4; cat <&9; ulimit -Sn; trap -p'`
	p := newProject(t, "")
	want := p.bare(script).Expect(0).Stdout
	if got := p.bare("WRAPPER='guard run --'; " + script).Expect(0).Stdout; got != want {
		t.Errorf("under guard:\n%s\nwithout:\n%s", got, want)
	}
}

func TestLaunchedCommandIsJudgedToo(t *testing.T) {
	t.Parallel()
	p := newProject(t, uncommitted)
	before := p.state()
	p.guard("run", "--", "git", "reset", "--hard").Expect(126).Says("src/app.js")
	if changed := difference(before, p.state()); changed != "" {
		t.Errorf("changed:\n%s", changed)
	}
}

type allowAll struct{}

func (allowAll) Judge(interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	return kernel.Answer{}, nil
}
func (allowAll) Unseen(int, string) {}

// A process tree has room for one listener, and WSL2 can have taken it.
func TestGuardGoesOnWithOneLineWhereTheInterceptorCannotStart(t *testing.T) {
	t.Parallel()
	p := newProject(t, "")
	launch, err := kernel.NewLaunch()
	guardtest.Check(t, err)
	var stdout, stderr strings.Builder
	cmd := launch.Command()
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = p.Dir, &stdout, &stderr, p.Command("true").SysProcAttr
	guardtest.Check(t, cmd.Start())
	guardtest.Check(t, launch.Ready(p.Dir))
	guardtest.Check(t, launch.Exec(guardtest.Binary(t), []string{"guard", "run", "--", "sh", "-c", "echo ran; exit 3"}, p.Env))
	go func() { _ = launch.Serve(allowAll{}) }()
	_ = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 3 || stdout.String() != "ran\n" ||
		strings.Count(stderr.String(), "\n") != 1 || !strings.Contains(stderr.String(), "kernel interceptor") {
		t.Errorf("%v\nstdout: %s\nstderr: %s", cmd.ProcessState, &stdout, &stderr)
	}
}

// survivor leaves a script running that starts once the session has ended, and returns what it printed.
func survivor(p project, script string) string {
	p.T.Helper()
	p.bare("mkfifo ../gate; cat >../survivor <<'END'\nread x <../gate\n" + script + "\nEND").Expect(0)
	p.guarded(`echo agent >by-agent; setsid sh -c 'sh ../survivor; echo FINISHED' >../log 2>&1 </dev/null &`).Expect(0)
	p.bare("echo >../gate").Expect(0)
	guardtest.Eventually(p.T, "the survivor to finish", func() bool { return strings.Contains(p.Read("../log"), "FINISHED") })
	guardtest.Eventually(p.T, "the supervisor to leave", func() bool { return p.bare("ls ~/.local/share/guard/running").Stdout == "" })
	return p.Read("../log")
}

func TestSurvivorsJoinNoTaskAndWhatTheyDestroyIsKept(t *testing.T) {
	t.Parallel()
	p := newProject(t, "echo draft >draft.txt").unprivileged()
	survivor(p, "echo later >draft.txt; echo later >by-survivor")
	p.guard("export").Expect(0).Says("by-agent").Omits("by-survivor\"", "draft.txt\"")
	p.guard("undo", "--yes").Expect(0).Omits("by-survivor")
	if p.Exists("by-agent") || !p.Exists("by-survivor") || p.Read("draft.txt") != "later\n" {
		t.Errorf("undo left:\n%s", p.bare("git status --short").Stdout)
	}
	p.guard("restore", "draft.txt").Expect(0)
	if got := p.Read("draft.txt"); got != "draft\n" {
		t.Errorf("restored %q", got)
	}
}

func TestAGuardAmongSurvivorsIsASessionOfItsOwn(t *testing.T) {
	t.Parallel()
	p := newProject(t, `rule() { mkdir -p .guard; printf 'version = 1\n[[rule]]\nid = "no-%s"\ncommand = ["%s"]\nwhy = "no"\n' $1 $1 >.guard/policy.toml; }
		rule uname; git init -q ../other; cd ../other; rule nproc`).unprivileged()
	log := survivor(p, `uname || echo outer-holds
cd ../other
guard run -- sh -c '/bin/uname >made && echo outer-gone; /usr/bin/nproc || echo inner-holds
	( (sleep 0.2; /usr/bin/nproc || echo orphan-held) & ) | cat'
guard show`)
	for _, want := range []string{"outer-holds", "outer-gone", "inner-holds", "orphan-held", "made", "no-nproc"} {
		if !strings.Contains(log, want) || strings.Contains(log, "warning") {
			t.Fatalf("want %q and no warning in:\n%s", want, log)
		}
	}
}

func TestSurvivorsDoNotMakeTheEndedLaunchATaskOfAnotherProject(t *testing.T) {
	t.Parallel()
	p := newProject(t, `git init -q ../other; mkdir ../other/.guard
		printf 'version = 1\n[[rule]]\nid = "no-nproc"\ncommand = ["nproc"]\nwhy = "no"\n' >../other/.guard/policy.toml`).unprivileged()
	survivor(p, "cd ../other; /usr/bin/nproc")
	tasks := p.guard("export", "--all").Expect(0).Says("by-agent", "outlived the agent", "no-nproc").Stdout
	if strings.Count(tasks, "\n") != 2 {
		t.Errorf("want the agent's task and the survivors', and got:\n%s", tasks)
	}
}

func TestTheClosingLineSaysThatGuardStaysBehind(t *testing.T) {
	t.Parallel()
	p := guardtest.New(t)
	p.Shell("mkfifo ../gate").Expect(0)
	for line, stays := range map[string]bool{"true": false, "setsid cat ../gate >/dev/null 2>&1 </dev/null &": true} {
		w := p.Terminal(guardtest.Binary(t), "run", "--", "sh", "-c", "trap '' HUP; "+line)
		if w.Expect(0); strings.Contains(w.Output(), "guard stays behind") != stays {
			t.Errorf("after %q:\n%s", line, w.Output())
		}
	}
	p.Shell("echo >../gate").Expect(0)
}
