package terminal_test

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// fullScreen suspends itself as agents do: it reads Ctrl-Z as a key, restores its
// modes, and waits for SIGCONT.
const fullScreen = `
saved = termios.tcgetattr(0)
for turn in range(1, 99):
    tty.setraw(0, termios.TCSANOW)
    say("turn %d at %d columns" % (turn, os.get_terminal_size(1).columns))
    key = os.read(0, 1)
    termios.tcsetattr(0, termios.TCSANOW, saved)
    if key == b"q": sys.exit(7)
    say("last words %d" % turn)
    os.kill(0, signal.SIGTSTP)
`

func TestSuspendAndResume(t *testing.T) {
	eachShell(t, func(t *testing.T, p project, s *shell) {
		p.python(fullScreen)
		s.enter("guard agent")
		for turn := 1; turn <= 2; turn++ {
			s.WaitFor(fmt.Sprintf("turn %d at %d columns", turn, 101-turn))
			s.Type("\x1a")
			s.awaitTerminal()
			s.WaitFor(fmt.Sprint("last words ", turn))
			if s.name == plainShell {
				equal(t, "cooked while suspended", isCooked(s.Terminal), true)
				s.expectStatus(128 + int(syscall.SIGTSTP))
			}
			s.Resize(100-turn, 60)
			s.sync()
			s.enter("fg")
		}
		s.WaitFor("turn 3 at 98 columns")
		s.Type("q")
		s.awaitTerminal()
		if s.name != "fish" {
			s.expectStatus(7)
		}
	})
}

// An agent redraws only on the signal, which races with its return to the foreground.
func TestResizeWhileSuspendedIsSignalled(t *testing.T) {
	eachShell(t, func(_ *testing.T, p project, s *shell) {
		p.python(`
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
tty.setraw(0, termios.TCSANOW)
say("drawn at 100 columns")
while os.read(0, 1) != b"q":
    os.kill(0, signal.SIGTSTP)
    signal.sigwait([signal.SIGWINCH])
    say("drawn at %d columns" % os.get_terminal_size(1).columns)
`)
		s.enter("guard agent")
		for columns := 100; columns > 80; columns-- {
			s.WaitFor(fmt.Sprintf("drawn at %d columns", columns))
			s.Type("\x1a")
			s.awaitTerminal()
			s.Resize(columns-1, 60)
			s.sync()
			s.enter("fg")
		}
		s.WaitFor("drawn at 80 columns")
		s.Type("q")
		s.awaitTerminal()
	})
}

func TestCtrlZStopsTheCallingScriptToo(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"guard agent", "guard agent | cat", "echo | guard agent"} {
		t.Run(line, func(t *testing.T) {
			p := newProject(t)
			p.python(`say("ready"); until("go"); say("finished")`)
			s := p.shell("bash")
			s.enter("sh -c '" + line + "; exit 5'")
			s.WaitFor("ready")
			agent, supervisor := p.pids()
			front := parentOf(supervisor)
			s.Type("\x1a")
			s.WaitFor("Stopped")
			s.Until("agent and front to stop", func() bool { return isStopped(agent) && isStopped(front) })
			equal(t, "supervisor stopped", isStopped(supervisor), false)
			s.enter("fg")
			p.Write("go", "")
			s.WaitFor("finished")
			s.expectStatus(5)
		})
	}
}

func TestAgentThatStopsOnlyItselfStopsTheJob(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"guard agent", "guard agent >out 2>&1"} {
		t.Run(line, func(t *testing.T) {
			p := newProject(t)
			p.sh(`kill -STOP $$; exit 6`)
			s := p.shell("bash")
			s.enter(line)
			s.WaitFor("Stopped")
			s.enter("fg; echo end-$?")
			s.WaitFor("end-6")
		})
	}
}

func TestNoStopWhereNobodyCouldResume(t *testing.T) {
	p := newProject(t)
	p.python(fullScreen)
	w := p.agent()
	w.WaitFor("turn 1")
	w.Type("\x1a")
	w.WaitFor("turn 2")
	w.Type("q")
	w.Expect(7)
}

func TestBgContinuesAndLeavesTheTerminalAlone(t *testing.T) {
	p := newProject(t)
	p.python(`say("ready"); until("go"); say("working"); until("more"); say("read " + input())`)
	s := p.shell(plainShell)
	s.enter("guard agent")
	s.WaitFor("ready")
	s.Type("\x1a")
	s.awaitTerminal()
	s.enter("bg")
	p.Write("go", "")
	s.WaitFor("working")
	s.sync()
	equal(t, "cooked", isCooked(s.Terminal), true)
	s.enter("fg")
	s.Until("raw mode", func() bool { return isRaw(s.Terminal) })
	p.Write("more", "")
	s.Type("keys\r")
	s.WaitFor("read keys")
	s.expectStatus(0)
}

func TestBackgroundJobStopsOnlyWhenTheAgentWantsTheTerminal(t *testing.T) {
	eachShell(t, func(t *testing.T, p project, s *shell) {
		p.python(`say("working"); until("go"); say("read " + input())`)
		s.enter("guard agent &")
		s.WaitFor("working")
		_, supervisor := p.pids()
		front := parentOf(supervisor)
		s.sync()
		equal(t, "stopped too soon", isStopped(front), false)
		p.Write("go", "")
		s.Until("the job to stop", func() bool { return isStopped(front) })
		s.sync()
		s.enter("fg")
		s.Until("the job to have the keyboard", func() bool { return s.foreground() == front && isRaw(s.Terminal) })
		// The erase key works only if the pty has the modes of a foreground job.
		s.Type("keyz\x7fs\r")
		s.WaitFor("read keys")
	})
}

func TestFgOfARunningJobGivesItTheKeyboard(t *testing.T) {
	p := newProject(t)
	p.python(`import select; say("working"); select.select([0], [], []); say("read " + input())`)
	s := p.shell("bash")
	s.enter("guard agent &")
	s.WaitFor("working")
	s.enter("fg")
	s.Until("raw mode", func() bool { return s.foreground() != s.Cmd.Process.Pid && isRaw(s.Terminal) })
	s.Type("keys\r")
	s.WaitFor("read keys")
}

func TestStopFromOutside(t *testing.T) {
	t.Parallel()
	for _, sig := range []syscall.Signal{syscall.SIGTSTP, syscall.SIGSTOP} {
		t.Run(sig.String(), func(t *testing.T) {
			p := newProject(t)
			p.sh(`echo ready; read -r line; echo "read $line"`)
			s := p.shell("bash")
			s.enter("guard agent")
			s.WaitFor("ready")
			_, supervisor := p.pids()
			kill(t, parentOf(supervisor), sig)
			s.WaitFor("Stopped")
			s.enter("fg")
			s.Until("raw mode", func() bool { return s.foreground() != s.Cmd.Process.Pid && isRaw(s.Terminal) })
			s.Type("keys\r")
			s.WaitFor("read keys")
		})
	}
}

// counter notes each signal that it gets. SIGALRM, sent to guard alone, follows
// any duplicate through guard, and so ends the list.
const counter = `
wanted = [signal.SIGINT, signal.SIGTERM, signal.SIGQUIT, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM]
read, write = os.pipe()
os.set_blocking(write, False)
signal.set_wakeup_fd(write)
for number in wanted: signal.signal(number, lambda *_: None)
note("ready")
seen = []
while (number := os.read(read, 1)[0]) != signal.SIGALRM:
    seen.append(number)
    note("seen%d" % len(seen))
note("signals", seen)
`

func TestEachSignalArrivesOnceAsItself(t *testing.T) {
	t.Parallel()
	signals := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2}
	for _, setting := range []string{"pty", "piped stdin", "no pty", "no terminal"} {
		t.Run(setting, func(t *testing.T) {
			p := newProject(t)
			p.python(counter)
			cmd := p.guardCommand("agent")
			switch setting {
			case "piped stdin":
				cmd.Stdin = strings.NewReader("")
			case "no pty":
				cmd.Stdout, cmd.Stderr = create(t, p.Base+"/out"), create(t, p.Base+"/err")
			}
			var w *guardtest.Terminal
			if setting == "no terminal" {
				guardtest.Check(t, cmd.Start())
				t.Cleanup(func() { _ = cmd.Process.Kill(); _ = cmd.Wait() })
			} else {
				w = guardtest.OnTerminal(t, cmd, 80, 24)
			}
			p.await("ready")
			var want []string
			expect := func(sig syscall.Signal) {
				want = append(want, fmt.Sprint(int(sig)))
				p.await(fmt.Sprint("seen", len(want)))
			}
			for _, target := range []int{cmd.Process.Pid, -cmd.Process.Pid} {
				for _, sig := range signals {
					kill(t, target, sig)
					expect(sig)
				}
			}
			if w != nil {
				w.Type("\x03")
				expect(syscall.SIGINT)
				w.Type("\x1c")
				expect(syscall.SIGQUIT)
			}
			kill(t, cmd.Process.Pid, syscall.SIGALRM)
			equal(t, "signals", p.await("signals"), "["+strings.Join(want, ", ")+"]")
		})
	}
}

func TestCtrlCReachesTheAgentsChildren(t *testing.T) {
	p := newProject(t)
	p.sh(`trap : INT; sh -c 'echo ready; exec sleep 600'; echo "child $?"`)
	w := guardtest.OnTerminal(t, p.Command("sh", "-c", "exec guard agent </dev/null"), 80, 24)
	w.WaitFor("ready")
	w.Type("\x03")
	w.WaitFor("child 130")
	w.Expect(0)
}

func TestHangUp(t *testing.T) {
	p := newProject(t)
	p.python(counter)
	s := p.shell("bash")
	s.enter("guard agent")
	p.await("ready")
	_, supervisor := p.pids()
	front := parentOf(supervisor)
	s.HangUp()
	p.await("seen1")
	s.Wait()
	kill(t, front, syscall.SIGALRM)
	equal(t, "signals", p.await("signals"), "[1]")
	awaitEnd(t, "the front", front)
	awaitEnd(t, "the supervisor", supervisor)
}

func TestIgnoredSignalsStayIgnoredAndNoOthersAre(t *testing.T) {
	p := newProject(t)
	p.sh(`for s in HUP INT TERM QUIT PIPE USR1; do sh -c "ulimit -c 0; kill -$s \$\$; echo $s" 2>/dev/null; done >ignored
python3 -c 'import signal as s; print([n.name for n in (s.SIGTSTP, s.SIGTTIN, s.SIGTTOU) if s.getsignal(n) == s.SIG_IGN])' >>ignored`)
	guardtest.Tool(t, "python3")
	for _, traps := range []string{"", "trap '' HUP INT TSTP; "} {
		p.Terminal("sh", "-c", traps+"agent").Expect(0)
		want := p.Read("ignored")
		for _, line := range []string{"guard agent", "guard --no-kernel agent | cat"} {
			p.Terminal("sh", "-c", traps+line).Expect(0)
			equal(t, traps+line, p.Read("ignored"), want)
		}
	}
}

func TestAgentUnderNohupOutlivesTheTerminal(t *testing.T) {
	p := newProject(t)
	p.sh(`echo ready; until_ go; touch finished`)
	w := p.Terminal("sh", "-c", "trap '' HUP; guard agent; echo $? >status.new; mv status.new status")
	w.WaitFor("ready")
	w.HangUp()
	p.Write("go", "")
	equal(t, "status", p.await("status"), "0\n")
	equal(t, "finished", p.Exists("finished"), true)
}
