package terminal

import (
	"os"
	"syscall"
)

// Exit is how the agent ended.
type Exit struct {
	Code int
	// Signal is what killed it, or zero.
	Signal syscall.Signal
	// CutOff means that the front died, so the supervisor ended the agent.
	CutOff bool
}

// Status returns the number that a shell would put in $?.
func (e Exit) Status() int {
	if e.Signal != 0 {
		return 128 + int(e.Signal)
	}
	return e.Code
}

// Die ends this process as the agent ended, and does not return.
func (e Exit) Die() {
	os.Exit(e.Status())
}
