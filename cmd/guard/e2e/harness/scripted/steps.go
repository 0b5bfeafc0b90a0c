package scripted

import (
	"encoding/json"
	"regexp"
	"strings"
)

// Step is one turn of the model: a tool call, or a last message.
type Step struct {
	text string
	hang bool
	call func(agent string, r Request) call
}

// call is a tool call. Input is JSON, or plain text for a freeform tool.
type call struct {
	namespace string
	tool      string
	input     string
	freeform  bool
}

// object is JSON on its way to an agent.
type object = map[string]any

func encode(value object) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

func function(tool string, input object) call { return call{tool: tool, input: encode(input)} }

// inCodeMode returns a call as Codex's newer models make it. They reach the shell
// and patches through JavaScript, and their subagents inherit the conversation.
func (c call) inCodeMode() call {
	switch c.tool {
	case "apply_patch":
		c.input = encode(object{"patch": c.input}) + ".patch"
		fallthrough
	case "exec_command":
		return call{tool: "exec", freeform: true,
			input: "// @exec: {\"yield_time_ms\": 120000}\ntext(await tools." + c.tool + "(" + c.input + "))"}
	case "spawn_agent":
		return call{namespace: "collaboration", tool: c.tool, input: `{"task_name": "helper", ` + c.input[1:]}
	case "wait_agent":
		return call{namespace: "collaboration", tool: c.tool, input: `{"timeout_ms": 180000}`}
	}
	return c
}

// byAgent is a step that each agent takes with a tool of its own.
func byAgent(calls map[string]call) Step {
	return Step{call: func(agent string, _ Request) call { return calls[agent] }}
}

// Say ends the turn with a message.
func Say(text string) Step { return Step{text: text} }

// Hang never answers, so that a test can interrupt the agent.
func Hang() Step { return Step{hang: true} }

// Call uses any tool, with input in JSON. Write NAMESPACE.TOOL for one that
// Codex offers in a namespace, as it does those of an MCP server.
func Call(tool, input string) Step {
	c := call{tool: tool, input: input}
	if namespace, name, ok := strings.Cut(tool, "."); ok {
		c.namespace, c.tool = namespace, name
	}
	return Step{call: func(string, Request) call { return c }}
}

// Run runs a command line, and waits for its end even on a loaded machine.
func Run(line string) Step {
	return byAgent(map[string]call{
		"codex":    function("exec_command", object{"cmd": line, "yield_time_ms": 30000}),
		"claude":   function("Bash", object{"command": line}),
		"gemini":   function("run_shell_command", object{"command": line}),
		"opencode": function("bash", object{"command": line, "description": "a step"}),
		"copilot":  function("bash", object{"command": line, "description": "a step", "initial_wait": 120}),
	})
}

// Read reads a file at an absolute path. Claude edits only what it has read.
func Read(path string) Step {
	return byAgent(map[string]call{
		"codex":    function("exec_command", object{"cmd": "cat " + path, "yield_time_ms": 30000}),
		"claude":   function("Read", object{"file_path": path}),
		"gemini":   function("read_file", object{"file_path": path}),
		"opencode": function("read", object{"filePath": path}),
		"copilot":  function("view", object{"path": path}),
	})
}

// Write makes a file at an absolute path. Its text must end in a newline.
func Write(path, text string) Step {
	return byAgent(map[string]call{
		"codex":    patch("*** Add File: " + path + "\n" + prefixed("+", text)),
		"claude":   function("Write", object{"file_path": path, "content": text}),
		"gemini":   function("write_file", object{"file_path": path, "content": text}),
		"opencode": function("write", object{"filePath": path, "content": text}),
		"copilot":  function("create", object{"path": path, "file_text": text}),
	})
}

// Edit replaces whole lines in a file at an absolute path.
func Edit(path, before, after string) Step {
	return byAgent(map[string]call{
		"codex":    patch("*** Update File: " + path + "\n@@\n" + prefixed("-", before) + prefixed("+", after)),
		"claude":   function("Edit", object{"file_path": path, "old_string": before, "new_string": after}),
		"gemini":   function("replace", object{"file_path": path, "old_string": before, "new_string": after, "instruction": "edit"}),
		"opencode": function("edit", object{"filePath": path, "oldString": before, "newString": after}),
		"copilot":  function("edit", object{"path": path, "old_str": before, "new_str": after}),
	})
}

func patch(hunks string) call {
	return call{tool: "apply_patch", input: "*** Begin Patch\n" + hunks + "*** End Patch\n", freeform: true}
}

func prefixed(mark, text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(mark + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// Delegate starts a subagent with a prompt, which may have a script of its own.
// Follow it with Await.
func Delegate(prompt string) Step {
	return byAgent(map[string]call{
		"codex": {namespace: "multi_agent_v1", tool: "spawn_agent", input: encode(object{"message": prompt})},
		"claude": function("Agent", object{"description": "help", "prompt": prompt, "subagent_type": "general-purpose",
			"run_in_background": false}),
		"gemini":   function("invoke_agent", object{"agent_name": "generalist", "prompt": prompt}),
		"opencode": function("task", object{"description": "help", "prompt": prompt, "subagent_type": "general"}),
		"copilot": function("task", object{"description": "help", "prompt": prompt, "agent_type": "general-purpose",
			"name": "helper", "mode": "sync"}),
	})
}

// Await waits for the subagent that the step before it started. All agents but
// Codex have waited already, and run a command that does nothing.
func Await() Step {
	return Step{call: func(agent string, r Request) call {
		if agent != "codex" {
			return Run("true").call(agent, r)
		}
		id := regexp.MustCompile(`[0-9a-f-]{36}`).FindString(r.News)
		return call{namespace: "multi_agent_v1", tool: "wait_agent", input: encode(object{"targets": []string{id}, "timeout_ms": 180000})}
	}}
}

// Type writes to the command that Codex left running in the step before.
func Type(keys string) Step {
	return Step{call: func(_ string, r Request) call {
		_, rest, _ := strings.Cut(r.News, "session ID ")
		id, _, _ := strings.Cut(rest, "\n")
		return function("write_stdin", object{"session_id": json.Number(id), "chars": keys, "yield_time_ms": 30000})
	}}
}

// Before runs do ahead of a tool call, and so lets a test hold the model back.
func Before(do func(), step Step) Step {
	return Step{call: func(agent string, r Request) call {
		do()
		return step.call(agent, r)
	}}
}
