package kernel

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// stderrPatience is how long a reason may wait for room in a full pipe. The
// reader may be the very process that waits for the answer.
const stderrPatience = time.Second

// spawnerOf returns the process that will throw away what a failed exec has on
// its stderr, or 0. Node and Python drop the pipe that they gave the child, and
// report only EACCES. A shell keeps it.
func spawnerOf(tid int) int {
	parent := parentOf(tid)
	exe, _ := os.Readlink(procPath(tid, "exe"))
	if parentExe, _ := os.Readlink(procPath(parent, "exe")); exe != parentExe ||
		slices.Contains([]string{"sh", "bash", "dash", "zsh", "ksh", "fish", "busybox"}, filepath.Base(exe)) {
		return 0
	}
	own, err := os.Stat(procPath(tid, "fd/2"))
	outer, outerErr := os.Stat(procPath(parent, "fd/2"))
	if err != nil || outerErr != nil || os.SameFile(own, outer) || drawsScreen(parent) {
		return 0
	}
	return parent
}

// drawsScreen reports whether a process's stderr is a terminal in raw mode,
// where stray text would spoil an agent's screen.
func drawsScreen(pid int) bool {
	fd, err := borrow(pid, unix.Stderr, unix.O_WRONLY)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	modes, err := unix.IoctlGetTermios(fd, unix.TCGETS)
	return err == nil && modes.Lflag&unix.ICANON == 0
}

// tell writes a message about a call to a thread's stderr, unless that has just
// had the same.
func (s *server) tell(c caller, tid int, message string) {
	if message == "" || tid == 0 {
		return
	}
	pid := processOf(tid)
	s.mu.Lock()
	repeated := s.messages.has(pid, message)
	s.messages.add(pid, message)
	s.mu.Unlock()
	if repeated {
		return
	}
	fd, err := borrow(pid, unix.Stderr, unix.O_WRONLY|unix.O_APPEND)
	if err != nil {
		return
	}
	if !s.listener.waiting(c.id) {
		unix.Close(fd)
		return
	}
	// The descriptor's flags are the caller's too, so it has to stay blocking.
	written := make(chan struct{})
	go func() {
		defer close(written)
		defer unix.Close(fd)
		writePatiently(fd, []byte(strings.TrimSuffix(message, "\n")+"\n"))
	}()
	select {
	case <-written:
	case <-time.After(2 * stderrPatience):
	}
}

func writePatiently(fd int, text []byte) {
	// A pipe that polls as writable has room for a page.
	for len(text) > 0 && await(fd, unix.POLLOUT, stderrPatience) == unix.POLLOUT {
		n, err := unix.Write(fd, text[:min(len(text), page)])
		if err != nil {
			return
		}
		text = text[n:]
	}
}

// recent remembers one text for each process, for as long as a retry takes.
type recent map[int]occurrence

type occurrence struct {
	text string
	at   time.Time
}

func (o occurrence) expired() bool { return time.Since(o.at) > 3*time.Second }

func (r recent) has(pid int, text string) bool { return r[pid].text == text && !r[pid].expired() }

func (r recent) add(pid int, text string) {
	maps.DeleteFunc(r, func(_ int, o occurrence) bool { return o.expired() })
	r[pid] = occurrence{text, time.Now()}
}
