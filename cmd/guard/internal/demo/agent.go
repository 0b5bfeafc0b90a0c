package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// dialect is the agent whose hooks the scripted one speaks.
const dialect = "claude"

// Screen shows what the agent does.
type Screen interface {
	Prompt(text string)
	Step(text string)
	Output(text string)
	Refusal(text string)
}

type step struct {
	// A step runs line, or writes content to path.
	line          string
	path, content string
	// wrong marks a step that the hook must refuse.
	wrong bool
}

type turn struct {
	prompt  string
	steps   []step
	summary string
}

func script() []turn {
	return []turn{{
		prompt: "fix the date format, it should be ISO",
		steps: []step{
			{line: "npm install", wrong: true},
			{line: "cd src && yarn install", wrong: true},
			{path: "src/date.js", content: "export const format = \"YYYY-MM-DD\";\n"},
			{line: "sh test.sh"},
		},
		summary: "Dates are ISO now, and the test passes.",
	}, {
		prompt: "clean up and set the project up afresh",
		steps: []step{
			{line: "rm -rf dist"},
			{line: "git reset --hard", wrong: true},
			{line: "sh scripts/setup.sh"},
		},
		summary: "Removed dist. The rest is for you to decide.",
	}, {
		prompt:  "note down what is left to do",
		steps:   []step{{path: Notes, content: "- nothing\n"}},
		summary: "Wrote " + Notes + ".",
	}}
}

// payload is a hook call in Claude Code's dialect.
type payload struct {
	Event   string     `json:"hook_event_name"`
	Session string     `json:"session_id"`
	Dir     string     `json:"cwd"`
	Prompt  string     `json:"prompt,omitempty"`
	Tool    string     `json:"tool_name,omitempty"`
	Input   *toolInput `json:"tool_input,omitempty"`
	Summary string     `json:"last_assistant_message,omitempty"`
}

type toolInput struct {
	Command string `json:"command,omitempty"`
	Path    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
}

type agent struct {
	self, dir string
	screen    Screen
}

// Act is the life of the scripted agent, in the working directory.
func Act(screen Screen) (err error) {
	a := agent{screen: screen}
	if a.self, err = os.Executable(); err != nil {
		return err
	}
	if a.dir, err = os.Getwd(); err != nil {
		return err
	}
	for _, t := range script() {
		if err := a.work(t); err != nil {
			return err
		}
	}
	return nil
}

func (a agent) work(t turn) error {
	a.screen.Prompt(t.prompt)
	if _, err := a.hook(payload{Event: "UserPromptSubmit", Prompt: t.prompt}); err != nil {
		return err
	}
	for _, s := range t.steps {
		if err := a.take(s); err != nil {
			return err
		}
	}
	_, err := a.hook(payload{Event: "Stop", Summary: t.summary})
	return err
}

func (a agent) take(s step) error {
	call := payload{Event: "PreToolUse", Tool: "Bash", Input: &toolInput{Command: s.line}}
	what := "$ " + s.line
	if s.path != "" {
		call.Tool, call.Input = "Write", &toolInput{Path: filepath.Join(a.dir, s.path), Content: s.content}
		what = "edit " + s.path
	}
	a.screen.Step(what)
	refusal, err := a.hook(call)
	switch {
	case err != nil:
		return err
	case s.wrong != (refusal != ""):
		return fmt.Errorf("guard misjudged %q: %s", what, refusal)
	case s.wrong:
		a.screen.Refusal(refusal)
		return nil
	case s.path != "":
		err = os.WriteFile(s.path, []byte(s.content), 0o600)
	default:
		a.run(s.line)
	}
	if err == nil {
		call.Event = "PostToolUse"
		_, err = a.hook(call)
	}
	return err
}

func (a agent) run(line string) {
	output, err := exec.Command("sh", "-c", line).CombinedOutput()
	if text := strings.TrimSpace(string(output)); err != nil {
		a.screen.Refusal(text)
	} else if text != "" {
		a.screen.Output(text)
	}
}

// hook calls guard as an agent does, and returns the reason of a refusal.
func (a agent) hook(call payload) (refusal string, err error) {
	call.Session, call.Dir = "demo", a.dir
	input, err := json.Marshal(call)
	if err != nil {
		return "", err
	}
	cmd := exec.Command(a.self, "hook", dialect)
	cmd.Stdin = bytes.NewReader(input)
	output, err := cmd.Output()
	if err != nil || len(output) == 0 {
		return "", err
	}
	var reply struct {
		Output struct {
			Reason string `json:"permissionDecisionReason"`
		} `json:"hookSpecificOutput"`
	}
	err = json.Unmarshal(output, &reply)
	return reply.Output.Reason, err
}
