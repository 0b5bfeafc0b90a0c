package guardtest

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// Terminal is a user's terminal window: a pty, and an emulator that keeps its
// screen and answers queries.
type Terminal struct {
	t testing.TB
	// Cmd is the running command, which leads the terminal's session.
	Cmd    *exec.Cmd
	master *os.File
	// ended is closed when Cmd has ended, and closed when nothing holds the pty.
	ended, closed chan struct{}

	mu     sync.Mutex
	screen *vt.Emulator
	output []byte
}

// Terminal starts a program in a window of 80 columns and 24 rows.
func (p *Project) Terminal(program string, args ...string) *Terminal {
	p.T.Helper()
	return OnTerminal(p.T, p.Command(program, args...), 80, 24)
}

// OnTerminal starts cmd with a new controlling terminal, which also becomes
// each standard stream that cmd has not set. The window closes with the test.
func OnTerminal(t testing.TB, cmd *exec.Cmd, cols, rows int) *Terminal {
	t.Helper()
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	attr := cmd.SysProcAttr
	attr.Setsid, attr.Setctty = true, true
	if cmd.Stdin != nil {
		if attr.Ctty = 1; cmd.Stdout != nil {
			attr.Ctty = 2
		}
	}
	blocking, err := pty.StartWithAttrs(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)}, attr)
	Check(t, err)
	defer blocking.Close()
	// Only a non-blocking file can be closed during a read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	Check(t, err)
	Check(t, unix.SetNonblock(fd, true))
	w := &Terminal{
		t: t, Cmd: cmd, master: os.NewFile(uintptr(fd), "pty"), screen: vt.NewEmulator(cols, rows),
		ended: make(chan struct{}), closed: make(chan struct{}),
	}
	go w.display()
	go w.reply()
	go func() { _ = cmd.Wait(); close(w.ended) }()
	t.Cleanup(func() {
		w.HangUp()
		select {
		case <-w.ended:
		case <-time.After(5 * time.Second):
			_ = cmd.Process.Kill()
		}
	})
	return w
}

func (w *Terminal) display() {
	defer close(w.closed)
	defer w.screen.Close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := w.master.Read(buffer)
		w.mu.Lock()
		w.output = append(w.output, buffer[:n]...)
		_, _ = w.screen.Write(buffer[:n])
		w.mu.Unlock()
		if err != nil {
			return
		}
	}
}

// reply types the emulator's answers. It keeps reading after a hang-up, since
// the emulator blocks until they are taken.
func (w *Terminal) reply() {
	_, _ = io.Copy(w.master, w.screen)
	_, _ = io.Copy(io.Discard, w.screen)
}

// Type sends keys. Enter is "\r".
func (w *Terminal) Type(keys string) {
	w.t.Helper()
	_, err := w.master.WriteString(keys)
	Check(w.t, err)
}

// Control runs an ioctl or the like on the pty's master.
func (w *Terminal) Control(call func(fd int) error) {
	w.t.Helper()
	conn, err := w.master.SyscallConn()
	Check(w.t, err)
	Check(w.t, conn.Control(func(fd uintptr) { err = call(int(fd)) }))
	Check(w.t, err)
}

// Resize changes the window's size.
func (w *Terminal) Resize(cols, rows int) {
	w.t.Helper()
	w.mu.Lock()
	w.screen.Resize(cols, rows)
	w.mu.Unlock()
	w.Control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(cols), Row: uint16(rows)})
	})
}

// HangUp closes the window.
func (w *Terminal) HangUp() { w.master.Close() }

// Screen returns the text in sight, without trailing blanks.
func (w *Terminal) Screen() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines := strings.Split(w.screen.String(), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n")
}

// Output returns every byte that the terminal has been sent.
func (w *Terminal) Output() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return string(w.output)
}

// Alternate reports whether the alternate screen is in use.
func (w *Terminal) Alternate() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.screen.IsAltScreen()
}

// CursorHidden reports whether the cursor is hidden.
func (w *Terminal) CursorHidden() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.screen.CursorHidden()
}

// Until waits for a condition, and shows the screen if it never comes about.
func (w *Terminal) Until(what string, done func() bool) {
	w.t.Helper()
	deadline, closed := time.After(patience/2), w.closed
	for !done() {
		select {
		case <-time.After(10 * time.Millisecond):
		case <-closed:
			// Little can change once nothing holds the terminal.
			deadline, closed = time.After(10*time.Second), nil
		case <-deadline:
			w.t.Fatalf("gave up waiting for %s; the screen shows:\n%s", what, w.Screen())
		}
	}
}

// WaitFor waits until each text, in turn, is on the screen.
func (w *Terminal) WaitFor(texts ...string) {
	w.t.Helper()
	for _, text := range texts {
		w.Until(text, func() bool { return strings.Contains(w.Screen(), text) })
	}
}

// WaitGone waits until text is not on the screen.
func (w *Terminal) WaitGone(text string) {
	w.t.Helper()
	w.Until("no "+text, func() bool { return !strings.Contains(w.Screen(), text) })
}

// WaitQuestion waits until guard's approval prompt is ready for an answer.
func (w *Terminal) WaitQuestion() {
	w.t.Helper()
	w.WaitFor(" Answer", "Enter:")
}

// Answer waits for guard's approval prompt, and answers "y", "a" or "n".
func (w *Terminal) Answer(letter string) {
	w.t.Helper()
	w.WaitQuestion()
	w.Type(letter)
	w.WaitFor("Enter: " + letter)
	seen := len(w.Output())
	w.Type("\r")
	// Otherwise a second Answer could take this question for the next.
	w.Until("the question to close", func() bool {
		return len(w.Output()) > seen && (!strings.Contains(w.Screen(), "Enter: "+letter) || !w.Alternate())
	})
}

// Wait returns how the command ended, once its output is on the screen.
func (w *Terminal) Wait() syscall.WaitStatus {
	w.t.Helper()
	select {
	case <-w.ended:
	case <-time.After(patience / 2):
		w.t.Fatalf("%s did not end; the screen shows:\n%s", w.Cmd, w.Screen())
	}
	select {
	case <-w.closed:
	case <-time.After(5 * time.Second):
		// Something that it left running holds the terminal.
	}
	return w.Cmd.ProcessState.Sys().(syscall.WaitStatus)
}

// Expect fails the test unless the command ends with this status.
func (w *Terminal) Expect(status int) {
	w.t.Helper()
	if w.Wait().ExitStatus() != status {
		w.t.Fatalf("%s: %v, want status %d; the screen shows:\n%s", w.Cmd, w.Cmd.ProcessState, status, w.Screen())
	}
}
