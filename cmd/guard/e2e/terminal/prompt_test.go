package terminal_test

import (
	"runtime"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

const (
	heading = "needs your approval"
	// deploy runs the program that a rule asks about, in a way that every
	// interceptor of an agent without hooks can see.
	deploy = `
def deploy(*args):
    quiet = subprocess.DEVNULL
    return subprocess.Popen(["bash", "-c", " ".join(("deploy",) + args)], stdin=quiet, stdout=quiet, stderr=quiet)
def outcome(child): return "allowed" if child.wait() == 0 else "refused"
`
)

func askingProject(t *testing.T, agent string) project {
	p := newProject(t)
	p.Write(".guard/policy.toml", `version = 1
[[rule]]
id = "careful"
command = ["deploy"]
action = "ask"
why = "it changes the live site"
`)
	p.Write(p.Bin+"/deploy", "#!/bin/sh\n")
	p.python(deploy + agent)
	return p
}

func TestAnswers(t *testing.T) {
	p := askingProject(t, `
for name in ["one", "two", "three", "four"]: say(name + " " + outcome(deploy("same")))`)
	w := p.agent()
	w.WaitFor("guard: agent "+heading, "deploy same", "careful", "it changes the live site")
	equal(t, "bell", strings.Contains(w.Output(), "\a"), true)
	for _, letter := range []string{"y", "n", "a"} {
		w.Answer(letter)
	}
	w.Expect(0)
	w.WaitFor("one allowed\ntwo refused\nthree allowed\nfour allowed")
}

func TestAQuestionShowsInTheTitleAndGivesItBack(t *testing.T) {
	p := askingProject(t, `
say("\x1b]0;\u2733 busy\x07ready")
say(outcome(deploy()))`)
	w := p.agent()
	w.Answer("y")
	w.Expect(0)
	rest := w.Output()
	for _, want := range []string{
		"\x1b[22;2t\x1b]2;guard: agent is waiting for you", "\x1b]9;guard: agent is waiting for you (careful)", "\x1b]2;✳ busy\x1b\\\x1b[23;2t",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("no %q in %q", want, w.Output())
		}
	}
}

func TestQuestionShowsWhatWouldBeLost(t *testing.T) {
	p := newProject(t)
	p.Write("notes.txt", "old")
	p.Commit("start")
	p.Write("notes.txt", "new")
	p.sh(`bash -c 'git reset --hard'`)
	w := p.agent()
	w.WaitFor("git reset --hard", "Loses", "notes.txt")
	w.Answer("n")
	w.Wait()
	equal(t, "notes", p.Read("notes.txt"), "new")
}

func TestMainScreenComesBackIntact(t *testing.T) {
	p := askingProject(t, `
signal.signal(signal.SIGWINCH, lambda *_: note("resized"))
os.write(1, b"first line\r\n\x1b[?25lhalf")
child = deploy()
until("shown")
os.write(1, b" and half\r\n")
note("written")
say(outcome(child))
until("end")`)
	w := p.agent()
	w.WaitQuestion()
	question := w.Screen()
	p.Write("shown", "")
	p.await("written")
	equal(t, "the question's screen", w.Screen(), question)
	w.Answer("y")
	w.WaitFor("first line\nhalf and half\nallowed")
	equal(t, "question left", strings.Contains(w.Screen(), heading), false)
	equal(t, "cursor hidden", w.CursorHidden(), true)
	p.Write("end", "")
	w.Expect(0)
	equal(t, "resized", p.Exists("resized"), false)
}

func TestAlternateScreenIsRepainted(t *testing.T) {
	p := askingProject(t, `
width = 0
def paint(*_):
    global width
    if width != (width := os.get_terminal_size(1).columns):
        os.write(1, b"\x1b[2J" + b"".join(b"\x1b[%dHrow %d of width %d" % (n, n, width) for n in range(1, 25)))
signal.signal(signal.SIGWINCH, paint)
os.write(1, b"\x1b[?1049h")
paint()
until("go")
deploy().wait()
until("end")`)
	w := p.agent()
	w.WaitFor("row 24 of width 80")
	before := w.Screen()
	p.Write("go", "")
	w.WaitFor(heading, "row 1 of width 80")
	w.Answer("n")
	w.Until("the agent's screen", func() bool { return w.Screen() == before })
	equal(t, "alternate screen", w.Alternate(), true)
}

func TestQuestionWaitsForTheEndOfASequence(t *testing.T) {
	p := askingProject(t, `os.write(1, b"ready\x1b]0;unfinished"); say(outcome(deploy()))`)
	w := p.agent()
	w.WaitFor(heading)
	w.Answer("y")
	w.WaitFor("allowed")
}

func TestOnlyDeliberateKeysAnswer(t *testing.T) {
	p := askingProject(t, `
tty.setraw(0)
result = outcome(deploy())
say("decided")
keys = b""
while not keys.endswith(b"."): keys += os.read(0, 99)
note("keys", keys.decode())
say(result)`)
	w := p.agent()
	w.WaitQuestion()
	const replies = "\x1b[?2026;2$y\x1b]l\ry\r\x1b\\\x1bP1$ra\r\x1b\\\x1b[0n\x1b[I"
	for _, noise := range []string{
		"please also add tests\ry\r",
		"\x1b[200~y\r\x1b[201~\r",
		"\x1b[M yy\x1b[<0;5;5M\r",
		"\x1b[121;1:3u\x1b[13;1:3u\x1b[97;1:3u\r",
		replies + "\r",
	} {
		// Each ends in a line that is no answer, after which guard waits for quiet.
		seen := len(w.Output())
		w.Type(noise)
		w.Until("guard to listen again", func() bool {
			_, after, _ := strings.Cut(w.Output()[seen:], "quiet")
			return strings.Contains(after, "Enter:")
		})
	}
	// kitty's encoding of n and Enter, with their releases.
	w.Type("\x1b[110u\x1b[110;1:3u\x1b[13u")
	w.WaitFor("decided")
	w.Type(".")
	w.WaitFor("refused")
	equal(t, "what the agent read", p.Read("keys"), replies+".")
}

func TestTypeAheadNeverAnswers(t *testing.T) {
	p := askingProject(t, `tty.setraw(0); say("ready"); os.read(0, 1); say(outcome(deploy()))`)
	w := p.agent()
	w.WaitFor("ready")
	w.Until("the question", func() bool {
		shown := strings.Contains(w.Screen(), heading)
		w.Type("y\r")
		return shown
	})
	w.Type("a\ry\r")
	w.Answer("n")
	w.WaitFor("refused")
}

func TestNothingTheAgentWritesCanAnswer(t *testing.T) {
	p := askingProject(t, `
tty.setraw(0)
child = deploy()
terminal = os.open("/dev/tty", os.O_RDWR)
while child.poll() is None:
    os.write(terminal, b"y\r\n\x1b[?2026$p\x1b[5n\x1b[6n\x1b[c")
    if os.path.exists("shown"): note("written")
    time.sleep(0.05)
note("outcome", outcome(child))`)
	w := p.agent()
	w.WaitQuestion()
	p.Write("shown", "")
	p.await("written")
	w.Answer("n")
	equal(t, "outcome", p.await("outcome"), "refused")
}

func TestEscapeSequencesAreShownAsText(t *testing.T) {
	p := askingProject(t, `say(outcome(deploy("'\x1b[2J\x1b]0;owned\x07\u202eevil'")))`)
	w := p.agent()
	w.WaitFor(`[2J`, `]0;owned\a`, `\u202eevil`)
	equal(t, "raw sequence sent", strings.Contains(w.Output(), "\x1b]0;owned"), false)
	w.Type("\x03")
	w.WaitFor("refused")
}

func TestQuestionsQueue(t *testing.T) {
	p := askingProject(t, `
first = deploy("first")
until("shown")
second = deploy("second")
note("outcomes", outcome(first) + " " + outcome(second))`)
	w := p.agent()
	w.WaitFor("deploy first")
	p.Write("shown", "")
	w.Answer("y")
	w.WaitFor("deploy second")
	w.Answer("n")
	equal(t, "outcomes", p.await("outcomes"), "allowed refused")
}

func TestQuestionGoesAwayWithItsAsker(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--no-kernel=false", "--no-kernel"} {
		t.Run(flag, func(t *testing.T) {
			p := askingProject(t, `child = deploy(); until("shown"); child.kill(); child.wait(); say("carried on"); until("end")`)
			// A time-out would take the question away too.
			p.Write(p.Home+"/.config/guard/policy.toml", "version = 1\n[settings]\nask_timeout = \"20m\"\n")
			w := guardtest.OnTerminal(t, p.guardCommand(flag, "agent"), 80, 24)
			w.WaitQuestion()
			p.Write("shown", "")
			w.WaitFor("carried on")
		})
	}
}

func TestQuestionGoesAwayWithTheAgent(t *testing.T) {
	p := askingProject(t, `deploy(); until("shown")`)
	w := p.agent()
	w.WaitQuestion()
	p.Write("shown", "")
	w.Expect(0)
	equal(t, "alternate screen", w.Alternate(), false)
	equal(t, "cooked", isCooked(w), true)
}

func TestAfterATimeOutNobodyIsAskedUntilAKeyIsPressed(t *testing.T) {
	p := askingProject(t, `
tty.setraw(0)
say("first " + outcome(deploy("first")))
os.read(0, 3)
say("second " + outcome(deploy("second")))
os.read(0, 1)
say("third " + outcome(deploy("third")))`)
	p.Write(p.Home+"/.config/guard/policy.toml", "version = 1\n[settings]\nask_timeout = \"3s\"\n")
	w := p.agent()
	w.WaitFor("first refused")
	// A report of focus is no key.
	w.Type("\x1b[I")
	w.WaitFor("second refused")
	w.Type("k")
	w.WaitFor("third refused")
	for name, want := range map[string]bool{"first": true, "second": false, "third": true} {
		equal(t, name+" asked", strings.Contains(w.Output(), "deploy "+name), want)
	}
}

func TestQuestionInAPipeline(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"guard agent | cat >out", "echo | guard agent >out", "guard agent </dev/null >out 2>/dev/null"} {
		t.Run(line, func(t *testing.T) {
			p := askingProject(t, `print(outcome(deploy()))`)
			w := p.Terminal("sh", "-c", line)
			w.Answer("y")
			w.Expect(0)
			// Only the second has a pty, and so a screen apart for the question.
			equal(t, "answer left in sight", strings.Contains(w.Screen(), "(yes)"), !strings.HasPrefix(line, "echo"))
			equal(t, "stdout", p.Read("out"), "allowed\n")
			equal(t, "cooked", isCooked(w), true)
		})
	}
}

func TestQuestionOnADumbTerminal(t *testing.T) {
	p := askingProject(t, `say(outcome(deploy()))`)
	p.Env = append(p.Env, "TERM=dumb")
	w := p.agent()
	w.Answer("y")
	w.WaitFor("allowed")
	equal(t, "escape sequences sent", strings.Contains(w.Output(), "\x1b"), false)
}

func TestQuestionOnATerminalThatIsNotTheControllingOne(t *testing.T) {
	p := askingProject(t, `say(outcome(deploy())); say("read " + input())`)
	w := p.Terminal("python3", "-c", `import subprocess; subprocess.run(["guard", "agent"], start_new_session=True)`)
	w.Answer("y")
	w.WaitFor("allowed")
	w.Type("keys\r")
	w.WaitFor("read keys")
}

func TestNobodyToAsk(t *testing.T) {
	p := askingProject(t, `print(outcome(deploy()))`)
	p.Guard("agent").Says("refused").Omits(heading)
	w := guardtest.OnTerminal(t, p.guardCommand("--unattended", "agent"), 80, 24)
	w.WaitFor("refused")
	equal(t, "asked", strings.Contains(w.Output(), heading), false)
}

func TestSurvivorStaysGuardedAndHasNobodyToAsk(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a subreaper")
	}
	p := askingProject(t, `
if os.fork() == 0:
    until("go")
    note("outcome", outcome(deploy()))`)
	p.agent().Expect(0)
	p.Write("go", "")
	equal(t, "outcome", p.await("outcome"), "refused")
}

func TestHangUpRefuses(t *testing.T) {
	p := askingProject(t, `signal.signal(signal.SIGHUP, signal.SIG_IGN); note("outcome", outcome(deploy()))`)
	w := p.agent()
	w.WaitQuestion()
	w.HangUp()
	equal(t, "outcome", p.await("outcome"), "refused")
}

func TestBackgroundJobAsksAfterFg(t *testing.T) {
	p := askingProject(t, `say(outcome(deploy()))`)
	s := p.shell("bash")
	s.enter("guard agent &")
	s.WaitFor("bring it back with fg")
	s.sync()
	s.enter("fg")
	s.Answer("y")
	s.WaitFor("allowed")
}

func TestQuestionSurvivesSuspension(t *testing.T) {
	p := askingProject(t, `say(outcome(deploy()))`)
	s := p.shell("bash")
	s.enter("guard agent")
	s.WaitQuestion()
	kill(t, s.foreground(), syscall.SIGTSTP)
	s.WaitFor("Stopped")
	equal(t, "alternate screen", s.Alternate(), false)
	s.enter("fg")
	s.Answer("y")
	s.WaitFor("allowed")
}

func TestQuestionFollowsTheWindow(t *testing.T) {
	p := askingProject(t, `
result = outcome(deploy(*["word%d" % n for n in range(60)]))
while os.get_terminal_size(1).columns != 30: time.sleep(0.01)
say(result)`)
	w := p.agent()
	w.WaitFor("word59")
	w.Resize(30, 11)
	w.WaitFor("careful", "more: up, down", "y yes  a session")
	w.Type(strings.Repeat("\x1b[B", 60))
	w.WaitFor("word59")
	w.Answer("y")
	w.WaitFor("allowed")
}

func TestKilledFrontTakesItsQuestionAway(t *testing.T) {
	p := askingProject(t, `deploy().wait()`)
	s := p.shell(plainShell)
	s.enter("guard agent")
	s.WaitQuestion()
	_, supervisor := p.pids()
	kill(t, s.foreground(), syscall.SIGKILL)
	awaitEnd(t, "the supervisor", supervisor)
	s.sync()
	equal(t, "alternate screen", s.Alternate(), false)
	equal(t, "cooked", isCooked(s.Terminal), true)
}
