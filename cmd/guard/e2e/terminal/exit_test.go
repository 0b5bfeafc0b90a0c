package terminal_test

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestSameStatus(t *testing.T) {
	p := newProject(t)
	p.Write("plain", "text")
	for line, status := range map[string]int{
		"sh -c 'exit 0'": 0, "sh -c 'exit 42'": 42, "sh -c 'exit 130'": 130, "no-such-program": 127, "./plain": 126,
	} {
		p.Shell("exec guard run -- " + line).Expect(status)
		w := p.Terminal("sh", "-c", "exec guard run -- "+line)
		w.Expect(status)
		equal(t, "cooked after "+line, isCooked(w), true)
	}
}

func TestRecorderFailureLeavesTheStatus(t *testing.T) {
	p := newProject(t)
	p.Write(p.Home+"/.local/share/guard/guard.db", strings.Repeat("not a database ", 99))
	p.Terminal("sh", "-c", "guard run -- sh -c 'exit 42'").Expect(42)
}

func TestClosedStderrLeavesTheStatus(t *testing.T) {
	p := newProject(t)
	// The damaged store gives guard something to say.
	p.Write(p.Home+"/.local/share/guard/guard.db", strings.Repeat("not a database ", 99))
	read, write, err := os.Pipe()
	guardtest.Check(t, err)
	read.Close()
	defer write.Close()
	cmd := p.guardCommand("sh", "-c", "exit 42")
	cmd.Stderr = write
	_ = cmd.Run()
	equal(t, "status", cmd.ProcessState.String(), "exit status 42")
}

func TestSameDeath(t *testing.T) {
	t.Parallel()
	for _, sig := range []syscall.Signal{
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGABRT,
		syscall.SIGSEGV, syscall.SIGPIPE, syscall.SIGUSR1, syscall.SIGKILL,
	} {
		t.Run(sig.String(), func(t *testing.T) {
			p := newProject(t)
			p.sh(fmt.Sprintf("ulimit -c 0; kill -%d $$", sig))
			w := p.Terminal("sh", "-c", "ulimit -c $(ulimit -H -c); exec guard agent")
			status := w.Wait()
			equal(t, "signal", status.Signal(), sig)
			equal(t, "core dumped", status.CoreDump(), false)
			equal(t, "cooked", isCooked(w), true)
		})
	}
}

func TestCtrlCEndsAShellLoop(t *testing.T) {
	p := newProject(t)
	p.python(`signal.signal(signal.SIGINT, signal.SIG_DFL); say("ready"); until("never")`)
	s := p.shell("bash")
	s.enter("for i in 1 2; do guard agent; touch went-on; done")
	s.WaitFor("ready")
	s.Type("\x03")
	s.expectStatus(130)
	equal(t, "went on", p.Exists("went-on"), false)
}

func TestAllOutputIsDrained(t *testing.T) {
	p := newProject(t)
	w := p.Terminal("sh", "-c", "guard run -- seq 20000")
	w.Expect(0)
	var want strings.Builder
	for i := 1; i <= 20000; i++ {
		fmt.Fprintf(&want, "%d\r\n", i)
	}
	equal(t, "whole output", strings.Contains(w.Output(), want.String()), true)
}

func TestSurvivorsKeepWorking(t *testing.T) {
	p := newProject(t)
	// It holds the pty, never stops writing, and later writes more than a pty holds.
	p.sh(`(while [ ! -e go ] && [ -e .git ]; do echo chatter; done; seq 100000 && touch survived) &
exit 3`)
	w := p.agent()
	w.Expect(3)
	_, supervisor := p.pids()
	if runtime.GOOS == "linux" && ps(supervisor, "stat") == "" {
		t.Fatal("the supervisor left before the survivor")
	}
	p.Write("go", "")
	p.await("survived")
	awaitEnd(t, "the supervisor", supervisor)
}

func TestOrphansAreAdoptedAndReaped(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a subreaper")
	}
	p := newProject(t)
	p.sh(`( (until_ go) & echo $! >orphan.new ); mv orphan.new orphan; until_ end`)
	w := p.agent()
	orphan, _ := strconv.Atoi(strings.TrimSpace(p.await("orphan")))
	_, supervisor := p.pids()
	equal(t, "the orphan's parent", parentOf(orphan), supervisor)
	p.Write("go", "")
	w.Until("the orphan to be reaped", func() bool { return ps(orphan, "stat") == "" })
	p.Write("end", "")
	w.Expect(0)
}

// takesOver sets the terminal up as a full-screen agent does, and will not leave.
const takesOver = `
signal.signal(signal.SIGHUP, signal.SIG_IGN)
tty.setraw(0)
say("\x1b[?1049h\x1b[?25l\x1b[?1002;1006h\x1b[?2004h\x1b[>1uready")
os.read(0, 1)
say("typed")
until("never")
`

func TestKillNine(t *testing.T) {
	t.Parallel()
	for victim, status := range map[string]int{"agent": 137, "supervisor": 125, "front": 137} {
		t.Run(victim, func(t *testing.T) {
			p := newProject(t)
			p.python(takesOver)
			s := p.shell(plainShell)
			s.enter("guard agent")
			s.WaitFor("ready")
			s.Type("k")
			s.WaitFor("typed")
			agent, supervisor := p.pids()
			processes := map[string]int{"agent": agent, "supervisor": supervisor, "front": parentOf(supervisor)}
			// The record is written beside the agent's start.
			guardtest.Eventually(t, "the session to be stored", func() bool { return strings.Contains(p.Guard("sessions").Stdout, "live") })
			kill(t, processes[victim], syscall.SIGKILL)
			for name, pid := range processes {
				awaitEnd(t, name, pid)
			}
			equal(t, "cooked", isCooked(s.Terminal), true)
			s.expectStatus(status)
			equal(t, "alternate screen", s.Alternate(), false)
			equal(t, "cursor hidden", s.CursorHidden(), false)
			for _, undo := range []string{"\x1b[?1002l", "\x1b[?1006l", "\x1b[?2004l", "\x1b[<1u"} {
				equal(t, strconv.Quote(undo), strings.Contains(s.Output(), undo), true)
			}
			p.Guard("sessions").Expect(0).Says("cut off")
			if victim == "supervisor" {
				s.WaitFor("the supervisor died (signal: killed), so the agent was ended")
			}
		})
	}
}

func TestKillNineWithoutATerminal(t *testing.T) {
	t.Parallel()
	for _, victim := range []string{"supervisor", "front"} {
		t.Run(victim, func(t *testing.T) {
			p := newProject(t)
			p.sh(`until_ never`)
			cmd := p.guardCommand("agent")
			guardtest.Check(t, cmd.Start())
			agent, supervisor := p.pids()
			kill(t, map[string]int{"supervisor": supervisor, "front": cmd.Process.Pid}[victim], syscall.SIGKILL)
			_ = cmd.Wait()
			awaitEnd(t, "the agent", agent)
			awaitEnd(t, "the supervisor", supervisor)
		})
	}
}

func TestKillingASuspendedAgentLeavesNothingFrozen(t *testing.T) {
	p := newProject(t)
	p.sh(`sleep 600 & echo $! >child; echo ready; wait`)
	s := p.shell("bash")
	s.enter("guard agent")
	s.WaitFor("ready")
	agent, supervisor := p.pids()
	front := parentOf(supervisor)
	child, _ := strconv.Atoi(strings.TrimSpace(p.Read("child")))
	s.Type("\x1a")
	s.WaitFor("Stopped")
	kill(t, agent, syscall.SIGKILL)
	for name, pid := range map[string]int{"the front": front, "the child": child, "the supervisor": supervisor} {
		awaitEnd(t, name, pid)
	}
}
