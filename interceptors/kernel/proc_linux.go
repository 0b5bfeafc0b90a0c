package kernel

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func procPath(tid int, entry string) string {
	return "/proc/" + strconv.Itoa(tid) + "/" + entry
}

// procField returns a "name: value" line's value from a thread's status or
// fdinfo, and "" if the thread is gone.
func procField(tid int, entry, name string) string {
	text, _ := os.ReadFile(procPath(tid, entry))
	_, rest, _ := strings.Cut("\n"+string(text), "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// processOf returns the pid of the process that a thread belongs to.
func processOf(tid int) int {
	// Most callers are their process's first thread, which this shows cheaply.
	if !errors.Is(unix.Tgkill(tid, tid, 0), unix.ESRCH) {
		return tid
	}
	if pid, err := strconv.Atoi(procField(tid, "status", "Tgid")); err == nil {
		return pid
	}
	return tid
}

// parentOf returns 0 for a process that is gone.
func parentOf(pid int) int {
	parent, _ := strconv.Atoi(procField(pid, "status", "PPid"))
	return parent
}

func isAlive(tid int) bool { return !errors.Is(unix.Kill(tid, 0), unix.ESRCH) }

// commandLine is what the process now shows, which it may have rewritten.
func commandLine(tid int) []string {
	text, _ := os.ReadFile(procPath(tid, "cmdline"))
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
}

// borrow returns a copy of a process's descriptor. Docker's default profile
// forbids that, and then the file is opened anew, which serves for all but sockets.
func borrow(pid, fd, flags int) (int, error) {
	if pidfd, err := unix.PidfdOpen(pid, 0); err == nil {
		defer unix.Close(pidfd)
		if dup, err := unix.PidfdGetfd(pidfd, fd, 0); err == nil {
			return dup, nil
		}
	}
	return unix.Open(procPath(pid, "fd/"+strconv.Itoa(fd)), flags|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
}
