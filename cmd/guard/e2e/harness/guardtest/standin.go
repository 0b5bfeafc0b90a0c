package guardtest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"guard/interceptors/shell"
)

// standInProgram runs each line that it is sent, and ends its output and its status with a NUL.
const standInProgram = `#!/bin/bash
hook() {
	reply=$(guard hook claude <<<"$1")
	[ -z "$reply" ] || echo "$reply"
	[[ $reply != *'"deny"'* ]]
}
while IFS= read -r -d '' line; do
	eval "$line" </dev/null 2>&1
	printf '\0%d\0' $?
done
`

// standIn plays Claude Code under guard, one step of a script at a time.
type standIn struct {
	project *Project
	kernel  bool

	guard  *exec.Cmd
	lines  io.WriteCloser
	output *bufio.Reader
	stderr bytes.Buffer
}

// hookCall is a hook's payload in Claude Code's dialect.
type hookCall struct {
	Event   string    `json:"hook_event_name"`
	Dir     string    `json:"cwd"`
	Prompt  string    `json:"prompt,omitempty"`
	Summary string    `json:"last_assistant_message,omitempty"`
	Tool    string    `json:"tool_name,omitempty"`
	Input   toolInput `json:"tool_input,omitzero"`
}

type toolInput struct {
	Command string `json:"command,omitempty"`
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
}

// do is a script's agent command:
//
//	agent start [FLAG…]     starts a session, with guard's own flags
//	agent prompt TEXT       the person's message
//	agent bash LINE         the Bash tool: a hook, the line unless it is refused, a hook
//	agent write PATH TEXT   the Write tool, likewise; TEXT gets a newline
//	agent run LINE          what the agent runs by itself, with no hook
//	agent hook JSON         any payload
//	agent stop TEXT         the agent's last message
//	agent exit              ends the session; stderr is what guard said during it
//
// A step's stdout holds the hooks' replies and all that it printed. It fails where
// a hook refuses or the line fails, and "! agent" expects that.
func (a *standIn) do(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 0 || (args[0] == "start") != (a.guard == nil) {
		ts.Fatalf("agent start comes first, and once for each agent exit")
	}
	var err error
	switch args[0] {
	case "start":
		err = a.start(ts, args[1:])
	case "exit":
		err = a.exit()
		fmt.Fprint(ts.Stderr(), a.stderr.String())
	default:
		err = a.run(ts, a.line(ts, args[0], args[1:]))
	}
	if negated != (err != nil) {
		ts.Fatalf("agent %s: unexpected result (error: %v)", args[0], err)
	}
}

func (a *standIn) start(ts *testscript.TestScript, flags []string) (err error) {
	p := a.project
	p.Write(p.Base+"/agent/claude", standInProgram)
	if !a.kernel {
		flags = append(flags, "--no-kernel")
	}
	cmd := p.Command(Binary(p.T), append(flags, p.Base+"/agent/claude")...)
	a.stderr.Reset()
	cmd.Dir, cmd.Stderr = ts.MkAbs("."), &a.stderr
	cmd.Env = append(cmd.Env, "PATH="+ts.Getenv("PATH"))
	a.lines, err = cmd.StdinPipe()
	ts.Check(err)
	stdout, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	a.guard, a.output = cmd, bufio.NewReader(stdout)
	ts.Defer(func() { _ = a.exit() })
	return a.run(ts, "true")
}

func (a *standIn) exit() error {
	if a.guard == nil {
		return nil
	}
	defer func() { a.guard = nil }()
	_ = a.lines.Close()
	return a.guard.Wait()
}

// line returns the shell line that does one step.
func (a *standIn) line(ts *testscript.TestScript, verb string, args []string) string {
	hook := func(call hookCall) string {
		call.Dir = a.guard.Dir
		text, err := json.Marshal(call)
		ts.Check(err)
		return "hook " + shell.Quote(string(text))
	}
	tool := func(name string, input toolInput, effect string) string {
		before, after := hookCall{Event: "PreToolUse", Tool: name, Input: input}, hookCall{Event: "PostToolUse", Tool: name, Input: input}
		return fmt.Sprintf("%s && { %s; status=$?; %s; (exit $status); }", hook(before), effect, hook(after))
	}
	switch text := strings.Join(args, " "); {
	case verb == "prompt":
		return hook(hookCall{Event: "UserPromptSubmit", Prompt: text})
	case verb == "stop":
		return hook(hookCall{Event: "Stop", Summary: text})
	case verb == "hook":
		return "hook " + shell.Quote(text)
	case verb == "run":
		return text
	case verb == "bash":
		return tool("Bash", toolInput{Command: text}, `"$SHELL" -c `+shell.Quote("true && eval "+shell.Quote(text)))
	case verb == "write" && len(args) == 2:
		in := toolInput{Path: ts.MkAbs(args[0]), Content: args[1] + "\n"}
		// Claude Code writes through a temp file.
		const effect = "printf %%s %s >%s.tmp.$$ && mv %[2]s.tmp.$$ %[2]s"
		return tool("Write", in, fmt.Sprintf(effect, shell.Quote(in.Content), shell.Quote(in.Path)))
	}
	ts.Fatalf("agent %s: no such step, or the wrong arguments", verb)
	return ""
}

func (a *standIn) run(ts *testscript.TestScript, line string) error {
	_, _ = io.WriteString(a.lines, line+"\x00")
	output, _ := a.output.ReadString(0)
	status, err := a.output.ReadString(0)
	fmt.Fprint(ts.Stdout(), strings.TrimSuffix(output, "\x00"))
	if err != nil {
		err = a.exit()
		fmt.Fprint(ts.Stderr(), a.stderr.String())
		return fmt.Errorf("the session ended: %w", err)
	}
	if status = strings.TrimSuffix(status, "\x00"); status != "0" {
		return fmt.Errorf("status %s", status)
	}
	return nil
}
