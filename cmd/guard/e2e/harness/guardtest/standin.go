package guardtest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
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
	name    string
	project *Project
	kernel  bool

	guard  *exec.Cmd
	lines  io.WriteCloser
	output *bufio.Reader
	stderr bytes.Buffer
	// window is nil unless a person is there, who gives answers during the next step.
	window  *Terminal
	answers []string
	// person, where set, answers in place of answers.
	person func(question string) string
	// kill, where set, says when guard is to be killed during a step.
	kill <-chan time.Time
	// read is how much of the window's output has been answered.
	read int
	// sessions and calls count, to give each an id.
	sessions, calls int
}

// script is what a step needs of the test that takes it.
type script interface {
	Fatalf(format string, args ...any)
	MkAbs(name string) string
	Stdout() io.Writer
	Stderr() io.Writer
	Defer(cleanUp func())
}

// hookCall is a hook's payload in Claude Code's dialect.
type hookCall struct {
	Event   string    `json:"hook_event_name"`
	Session string    `json:"session_id"`
	Dir     string    `json:"cwd"`
	Prompt  string    `json:"prompt,omitempty"`
	Summary string    `json:"last_assistant_message,omitempty"`
	Tool    string    `json:"tool_name,omitempty"`
	Call    string    `json:"tool_use_id,omitempty"`
	Error   string    `json:"error,omitempty"`
	Input   toolInput `json:"tool_input,omitzero"`
}

type toolInput struct {
	Command string `json:"command,omitempty"`
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
}

// do is a script's agent command, which [Scripts] describes.
func (a *standIn) do(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) == 0 || (args[0] == "start") != (a.guard == nil) {
		ts.Fatalf("agent start comes first, and once for each agent exit")
	}
	var err error
	switch args[0] {
	case "start":
		// testscript has no other way to list what its env command has set.
		list := a.project.Base + "/" + a.name + ".env"
		ts.Check(ts.Exec("sh", "-c", `env >"$0"`, list))
		err = a.start(ts, strings.Split(strings.TrimSpace(a.project.Read(list)), "\n"), args[1:])
	case "answer":
		a.answers = args[1:]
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

func (a *standIn) start(ts script, env, flags []string) error {
	p := a.project
	program := p.Base + "/" + a.name + "/claude"
	p.Write(program, standInProgram)
	onTerminal := len(flags) > 0 && flags[0] == "-tty"
	if onTerminal {
		flags = flags[1:]
	}
	if !a.kernel {
		flags = append(flags, "--no-kernel")
	}
	cmd := p.Command(Binary(p.T), append(flags, program)...)
	cmd.Dir, cmd.Env = ts.MkAbs("."), env
	lines, err := cmd.StdinPipe()
	Check(p.T, err)
	output, stdout, err := os.Pipe()
	Check(p.T, err)
	cmd.Stdout, a.window, a.read = stdout, nil, 0
	a.stderr.Reset()
	if onTerminal {
		a.window = OnTerminal(p.T, cmd, 200, 50)
	} else {
		cmd.Stderr = &a.stderr
		Check(p.T, cmd.Start())
	}
	_ = stdout.Close()
	a.guard, a.lines, a.output = cmd, lines, bufio.NewReader(output)
	a.sessions++
	ts.Defer(func() { _, _ = a.exit(), output.Close() })
	return a.run(ts, "true")
}

func (a *standIn) exit() error {
	if a.guard == nil {
		return nil
	}
	defer func() { a.guard = nil }()
	_ = a.lines.Close()
	if a.window == nil {
		return a.guard.Wait()
	}
	status := a.window.Wait().ExitStatus()
	a.stderr.WriteString(a.window.Screen() + "\n")
	if status != 0 {
		return fmt.Errorf("status %d", status)
	}
	return nil
}

// line returns the shell line that does one step.
func (a *standIn) line(ts script, verb string, args []string) string {
	switch text := strings.Join(args, " "); {
	case verb == "prompt":
		return a.hook(hookCall{Event: "UserPromptSubmit", Prompt: text})
	case verb == "stop":
		return a.hook(hookCall{Event: "Stop", Summary: text})
	case verb == "hook":
		return "hook " + shell.Quote(text)
	case verb == "run":
		return text
	case verb == "bash":
		wrapped := "true && eval " + shell.Quote(text) + " && pwd -P >| /dev/null"
		return a.tool("Bash", toolInput{Command: text}, `"$SHELL" -c `+shell.Quote(wrapped))
	case verb == "read" && len(args) == 1:
		return a.tool("Read", toolInput{Path: ts.MkAbs(text)}, "cat "+shell.Quote(ts.MkAbs(text)))
	case verb == "write" && len(args) == 2:
		in := toolInput{Path: ts.MkAbs(args[0]), Content: fileText(args[1])}
		// Claude Code writes through a temp file.
		const effect = "mkdir -p %s && printf %%s %s >%s.tmp.$$ && mv %[3]s.tmp.$$ %[3]s"
		return a.tool("Write", in, fmt.Sprintf(effect, shell.Quote(filepath.Dir(in.Path)), shell.Quote(in.Content), shell.Quote(in.Path)))
	}
	ts.Fatalf("agent %s: no such step, or the wrong arguments", verb)
	return ""
}

func (a *standIn) hook(call hookCall) string {
	call.Session, call.Dir = fmt.Sprint(a.name, "-", a.sessions), a.guard.Dir
	text, err := json.Marshal(call)
	Check(a.project.T, err)
	return "hook " + shell.Quote(string(text))
}

// tool returns the line that has an effect between a tool's two hooks.
func (a *standIn) tool(name string, input toolInput, effect string) string {
	a.calls++
	hook := func(event, failure string) string {
		return a.hook(hookCall{Event: event, Tool: name, Call: fmt.Sprint("call-", a.calls), Input: input, Error: failure})
	}
	failed := strings.Replace(hook("PostToolUseFailure", "Exit code N"), `"error":"Exit code N`, `"error":"Exit code '$status'`, 1)
	return fmt.Sprintf("%s && if %s; then %s; else status=$?; %s; (exit $status); fi",
		hook("PreToolUse", ""), effect, hook("PostToolUse", ""), failed)
}

func (a *standIn) run(ts script, line string) error {
	_, _ = io.WriteString(a.lines, line+"\x00")
	var output, status string
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		output, _ = a.output.ReadString(0)
		status, err = a.output.ReadString(0)
	}()
	a.answerUntil(ts, ended)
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

// answerUntil plays the person at guard's questions until a step has ended.
func (a *standIn) answerUntil(ts script, ended <-chan struct{}) {
	for {
		select {
		case <-ended:
			if len(a.answers) > 0 {
				ts.Fatalf("no question came for the answers %q", a.answers)
			}
			return
		case <-a.kill:
			_ = a.guard.Process.Kill()
			_ = a.lines.Close()
			<-ended
			return
		case <-time.After(10 * time.Millisecond):
		}
		if a.window != nil && strings.Contains(a.unread(), "Enter:") {
			a.answer(ts)
		}
	}
}

// unread returns what the terminal has been sent since the last answer. The agent's
// output is a pipe, so questions come one below the other, and stay on the screen.
func (a *standIn) unread() string { return a.window.Output()[a.read:] }

func (a *standIn) answer(ts script) {
	question := strings.ReplaceAll(ansi.Strip(a.unread()), "\r", "")
	if a.person != nil {
		a.answers = []string{a.person(question)}
	}
	if len(a.answers) == 0 {
		a.window.HangUp()
		ts.Fatalf("a question that the script has no answer for:\n%s", question)
	}
	fmt.Fprintln(ts.Stderr(), question)
	readPast := func(text string) {
		a.window.Until(text, func() bool { return strings.Contains(a.unread(), text) })
		a.read += strings.Index(a.unread(), text) + len(text)
	}
	a.window.Type(a.answers[0])
	readPast("Enter: " + a.answers[0])
	a.window.Type("\r")
	readPast(")\r")
	a.answers = a.answers[1:]
}
