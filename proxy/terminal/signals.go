package terminal

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// forwarded are the signals that the front passes on as themselves.
var forwarded = [...]syscall.Signal{
	unix.SIGINT, unix.SIGTERM, unix.SIGQUIT, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2, unix.SIGALRM,
}

// disposition is the kernel's struct sigaction. The handler comes first on every
// system, and all zeros mean the default action.
type disposition struct {
	handler uintptr
	_       [3]uintptr
}

// ignored asks the kernel, since os/signal knows this only of SIGHUP and SIGINT.
func ignored(sig syscall.Signal) bool {
	const sigIgn = 1
	var current disposition
	sigaction(sig, nil, &current)
	return current.handler == sigIgn
}

// restoreDefault does what signal.Reset does not: Go keeps its own handler,
// which neither stops on SIGTSTP nor dies of SIGQUIT or SIGPIPE.
func restoreDefault(sig syscall.Signal) {
	// This tells the runtime that a later Notify must install its handler again.
	signal.Ignore(sig)
	sigaction(sig, &disposition{}, nil)
}

// catch subscribes to signals, except those that whoever started guard had set
// to be ignored, as nohup does. The agent then inherits that setting.
func catch(to chan<- os.Signal, signals ...syscall.Signal) {
	for _, sig := range signals {
		if !ignored(sig) {
			signal.Notify(to, sig)
		}
	}
}

// stopJob stops this process's group, so that a calling script stops too, and
// returns when it is continued. It returns false where the kernel discarded the
// signal, as it does when no shell is left to resume the job.
func stopJob(sig syscall.Signal, continued <-chan os.Signal) bool {
	select {
	case <-continued:
	default:
	}
	_ = unix.Kill(0, sig)
	// Another thread may take the signal a moment after kill returns. Many short
	// waits, unlike one deadline, cannot all run out while the job is stopped.
	for range 25 {
		select {
		case <-continued:
			return true
		case <-time.After(10 * time.Millisecond):
		}
	}
	return false
}
