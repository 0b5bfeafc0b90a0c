package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"guard/interceptors/wording"
)

// toolless is how an agent answers one question, on its standard input, with no tools.
type toolless struct {
	args, env []string
	files     []file
	// answer finds the answer in its standard output; nil where that is all of it.
	answer func(output []byte) (string, error)
}

// toollessAdapter is an adapter whose agent can be run so. dir is where its files will be.
type toollessAdapter interface {
	toolless(ctx context.Context, in Invocation, schema, dir string) toolless
}

// longestOutput is far above any answer that a caller would take.
const longestOutput = 4 << 20

// followTheInput stands where an agent wants a prompt beside its standard input.
const followTheInput = "Follow the instructions in the input, and answer with JSON alone."

// CanAnswer reports whether [Agent.Answer] knows how to run the agent.
func (a *Agent) CanAnswer() bool {
	_, ok := a.adapter.(toollessAdapter)
	return ok
}

// Answer runs the agent headless, with no tools and none of guard's hooks, in the
// empty folder in.Dir. It asks for JSON of this schema, which the caller must check.
func (a *Agent) Answer(ctx context.Context, in Invocation, question, schema string) (string, error) {
	adapter, ok := a.adapter.(toollessAdapter)
	if !ok {
		return "", fmt.Errorf("guard does not know how to run %s with no tools", a.Name)
	}
	dir, err := os.MkdirTemp("", "guard-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	in.Env = append(in.Env, "GUARD_DISABLE=1", "PWD="+in.Dir)
	run := adapter.toolless(ctx, in, schema, dir)
	for _, f := range run.files {
		if err := os.WriteFile(filepath.Join(dir, f.name), []byte(f.text), 0o600); err != nil {
			return "", err
		}
	}
	cmd := exec.CommandContext(ctx, in.Path, run.args...)
	output, said := &cappedBuffer{}, &cappedBuffer{}
	cmd.Dir, cmd.Env = in.Dir, append(in.Env, run.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(question), output, said
	// Most agents are a launcher with a child, and both must end.
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s was stopped: %w", a.Name, context.Cause(ctx))
	case output.full:
		return "", fmt.Errorf("%s's answer is too long", a.Name)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		lines := strings.Split(strings.TrimSpace(string(said.bytes)+"\n"+string(output.bytes)), "\n")
		return "", fmt.Errorf("%s failed (%w): %s", a.Name, err, wording.Clip(lines[len(lines)-1], 300))
	case run.answer == nil:
		return string(output.bytes), nil
	}
	return run.answer(output.bytes)
}

// cappedBuffer keeps the start of what is written to it.
type cappedBuffer struct {
	bytes []byte
	full  bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.full = b.full || len(b.bytes)+len(p) > longestOutput; !b.full {
		b.bytes = append(b.bytes, p...)
	}
	return len(p), nil
}

// MOVE codex
func (codex) toolless(ctx context.Context, in Invocation, schema, dir string) toolless {
	args := strings.Fields(`exec --ephemeral --skip-git-repo-check -s read-only -c web_search="disabled" -c project_doc_max_bytes=0
		-c features.hooks=false -c features.shell_tool=false -c features.multi_agent=false -c features.goals=false
		-c features.view_image=false -c features.apps=false -c features.plugins=false`)
	// No flag leaves out the user's MCP servers but keeps their model provider, so each is turned off by name.
	list := exec.CommandContext(ctx, in.Path, "mcp", "list", "--json")
	list.Dir, list.Env = in.Dir, in.Env
	var servers []struct{ Name string }
	if out, err := list.Output(); err == nil && json.Unmarshal(out, &servers) == nil {
		for _, server := range servers {
			args = append(args, "-c", "mcp_servers."+server.Name+".enabled=false")
		}
	}
	return toolless{args: append(args, "--output-schema", dir+"/schema.json", "-"), files: []file{{"schema.json", schema}}}
}

// MOVE claude
func (claude) toolless(_ context.Context, _ Invocation, schema, _ string) toolless {
	return toolless{
		args: []string{
			"-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--no-session-persistence",
			"--system-prompt", followTheInput, "--output-format", "json", "--json-schema", schema,
		},
		answer: func(output []byte) (string, error) {
			var result struct {
				Structured json.RawMessage `json:"structured_output"`
				Text       string          `json:"result"`
			}
			err := json.Unmarshal(output, &result)
			return cmp.Or(string(result.Structured), result.Text), err
		},
	}
}

// MOVE gemini
func (gemini) toolless(_ context.Context, _ Invocation, _, dir string) toolless {
	return toolless{
		args:  []string{"-p", followTheInput, "--skip-trust", "--policy", dir + "/deny.toml", "-e", "none", "-o", "json"},
		files: []file{{"deny.toml", "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n"}},
		answer: func(output []byte) (string, error) {
			var result struct{ Response string }
			err := json.Unmarshal(output, &result)
			return result.Response, err
		},
	}
}

// MOVE opencode
func (opencode) toolless(context.Context, Invocation, string, string) toolless {
	return toolless{
		// A title of its own saves a second request.
		args: []string{"run", "--pure", "--title", "guard", "--format", "json", followTheInput},
		env:  []string{`OPENCODE_PERMISSION={"*":"deny"}`},
		answer: func(output []byte) (text string, err error) {
			for line := range strings.Lines(string(output)) {
				var event struct {
					Type string
					Part struct{ Text string }
				}
				if json.Unmarshal([]byte(line), &event) == nil && event.Type == "text" {
					text += event.Part.Text
				}
			}
			return text, nil
		},
	}
}

// MOVE copilot
func (copilot) toolless(context.Context, Invocation, string, string) toolless {
	// With an empty list it would offer every tool, so the list names one that does not exist.
	return toolless{args: strings.Fields("-s --available-tools=none --no-custom-instructions --disable-builtin-mcps --no-ask-user")}
}
