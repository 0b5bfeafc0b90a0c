package terminal

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// The test binary is also a front and a supervisor, for what guard's own cannot
// be made to do. roleVariable names the scenario.
const roleVariable = "TERMINAL_TEST_SCENARIO"

func TestMain(m *testing.M) {
	switch scenario := os.Getenv(roleVariable); {
	case os.Getenv(handoffVariable) != "":
		_ = Supervise(func(m *Monitor) { supervise(m, scenario) })
	case scenario != "":
		exit, _ := Run(Front{Supervisor: exec.Command(os.Args[0]), Sink: panicking{}, Notice: func(text string) { fmt.Println(text) }})
		exit.Die()
	default:
		os.Exit(m.Run())
	}
}

type panicking struct{}

func (panicking) Resize(int, int) {}

func (panicking) Output(data []byte) {
	if os.Getenv(roleVariable) == "panic" && strings.Contains(string(data), "ready") {
		go panic("in some goroutine")
		return
	}
	if os.Getenv(roleVariable) != "panic" {
		panic("in the sink")
	}
}

func supervise(m *Monitor, scenario string) {
	m.Notice("before")
	script := "trap 'exit 4' INT; echo ready; while :; do (sleep 0.01 &); sleep 0.01; done"
	if err := m.Start(exec.Command("sh", "-c", script)); err != nil {
		return
	}
	for i := 0; scenario == "children" && i < 30; i++ {
		child := exec.Command("sh", "-c", "exit 3")
		if child.Start() == nil {
			// The reaper has every chance to get there first.
			m.HasDescendants()
			time.Sleep(5 * time.Millisecond)
		}
		if err := child.Wait(); child.ProcessState.ExitCode() != 3 {
			m.Notice(fmt.Sprint("stolen: ", err))
		}
	}
	exit := m.Wait()
	// The reply to this follows the report of Ctrl-C.
	m.Notice("after")
	m.Notice(fmt.Sprint("interrupted: ", !m.LastInterrupt().IsZero()))
	m.Release(exit)
}

// play runs a scenario on a pty, types keys once the agent is ready, and returns
// all lines shown.
func play(t *testing.T, scenario, keys string) (lines []string, master *os.File) {
	// The shell keeps the terminal alive after the front.
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `"$0"; echo "status $?"; read -r line`, os.Args[0])
	cmd.Env = append(os.Environ(), roleVariable+"="+scenario)
	master, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { master.Close(); _ = cmd.Wait() })
	for scanner := bufio.NewScanner(master); scanner.Scan(); {
		line := strings.TrimPrefix(strings.TrimSpace(scanner.Text()), "^C")
		if lines = append(lines, line); line == "ready" {
			_, _ = master.WriteString(keys)
		}
		if strings.Contains(line, "status ") {
			break
		}
	}
	return lines, master
}

func TestSupervisorKeepsItsOwnChildrenAndLearnsOfCtrlC(t *testing.T) {
	got, _ := play(t, "children", "\x03")
	if want := []string{"before", "ready", "after", "interrupted: true", "status 4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTerminalIsRestoredAfterAPanicInAnyGoroutine(t *testing.T) {
	lines, master := play(t, "panic", "")
	if !strings.Contains(strings.Join(lines, "\n"), "in some goroutine") {
		t.Fatalf("no panic: %q", lines)
	}
	for deadline := time.Now().Add(time.Minute); getModes(int(master.Fd())).Lflag&unix.ICANON == 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the terminal is still raw")
		}
	}
}

type sizes []string

func (s *sizes) Output([]byte)         {}
func (s *sizes) Resize(cols, rows int) { *s = append(*s, fmt.Sprint(cols, "x", rows)) }

func TestOnlyRealChangesOfSizeAreRecorded(t *testing.T) {
	window, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer window.Close()
	defer terminal.Close()
	var got sizes
	out, slave, err := openOutput(&userTerminal{fd: int(terminal.Fd())}, &got, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer slave.Close()
	defer out.close()
	for _, size := range []pty.Winsize{{Cols: 80, Rows: 24}, {Cols: 90, Rows: 30}, {Cols: 90, Rows: 30, X: 900}, {}} {
		_ = pty.Setsize(window, &size)
		out.resize()
	}
	if want := (sizes{"80x24", "90x30", "80x24"}); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// /bin/sh is a different shell from one system to the next.
func TestWitnessInEachShell(t *testing.T) {
	for _, name := range []string{"sh", "dash", "bash", "busybox"} {
		t.Run(name, func(t *testing.T) {
			shell, err := exec.LookPath(name)
			if err != nil {
				t.Skip(err)
			}
			w := startWitness(shell)
			defer w.close()
			for _, sig := range []syscall.Signal{unix.SIGTERM, unix.SIGUSR1, unix.SIGTERM} {
				if w.saw(sig) {
					t.Fatalf("saw %v before it was sent", sig)
				}
				if _ = w.cmd.Process.Signal(sig); !w.saw(sig) {
					t.Fatalf("missed %v", sig)
				}
			}
		})
	}
}
