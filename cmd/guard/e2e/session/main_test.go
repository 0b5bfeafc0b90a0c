// Package session tests what a session decides, with a stand-in agent that
// speaks Claude Code's hooks. The real agents have their own package.
package session

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/interceptors/shell"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const workflow = ".github/workflows/ci.yml"

// shop returns a project with committed files, uncommitted work and a .env.
func shop(t *testing.T, policy string) *guardtest.Project {
	t.Parallel()
	p := guardtest.New(t)
	p.Write(".gitignore", ".env\ndist/\n")
	p.Write("src/app.js", "one\n")
	p.Write("src/api/orders.js", "orders\n")
	p.Write("web/page.js", "page\n")
	p.Write(workflow, "on: push\n")
	p.Write(".guard/policy.toml", policy)
	p.Commit("start")
	p.Write("src/app.js", "uncommitted\n")
	p.Write(".env", "KEY=1\n")
	p.Write(p.Home+"/.config/guard/policy.toml", "[agent.standin]\ndialect = \"claude\"\n")
	return p
}

// eachMode runs a test with and without the kernel interceptor.
func eachMode(t *testing.T, test func(t *testing.T, flags []string)) {
	t.Parallel()
	t.Run("kernel", func(t *testing.T) { test(t, nil) })
	t.Run("no-kernel", func(t *testing.T) { test(t, []string{"--no-kernel"}) })
}

type payload struct {
	Event     string `json:"hook_event_name"`
	Dir       string `json:"cwd"`
	Prompt    string `json:"prompt,omitempty"`
	Tool      string `json:"tool_name,omitempty"`
	Input     *input `json:"tool_input,omitempty"`
	Summary   string `json:"last_assistant_message,omitempty"`
	AgentID   string `json:"agent_id,omitempty"`
	AgentType string `json:"agent_type,omitempty"`
}

type input struct {
	Command string `json:"command,omitempty"`
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
}

// standin builds the script of an agent. It prints every reply that it gets.
type standin struct {
	p              *guardtest.Project
	script         strings.Builder
	subagent, kind string
}

func newStandin(p *guardtest.Project) *standin { return &standin{p: p} }

func quote(text string) string { return shell.Join([]string{text}) }

func (a *standin) call(event payload) string {
	event.Dir, event.AgentID, event.AgentType = a.p.Dir, a.subagent, a.kind
	text, err := json.Marshal(event)
	guardtest.Check(a.p.T, err)
	return "hook " + quote(string(text))
}

// do adds shell that the agent runs itself, with no hook.
func (a *standin) do(line string) *standin {
	a.script.WriteString(line + "\n")
	return a
}

func (a *standin) prompt(text string) *standin {
	return a.do(a.call(payload{Event: "UserPromptSubmit", Prompt: text}))
}

func (a *standin) stop(summary string) *standin {
	if a.subagent != "" {
		return a.do(a.call(payload{Event: "SubagentStop"}))
	}
	return a.do(a.call(payload{Event: "Stop", Summary: summary}))
}

func (a *standin) as(subagent, kind string) *standin {
	a.subagent, a.kind = subagent, kind
	return a
}

func (a *standin) tool(name string, in input, effect string) *standin {
	before := a.call(payload{Event: "PreToolUse", Tool: name, Input: &in})
	after := a.call(payload{Event: "PostToolUse", Tool: name, Input: &in})
	return a.do(fmt.Sprintf("if %s; then %s; %s; fi", before, effect, after))
}

// bash wraps the line as Claude Code does.
func (a *standin) bash(line string) *standin {
	return a.tool("Bash", input{Command: line}, `"$SHELL" -c `+quote("true && eval "+quote(line)))
}

// write goes through a temp file, as Claude Code's edit tools do.
func (a *standin) write(name, content string) *standin {
	path := a.p.Path(name)
	effect := fmt.Sprintf("printf %%s %s > %s.tmp.$$ && mv %[2]s.tmp.$$ %[2]s", quote(content), quote(path))
	return a.tool("Write", input{Path: path, Content: content}, effect)
}

// pause makes the agent wait for the test's resume.
func (a *standin) pause(name string) *standin {
	return a.do(fmt.Sprintf(`: > "$HOME/%s.reached"; until [ -e "$HOME/%[1]s.go" ]; do sleep 0.05; done`, name))
}

func reached(p *guardtest.Project, name string) {
	p.T.Helper()
	guardtest.Eventually(p.T, "the agent to reach "+name, func() bool { return p.Exists(p.Home + "/" + name + ".reached") })
}

func resume(p *guardtest.Project, name string) { p.Write(p.Home+"/"+name+".go", "") }

// args installs the script, and returns guard's arguments for running it.
func (a *standin) args(flags ...string) []string {
	dir, err := os.MkdirTemp(a.p.Base, "agent")
	guardtest.Check(a.p.T, err)
	a.p.Write(dir+"/standin", `#!/bin/bash
hook() {
	reply=$(guard hook claude <<<"$1")
	[ -z "$reply" ] || echo "$reply"
	[[ $reply != *'"deny"'* ]]
}
`+a.script.String()+"echo finished\n")
	return append(slices.Clone(flags), dir+"/standin")
}

func (a *standin) run(flags ...string) guardtest.Result {
	a.p.T.Helper()
	return a.p.Guard(a.args(flags...)...).Expect(0).Says("finished")
}

func (a *standin) onTerminal(flags ...string) *guardtest.Terminal {
	return a.p.Terminal(guardtest.Binary(a.p.T), a.args(flags...)...)
}

// background starts guard, and returns a function that waits for its end.
func background(p *guardtest.Project, args ...string) (*exec.Cmd, func() string) {
	cmd := p.Command(guardtest.Binary(p.T), args...)
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	guardtest.Check(p.T, cmd.Start())
	return cmd, func() string {
		_ = cmd.Wait()
		return out.String()
	}
}

type hit struct{ Rule, Verdict, Answer, Interceptor string }

type task struct {
	Task  string
	Files []string
	Hooks []hit
}

func tasks(p *guardtest.Project) []task {
	p.T.Helper()
	var all []task
	for line := range strings.Lines(p.Guard("export").Expect(0).Stdout) {
		var one task
		guardtest.Check(p.T, json.Unmarshal([]byte(line), &one))
		all = append(all, one)
	}
	return all
}

func hits(p *guardtest.Project) []hit {
	p.T.Helper()
	var all []hit
	for _, one := range tasks(p) {
		all = append(all, one.Hooks...)
	}
	return all
}

func wantHits(p *guardtest.Project, n int) []hit {
	p.T.Helper()
	got := hits(p)
	if len(got) != n {
		p.T.Fatalf("%d rule hits on record, want %d: %+v", len(got), n, got)
	}
	return got
}

func wantFile(p *guardtest.Project, name, want string) {
	p.T.Helper()
	if got := p.Read(name); got != want {
		p.T.Errorf("%s holds %q, want %q", name, got, want)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}
