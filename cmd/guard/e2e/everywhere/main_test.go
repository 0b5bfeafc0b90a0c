// Package everywhere_test tests the hooks that guard setup --everywhere installs, with payloads
// in place of agents. The real agents meet them in e2e/agents.
package everywhere_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/interceptors/shell"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const rules = `
[[rule]]
id      = "no-yarn"
command = ["yarn"]
why     = "this repository uses pnpm"

[[rule]]
id   = "frozen"
path = ["frozen/**"]
why  = "it is frozen"

[[rule]]
id      = "ask-deploy"
command = ["deploy"]
action  = "ask"
why     = "it goes live"
`

// shop is a project with rules, for a user who has set Claude's hooks up.
func shop(t testing.TB) *guardtest.Project {
	p := guardtest.New(t)
	p.Write(".guard/policy.toml", rules)
	p.Write("AGENTS.md", "MARK-shop\n")
	p.Write("frozen/a.txt", "a\n")
	p.Commit("Start")
	p.Guard("setup", "--everywhere", "claude").Expect(0)
	return p
}

// installed returns the command in Claude's settings.
func installed(p *guardtest.Project) string {
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	guardtest.Check(p.T, json.Unmarshal([]byte(p.Read(p.Home+"/.claude/settings.json")), &settings))
	return settings.Hooks["PreToolUse"][0].Hooks[0].Command
}

// host is the process that calls hooks, as an agent or an editor does.
type host struct {
	p       *guardtest.Project
	cmd     *exec.Cmd
	lines   io.WriteCloser
	replies *bufio.Reader
	command string
}

// startHost starts a host, behind the words of a launcher if there are any.
func startHost(p *guardtest.Project, launcher ...string) *host {
	program := p.Bin + "/host"
	if !p.Exists(program) {
		p.Write(program, "#!/bin/bash\nwhile IFS= read -r line; do eval \"$line\"; echo \" $?\"; done\n")
	}
	argv := slices.Concat(launcher, []string{program})
	h := &host{p: p, cmd: p.Command(argv[0], argv[1:]...), command: installed(p)}
	var err error
	h.lines, err = h.cmd.StdinPipe()
	guardtest.Check(p.T, err)
	out, err := h.cmd.StdoutPipe()
	guardtest.Check(p.T, err)
	h.replies = bufio.NewReader(out)
	guardtest.Check(p.T, h.cmd.Start())
	p.T.Cleanup(h.exit)
	return h
}

// exit ends the host, and waits for every supervisor to follow it.
func (h *host) exit() {
	_, _ = h.lines.Close(), h.cmd.Wait()
	guardtest.Eventually(h.p.T, "the supervisor's end", func() bool { return len(sockets(h.p)) == 0 })
}

func sockets(p *guardtest.Project) []string {
	found, _ := filepath.Glob(p.Home + "/.local/share/guard/run/*.socket")
	return found
}

// call sends a payload, in which $DIR is the project, and fails unless the reply holds each text or, with none, is empty.
func (h *host) call(payload string, want ...string) string {
	h.p.T.Helper()
	payload = strings.NewReplacer("$DIR", h.p.Dir, "\n", " ").Replace(payload)
	fmt.Fprintf(h.lines, "/bin/sh -c %s <<<%s\n", shell.Quote(h.command), "'"+strings.ReplaceAll(payload, "'", `'\''`)+"'")
	line, err := h.replies.ReadString('\n')
	guardtest.Check(h.p.T, err)
	reply, succeeded := strings.CutSuffix(line, " 0\n")
	if !succeeded || len(want) == 0 && reply != "" {
		h.p.T.Fatalf("%s\ngot %s", payload, line)
	}
	for _, text := range want {
		if !strings.Contains(reply, text) {
			h.p.T.Fatalf("%s\nwant %q, got %s", payload, text, line)
		}
	}
	return reply
}

func event(name, fields string) string {
	return fmt.Sprintf(`{"hook_event_name":%q,"session_id":"one","cwd":"$DIR"%s}`, name, fields)
}

func prompt(text string) string { return event("UserPromptSubmit", fmt.Sprintf(`,"prompt":%q`, text)) }

func bash(line string) string {
	return event("PreToolUse", fmt.Sprintf(`,"tool_name":"Bash","tool_input":{"command":%q}`, line))
}

type task struct {
	Agent, Task string
	Hooks       []struct{ Rule, Answer string }
}

func tasks(p *guardtest.Project) (all []task) {
	for line := range strings.Lines(p.Guard("export").Expect(0).Stdout) {
		var one task
		guardtest.Check(p.T, json.Unmarshal([]byte(line), &one))
		all = append(all, one)
	}
	return all
}
