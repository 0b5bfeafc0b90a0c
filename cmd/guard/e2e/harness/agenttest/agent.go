// Package agenttest runs the real, pinned agent CLIs against a scripted model.
// Each run has a scratch home, a dummy key, telemetry and updates switched off,
// and a network namespace in which the model is all that can be reached.
//
//	p := guardtest.New(t)
//	codex := agenttest.New(p, "codex")
//	codex.Model.On("make a file", scripted.Run("touch a"))
//	codex.Guard(codex.Headless("make a file")...).Expect(0)
//	news := codex.After("make a file", 1).News
package agenttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
	"guard/interceptors/shell"
)

// These stand for older pinned releases, which also run as "codex" and "claude".
const (
	OldCodex  = "old-codex"
	OldClaude = "old-claude"
)

// Agent is one agent, installed for one project.
type Agent struct {
	// Name is the program's name, which is on PATH only inside Command.
	Name  string
	Model *scripted.Model

	// launcher is a script that runs its arguments cut off from the network.
	launcher string
	project  *guardtest.Project
}

// New installs and configures codex, claude, gemini, opencode, copilot or
// an older one in the project's scratch home. It skips the test, except in CI, where
// the agent is missing or cannot be cut off from the network.
func New(p *guardtest.Project, name string) *Agent {
	p.T.Helper()
	program := locate(p.T, name)
	name = filepath.Base(program)
	a := &Agent{Name: name, Model: scripted.New(name), project: p}
	dir, err := os.MkdirTemp(p.Base, "agent-")
	guardtest.Check(p.T, err)
	guardtest.Check(p.T, os.Mkdir(dir+"/bin", 0o755))
	guardtest.Check(p.T, os.Symlink(program, dir+"/bin/"+name))
	// On its own screen Claude registers a handler for links, at no set time, which would count as a change outside the project.
	p.Write(dir+"/bin/xdg-mime", "#!/bin/sh\n")
	a.launcher = dir + "/isolate"
	// After Bin, so that a test may put a shim in front of the agent.
	p.Write(a.launcher, "#!/bin/sh\nPATH="+shell.Quote(p.Bin)+":"+shell.Quote(dir+"/bin")+":$PATH\nexec "+isolate(p, dir, a.Model)+" \"$@\"\n")
	configure(p, name)
	return a
}

func locate(t testing.TB, name string) string {
	t.Helper()
	program, old := strings.CutPrefix(name, "old-")
	if !old {
		return guardtest.NodeTool(t, name)
	}
	path := filepath.Join(guardtest.Cache(), name, "node_modules", ".bin", program)
	if _, err := os.Stat(path); err != nil {
		guardtest.Missing(t, "the older "+program)
	}
	return path
}

// Command prepares a program, such as the agent, guard or bash, to run with the
// agent on PATH and the model as its whole network.
func (a *Agent) Command(program string, args ...string) *exec.Cmd {
	cmd := a.project.Command(a.launcher, append([]string{program}, args...)...)
	// An agent that hangs has children, which must not outlive the test.
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// Run runs the agent without guard.
func (a *Agent) Run(args ...string) guardtest.Result {
	a.project.T.Helper()
	return a.project.Run(a.Command(a.Name, args...))
}

// Guard runs the agent under guard.
func (a *Agent) Guard(args ...string) guardtest.Result {
	a.project.T.Helper()
	return a.project.Run(a.Command("guard", append([]string{a.Name}, args...)...))
}

// Headless returns the arguments that make the agent work on a prompt with no
// screen and no questions of its own. Codex keeps its sandbox.
func (a *Agent) Headless(prompt string, flags ...string) []string {
	switch a.Name {
	case "codex":
		return slices.Concat([]string{"exec"}, flags, []string{prompt})
	case "claude":
		return slices.Concat([]string{"-p", prompt, "--allowedTools", "Bash,Read,Write,Edit,Agent"}, flags)
	case "gemini":
		return slices.Concat([]string{"-p", prompt, "--yolo", "--skip-trust"}, flags)
	case "opencode":
		return slices.Concat([]string{"run", "--title", "test"}, flags, []string{prompt})
	}
	return slices.Concat([]string{"-p", prompt, "--yolo"}, flags)
}

// Resume is Headless for a further prompt in the latest conversation.
func (a *Agent) Resume(prompt string, flags ...string) []string {
	resume := []string{"--continue"}
	switch a.Name {
	case "codex":
		resume = []string{"resume", "--last"}
	case "gemini":
		resume = []string{"--resume", "latest"}
	}
	return a.Headless(prompt, append(resume, flags...)...)
}

// After returns what the model was sent after so many steps of a script, and
// fails the test if the agent never came that far.
func (a *Agent) After(prompt string, steps int) scripted.Request {
	a.project.T.Helper()
	request, ok := a.Model.Request(prompt, steps)
	if !ok {
		var seen []string
		for _, r := range a.Model.Requests() {
			seen = append(seen, r.News[max(0, len(r.News)-500):])
		}
		a.project.T.Fatalf("the model got no request after step %d of %q; it got:\n%s", steps, prompt, strings.Join(seen, "\n---\n"))
	}
	return request
}
