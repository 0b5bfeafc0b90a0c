package terminal

import (
	"os"
	"syscall"
	"time"
)

// Exit is how the agent ended.
type Exit struct {
	Code int
	// Signal is what killed it, or zero.
	Signal syscall.Signal
	// CutOff means that the front died, so the supervisor ended the agent.
	CutOff bool
	// Unrecorded means that the supervisor could not write the record, and has said so.
	Unrecorded bool
	// Secrets holds those that the supervisor has met, for the front to take out of the recording.
	Secrets []string `json:",omitempty"`
}

// Status returns the number that a shell would put in $?.
func (e Exit) Status() int {
	if e.Signal != 0 {
		return 128 + int(e.Signal)
	}
	return e.Code
}

// Die ends this process as the agent ended, and does not return. A shell loop
// stops for a command that died of SIGINT, but not for one that exited 130.
func (e Exit) Die() {
	if e.Signal != 0 {
		forbidCore()
		restoreDefault(e.Signal)
		_ = syscall.Kill(os.Getpid(), e.Signal)
		// Another thread may be the one to take it.
		time.Sleep(time.Second)
	}
	os.Exit(e.Status())
}
