package guardtest

import (
	"fmt"
	"io"
	"strings"
	"time"
)

// Agent is the stand-in of [Scripts], for a test that chooses its steps as it goes.
type Agent struct {
	standIn standIn
	log     stepLog
}

// stepLog is the script of a test that has none.
type stepLog struct {
	project *Project
	text    strings.Builder
}

func (l *stepLog) MkAbs(name string) string { return l.project.Path(name) }
func (l *stepLog) Stdout() io.Writer        { return &l.text }
func (l *stepLog) Stderr() io.Writer        { return &l.text }
func (l *stepLog) Defer(cleanUp func())     { l.project.T.Cleanup(cleanUp) }

func (l *stepLog) Fatalf(format string, args ...any) { l.project.T.Fatalf(format, args...) }

// Agent returns a stand-in that has no session yet. The person gives the keys for each of guard's questions.
func (p *Project) Agent(kernel bool, person func(question string) string) *Agent {
	return &Agent{standIn{name: "agent", project: p, kernel: kernel, person: person}, stepLog{project: p}}
}

// Start begins a session, on a terminal.
func (a *Agent) Start() {
	p := a.standIn.project
	Check(p.T, a.standIn.start(&a.log, p.Env, []string{"-tty"}))
}

// Do takes a step as a script's agent command does: prompt, bash, write, run or stop.
// It returns the questions and all that was printed, and whether the step succeeded.
func (a *Agent) Do(verb string, args ...string) (output string, ok bool) {
	a.log.text.Reset()
	err := a.standIn.run(&a.log, a.standIn.line(&a.log, verb, args))
	return a.log.text.String(), err == nil
}

// During has something happen while a command of the agent's runs, as a test suite does.
func (a *Agent) During(meanwhile func()) {
	a.standIn.calls++
	call := hookCall{Event: "PreToolUse", Tool: "Bash", Call: fmt.Sprint("call-", a.standIn.calls), Input: toolInput{Command: "sleep 60"}}
	a.Do("run", a.standIn.hook(call))
	meanwhile()
	call.Event = "PostToolUse"
	a.Do("run", a.standIn.hook(call))
}

// Exit ends the session.
func (a *Agent) Exit() { Check(a.standIn.project.T, a.standIn.exit()) }

// KillDuring takes a step, and sends guard SIGKILL after a delay, or at the step's end if that comes
// first. It returns once the agent and all that it started have ended, and reports whether the step was cut short.
func (a *Agent) KillDuring(delay time.Duration, verb string, args ...string) (cut bool) {
	s := &a.standIn
	guard := s.guard
	s.kill = time.After(delay)
	a.Do(verb, args...)
	s.kill, cut = nil, s.guard == nil
	_ = guard.Process.Kill()
	_ = s.exit()
	_, _ = io.Copy(io.Discard, s.output)
	return cut
}
