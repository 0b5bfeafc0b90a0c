package agents_test

import (
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

// mcpClient calls the tools of claude mcp serve, under guard.
type mcpClient struct {
	t      testing.TB
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *json.Decoder
	stderr strings.Builder
	calls  int
}

func (w workshop) serveClaude(guard string) *mcpClient {
	argv := strings.Fields(guard + " claude mcp serve")
	c := &mcpClient{t: w.T, cmd: w.agent.Command(argv[0], argv[1:]...)}
	c.cmd.Stderr = &c.stderr
	output, err := c.cmd.StdoutPipe()
	guardtest.Check(w.T, err)
	c.input, err = c.cmd.StdinPipe()
	guardtest.Check(w.T, err)
	c.output = json.NewDecoder(output)
	guardtest.Check(w.T, c.cmd.Start())
	c.next(c.send("initialize", `{"protocolVersion":"2024-11-05","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`))
	return c
}

func (c *mcpClient) send(method, params string) (id int) {
	c.calls++
	fmt.Fprintf(c.input, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.calls, method, params)
	return c.calls
}

func (c *mcpClient) begin(tool, arguments string) (id int) {
	return c.send("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
}

// next returns the result in the next response, which must be to this request.
func (c *mcpClient) next(id int) string {
	c.t.Helper()
	for {
		var m struct {
			ID, Result json.RawMessage
			Method     string
		}
		guardtest.Check(c.t, c.output.Decode(&m))
		if m.Method != "" {
			continue
		}
		if string(m.ID) != fmt.Sprint(id) {
			c.t.Fatalf("want the response to %d, got that to %s: %s", id, m.ID, m.Result)
		}
		return string(m.Result)
	}
}

func (c *mcpClient) call(fails bool, tool, arguments string, says ...string) {
	c.t.Helper()
	result := c.next(c.begin(tool, arguments))
	lacks := func(text string) bool { return strings.Count(result, text) != 1 }
	if strings.Contains(result, `"isError":true`) != fails || slices.ContainsFunc(says, lacks) {
		c.t.Errorf("%s %s: want failure %v and %q once, got %s", tool, arguments, fails, says, result)
	}
}

func (c *mcpClient) passes(tool, arguments string, says ...string) {
	c.t.Helper()
	c.call(false, tool, arguments, says...)
}

func (c *mcpClient) fails(tool, arguments string, says ...string) {
	c.t.Helper()
	c.call(true, tool, arguments, says...)
}

func (c *mcpClient) close() {
	c.t.Helper()
	c.input.Close()
	if err := c.cmd.Wait(); err != nil || strings.Contains(c.stderr.String(), "hooks") {
		c.t.Errorf("the server ended with %v:\n%s", err, &c.stderr)
	}
}

func TestClaudeAsAnMCPServer(t *testing.T) {
	for _, run := range []struct{ agent, guard string }{
		{"claude", "guard"}, {"claude", "guard --no-kernel"}, {agenttest.OldClaude, "guard --no-kernel"},
	} {
		t.Run(run.agent+" "+run.guard, func(t *testing.T) {
			w := newWorkshop(t, run.agent)
			w.setUpEverywhere()
			w.script(`echo "$1" >> ` + w.Base + "/shown")
			c := w.serveClaude(run.guard)
			c.fails("Bash", `{"command":"touch a && yarn add x"}`, whyYarn)
			c.fails("Write", `{"file_path":"src/app.js","content":"console.log(1)\n"}`, whyLogger)
			c.passes("Bash", `{"command":"expr 1 + 1"}`, whyWarning)
			c.passes("Bash", `{"command":"./noisy.sh"}`, whyLogger)
			c.fails("Bash", `{"command":"exit 3"}`, "Exit code 3")
			c.passes("Read", `{"file_path":"lib/a.txt"}`, onDemand)
			c.passes("Bash", `{"command":"cd migrations"}`)
			c.fails("Edit", `{"file_path":"001.sql","old_string":"table a","new_string":"table b"}`, whyMigration)
			c.passes("Write", `{"file_path":"../notes.txt","content":"replaced\n"}`)
			c.close()

			w.lacks("a", "yarn-ran")
			w.holds("migrations/001.sql", "create table a;\n")
			w.holds("notes.txt", "replaced\n")
			done := w.task("claude mcp serve")
			if done.hits() != "migrations/hook=1 no-console/hook=2 no-yarn/hook=1 slow-expr/hook=1" ||
				!slices.Equal(done.Files, []string{"notes.txt", "src/noisy.js"}) {
				t.Errorf("the record has %+v", done)
			}
			if shown := w.Read("../shown"); strings.Count(shown, "exit 3") != 1 {
				t.Errorf("the hook script was shown %s", shown)
			}
			w.claimsHooks(true)
			w.Guard("undo", "--yes").Expect(0)
			w.holds("notes.txt", "uncommitted\n")
			w.lacks("src/noisy.js")
		})
	}
}

func TestClaudeAsAnMCPServerGuardsItsSubagents(t *testing.T) {
	for _, file := range []string{"AGENTS.md", "CLAUDE.md"} {
		t.Run(file, func(t *testing.T) {
			w := newWorkshop(t, "claude")
			w.setUpEverywhere()
			w.Write(file, "MARK-own\n")
			w.agent.Model.On(work, scripted.Run("touch a && yarn add x"))
			c := w.serveClaude("guard --no-kernel")
			c.passes("Agent", `{"description":"help","subagent_type":"general-purpose","prompt":"`+work+`"}`)
			c.close()
			w.hears(work, 1, whyYarn)
			w.holdsOnce(w.agent.After(work, 0), "MARK-own")
			if hits := w.task("claude mcp serve").hits(); hits != "no-yarn/hook=1" {
				t.Errorf("the record has %s", hits)
			}
		})
	}
}

// script gives the project a hook script.
func (w workshop) script(text string) {
	w.Write(".guard/hooks/pre-command", "#!/bin/sh\n"+text+"\n")
	w.Guard("trust").Expect(0)
}

func TestClaudeAsAnMCPServerLeavesAWorktreeWithAPersonsWork(t *testing.T) {
	w := newWorkshop(t, "claude")
	c := w.serveClaude("guard --no-kernel")
	c.passes("EnterWorktree", `{"name":"side"}`)
	w.Write(".claude/worktrees/side/notes.txt", "mine\n")
	c.fails("ExitWorktree", `{"action":"remove","discard_changes":true}`, "Nobody is there to ask")
	c.close()
	w.holds(".claude/worktrees/side/notes.txt", "mine\n")
}

func TestASlowVerdictHoldsUpOnlyItsOwnCall(t *testing.T) {
	w := newWorkshop(t, "claude")
	w.script("grep -q 'touch slow' || exit 0\nuntil [ -e " + w.Base + "/go ]; do sleep 0.1; done")
	c := w.serveClaude("guard --no-kernel")
	slow, dropped := c.begin("Bash", `{"command":"touch slow"}`), c.begin("Bash", `{"command":"touch slow-and-cancelled"}`)
	fmt.Fprintf(c.input, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`+"\n", dropped)
	c.next(c.send("tools/list", "{}"))
	c.passes("Write", `{"file_path":"quick","content":""}`)
	w.lacks("slow")
	w.Write(w.Base+"/go", "")
	c.next(slow)
	c.close()
	w.holds("slow", "")
	w.lacks("slow-and-cancelled")
}
