package terminal_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// describe notes what each standard stream is: the terminal named in OUTER,
// another terminal, or neither.
const describe = `
def kind(fd):
    if not os.isatty(fd): return "plain"
    return "user" if os.ttyname(fd) == os.environ.get("OUTER") else "pty"
note("kinds", " ".join(kind(fd) for fd in range(3)))
`

func TestOnlyTheUsersTerminalBecomesThePty(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"guard agent":                 "pty pty pty",
		"guard agent >out":            "pty plain pty",
		"guard agent 2>err":           "pty pty plain",
		"echo | guard agent":          "plain pty pty",
		"guard agent </dev/tty":       "pty pty pty",
		"guard agent | cat":           "user plain user",
		"guard agent 2>&1 >out | cat": "user plain plain",
		"guard agent >out 2>err":      "user plain plain",
	} {
		t.Run(line, func(t *testing.T) {
			p := newProject(t)
			p.python(describe)
			p.Terminal("sh", "-c", "export OUTER=$(tty); "+line).Expect(0)
			equal(t, "streams", p.Read("kinds"), want)
		})
	}
}

func TestSocketCountsAsPipe(t *testing.T) {
	p := newProject(t)
	p.python(describe)
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	guardtest.Check(t, err)
	socket := os.NewFile(uintptr(pair[0]), "socket")
	defer socket.Close()
	defer unix.Close(pair[1])
	cmd := p.Command("sh", "-c", "export OUTER=$(tty); guard agent")
	cmd.Stdout = socket
	guardtest.OnTerminal(t, cmd, 80, 24).Expect(0)
	equal(t, "streams", p.Read("kinds"), "user plain user")
}

func TestAnotherTerminalPassesThrough(t *testing.T) {
	p := newProject(t)
	p.python(`note("name", os.ttyname(1))`)
	master, other, err := pty.Open()
	guardtest.Check(t, err)
	defer master.Close()
	defer other.Close()
	cmd := p.guardCommand("agent")
	cmd.Stdout = other
	guardtest.OnTerminal(t, cmd, 80, 24).Expect(0)
	equal(t, "stdout", p.Read("name"), other.Name())
}

func TestRedirectedBytesAreUnchanged(t *testing.T) {
	p := newProject(t)
	const data = "a\nb\r\n\x00\x03\x04\x1b[31m\xff"
	p.Write("in", data)
	w := p.Terminal("sh", "-c", `cat in | guard run -- sh -c 'cat; echo aside >&2' >out`)
	w.Expect(0)
	equal(t, "stdout", p.Read("out"), data)
	if !strings.Contains(w.Output(), "aside\r\n") || strings.Contains(w.Output(), "\r\r") {
		t.Fatalf("stderr reached the terminal as %q", w.Output())
	}
}

func TestNoTerminalNoPty(t *testing.T) {
	p := newProject(t)
	p.python(describe + `os.write(1, b"out\n"); os.write(2, b"err\n")`)
	result := p.Guard("agent").Expect(0)
	equal(t, "streams", p.Read("kinds"), "plain plain plain")
	equal(t, "stdout", result.Stdout, "out\n")
	if !strings.HasSuffix(result.Stderr, "err\n") {
		t.Fatalf("stderr: %q", result.Stderr)
	}
}

func TestPipedStdinIsLeftUnread(t *testing.T) {
	p := newProject(t)
	p.Terminal("sh", "-c", `printf 'a\nb\nc\n' | while read -r x; do guard run -- true; echo $x >>seen; done`).Expect(0)
	equal(t, "lines", p.Read("seen"), "a\nb\nc\n")
}

func TestLaterCommandInPipelineKeepsTheKeyboard(t *testing.T) {
	p := newProject(t)
	p.sh(`echo one; echo two; until_ got`)
	w := p.Terminal("sh", "-c", `guard agent | { head -n 2; read -r key </dev/tty; echo "$key" >got; }`)
	w.WaitFor("one\ntwo")
	equal(t, "cooked", isCooked(w), true)
	w.Type("pager\r")
	w.Expect(0)
	equal(t, "keys", p.Read("got"), "pager\n")
}

func TestEarlierCommandKeepsTheKeyboardUntilTheAgentWantsIt(t *testing.T) {
	p := newProject(t)
	p.sh(`echo ready; read -r piped; echo "piped $piped"; read -r typed </dev/tty; echo "typed $typed"`)
	w := p.Terminal("sh", "-c", `{ read -r password; echo "$password"; } | guard agent`)
	w.WaitFor("ready")
	equal(t, "cooked", isCooked(w), true)
	w.Type("first\r")
	w.WaitFor("piped first")
	w.Until("raw mode", func() bool { return isRaw(w) })
	w.Type("second\r")
	w.WaitFor("typed second")
	w.Expect(0)
}

func TestAgentThatBlocksSIGTTOUStillGetsTheKeyboard(t *testing.T) {
	p := newProject(t)
	p.python(`
import select
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTTOU])
tty.setraw(1)
say("ready")
select.select([1], [], [])
say("got " + os.read(1, 1).decode())`)
	w := p.Terminal("sh", "-c", "echo | guard agent")
	w.Until("raw mode", func() bool { return isRaw(w) })
	w.Type("k")
	w.WaitFor("got k")
}

func TestAgentInPipelineHasDevTty(t *testing.T) {
	p := newProject(t)
	p.sh(`echo ready >/dev/tty; read -r line </dev/tty; echo "got $line"`)
	w := p.Terminal("sh", "-c", "guard agent </dev/null | cat")
	w.WaitFor("ready")
	w.Type("keys\r")
	w.WaitFor("got keys")
}

func TestPtyStartsLikeTheUsersTerminal(t *testing.T) {
	p := newProject(t)
	const report = `'stty -g; stty size; echo $TERM'`
	p.Terminal("sh", "-c", `stty erase ^H iutf8 -ixon rows 31 cols 97; export TERM=odd
sh -c `+report+` >bare; guard run -- sh -c `+report+` >guarded; sh -c `+report+` >after`).Expect(0)
	equal(t, "under guard", p.Read("guarded"), p.Read("bare"))
	equal(t, "afterwards", p.Read("after"), p.Read("bare"))
}

func TestModesSetByAnotherProgramAreKept(t *testing.T) {
	p := newProject(t)
	p.sh(`echo ready; until_ set`)
	w := p.Terminal("sh", "-c", `exec 3<&0; (while [ ! -e go ]; do sleep 0.02; done; stty erase ^X <&3; touch set) & guard agent`)
	w.WaitFor("ready")
	w.Until("raw mode", func() bool { return isRaw(w) })
	p.Write("go", "")
	w.Expect(0)
	equal(t, "erase key", modes(w).Cc[unix.VERASE], 'X'&0x1f)
}

func TestTypeAheadIsKept(t *testing.T) {
	p := newProject(t)
	p.sh(`read -r line; echo "agent got $line"`)
	w := p.Terminal("sh", "-c", `while [ ! -e go ]; do sleep 0.02; done; guard agent; echo over; read -r line; echo "shell got $line"`)
	w.Type("early\r")
	w.WaitFor("early")
	p.Write("go", "")
	w.WaitFor("agent got early", "over")
	w.Type("late\r")
	w.WaitFor("shell got late")
}

func TestEveryByteIsRelayedUnchanged(t *testing.T) {
	p := newProject(t)
	p.python(`
tty.setraw(0)
os.write(1, b"ready")
data = b""
while len(data) < 256: data += os.read(0, 256)
note("keys", data.hex())
os.write(1, b"<" + bytes(range(128)).replace(b"\x1b", b"") + b">")`)
	w := p.agent()
	w.WaitFor("ready")
	var all []byte
	for b := range 256 {
		all = append(all, byte(b))
	}
	w.Type(string(all))
	w.Expect(0)
	equal(t, "keys", p.Read("keys"), fmt.Sprintf("%x", all))
	before, rest, _ := strings.Cut(w.Output(), "ready")
	if want := "<" + strings.ReplaceAll(string(all[:128]), "\x1b", "") + ">"; !strings.HasPrefix(rest, want) {
		t.Fatalf("output: %q", rest)
	}
	if strings.Contains(before, "\x1b") {
		t.Fatalf("guard sent sequences of its own: %q", before)
	}
}

func TestHugePasteCannotDeadlockAgainstOutput(t *testing.T) {
	p := newProject(t)
	paste := strings.Repeat("0123456789abcdef", 1<<16)
	p.python(fmt.Sprintf(`
import hashlib
tty.setraw(0)
say("ready")
until("pasting")
sys.stdout.write("x\r" * 300000); sys.stdout.flush()
note("sum", hashlib.sha256(sys.stdin.buffer.read(%d)).hexdigest())`, len(paste)))
	w := p.agent()
	w.WaitFor("ready")
	w.Type(paste[:1024])
	p.Write("pasting", "")
	w.Type(paste[1024:])
	w.Expect(0)
	equal(t, "digest", p.Read("sum"), fmt.Sprintf("%x", sha256.Sum256([]byte(paste))))
}

func TestTheShellsDescriptorsStayBlocking(t *testing.T) {
	p := newProject(t)
	p.python(`say("ready"); until("flags")`)
	p.Write(p.Bin+"/check", prelude+`
guard = subprocess.Popen(["guard", "agent"])
until("go")
note("flags", [os.get_blocking(fd) for fd in range(3)])
guard.wait()`)
	w := p.Terminal(p.Bin + "/check")
	w.WaitFor("ready")
	p.Write("go", "")
	w.Expect(0)
	equal(t, "blocking", p.Read("flags"), "[True, True, True]")
}

func TestWindowSize(t *testing.T) {
	p := newProject(t)
	p.python(`
import fcntl, struct
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGWINCH])
signal.signal(signal.SIGWINCH, lambda *_: None)
while True:
    say("size %d %d %d %d" % struct.unpack("4H", fcntl.ioctl(1, termios.TIOCGWINSZ, bytes(8))))
    signal.sigwait([signal.SIGWINCH])`)
	// With stdin piped, the agent is not in the foreground of its pty.
	for _, line := range []string{"guard agent", "echo | guard agent"} {
		w := p.Terminal("sh", "-c", line)
		w.WaitFor("size 24 80 0 0")
		w.Control(func(fd int) error {
			return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 20, Col: 70, Xpixel: 700, Ypixel: 400})
		})
		w.WaitFor("size 20 70 700 400")
		_, supervisor := p.pids()
		w.HangUp()
		// Until it ends, its session holds the files that the next agent writes.
		awaitEnd(t, "the supervisor", supervisor)
	}
}

func TestInheritedDescriptorsReachTheAgentAndGuardsDoNot(t *testing.T) {
	p := newProject(t)
	p.python(`
def is_open(fd):
    try: return bool(os.fstat(fd))
    except OSError: return False
os.write(3, b"%r " % [fd for fd in range(3, 256) if is_open(fd)])
os.write(3, os.read(4, 99) + b"%r" % [name for name in os.environ if name in ("GUARD_TERMINAL", "GUARD_SHIM_TRAIL")])`)
	p.Write("in", "four ")
	const redirected = " agent 3>out 4<in 9</dev/null"
	p.Shell(redirected).Expect(0)
	want := p.Read("out")
	for _, flags := range []string{"", "--no-kernel"} {
		line := "guard " + flags + redirected
		p.Terminal("sh", "-c", line).Expect(0)
		equal(t, line+" on a pty", p.Read("out"), want)
		p.Shell(line).Expect(0)
		equal(t, line, p.Read("out"), want)
	}
}

func TestReadersSeeTheEndWhileSurvivorsRun(t *testing.T) {
	p := newProject(t)
	p.sh(`(until_ go; touch survived) </dev/null >/dev/null 2>&1 3>&- &
echo out; echo three >&3`)
	read, write, err := os.Pipe()
	guardtest.Check(t, err)
	defer read.Close()
	cmd := p.Command("sh", "-c", `x=$(guard agent | cat); echo "got $x"`)
	cmd.ExtraFiles = []*os.File{write}
	p.Run(cmd).Expect(0).Says("got out")
	write.Close()
	three, _ := io.ReadAll(read)
	equal(t, "descriptor 3", string(three), "three\n")

	_, supervisor := p.pids()
	p.Write("go", "")
	p.await("survived")
	awaitEnd(t, "the supervisor", supervisor)
}
