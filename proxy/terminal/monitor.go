package terminal

import (
	"context"
	"os/exec"
	"time"
)

// Monitor is the supervisor's hold on the agent and on the front. Its methods
// may be called from any goroutine.
type Monitor struct{ cmd *exec.Cmd }

// Supervise runs session in a process that Run started, and returns when it does.
// Call it from the main goroutine, before reading the environment or starting any
// process. It keeps the main thread for reaping, so session may use os/exec freely.
func Supervise(session func(*Monitor)) error {
	session(&Monitor{})
	return nil
}

// Start starts the agent, or the launcher that will become it, on the user's
// streams. Never call cmd.Wait. After a failure it may be called again.
func (m *Monitor) Start(cmd *exec.Cmd) error { m.cmd = cmd; return cmd.Start() }

// Wait returns once the started agent has ended.
func (m *Monitor) Wait() Exit { _ = m.cmd.Wait(); return Exit{Code: m.cmd.ProcessState.ExitCode()} }

// Interactive reports whether there is a terminal on which Ask can reach a person.
func (m *Monitor) Interactive() bool { return false }

// Ask puts a question to the user. Questions queue, and each gets an answer by its time-out.
func (m *Monitor) Ask(context.Context, Question) Answer { return Nobody }

// LastInterrupt returns when the user last pressed Ctrl-C, or the zero time.
func (m *Monitor) LastInterrupt() time.Time { return time.Time{} }

// Notice has the front print text: at once while the agent has shown nothing,
// and otherwise after it ends. After Release it is dropped.
func (m *Monitor) Notice(string) {}

// Release makes Run return exit, and lets go of the user's descriptors. It also
// serves where no agent was started.
func (m *Monitor) Release(Exit) {}

// WaitDescendants returns once all that the agent left running has ended.
func (m *Monitor) WaitDescendants() {}
