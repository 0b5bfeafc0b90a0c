package agents

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func toolCall(dir, tool, input string) []byte {
	return fmt.Appendf(nil, `{"hook_event_name":"PreToolUse","cwd":%q,"tool_name":%q,"tool_input":%s}`, dir, tool, input)
}

func TestToolsBecomeActions(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/a", "one\n  two\none\n")
	write(t, dir+"/crlf", "one\r\ntwo\r\n")
	if err := syscall.Mkfifo(dir+"/fifo", 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ agent, tool, input, want string }{
		{"codex", "Bash", `{"command":"ls"}`, "run . ls"},
		{"gemini", "run_shell_command", `{"command":"ls","dir_path":"sub"}`, "run ./sub ls"},
		{"opencode", "bash", `{"command":"ls","workdir":"/x"}`, "run /x ls"},
		{"claude", "Write", `{"file_path":"new","content":""}`, `create ./new ""`},
		{"copilot", "Write", `{"path":"a","file_text":"x"}`, `modify ./a "x"`},
		{"claude", "Edit", `{"file_path":"a","old_string":"one","new_string":"1","replace_all":true}`, `modify ./a "1\n  two\n1\n"`},
		{"claude", "Edit", `{"file_path":"new","old_string":"","new_string":"x"}`, `create ./new "x"`},
		{"claude", "Edit", `{"file_path":"crlf","old_string":"one\ntwo","new_string":"1\n2"}`, `modify ./crlf "1\r\n2\r\n"`},
		{"claude", "Edit", `{"file_path":"a","old_string":"three","new_string":"3"}`, `modify ./a`},
		{"claude", "Edit", `{"file_path":"fifo","old_string":"a","new_string":"b"}`, `modify ./fifo`},
		{"claude", "MultiEdit", `{"file_path":"a","edits":[{"old_string":"two","new_string":"2"},{"old_string":"2","new_string":"3"}]}`,
			`modify ./a "one\n  3\none\n"`},
		{"claude", "NotebookEdit", `{"notebook_path":"a","new_source":"x"}`, `modify ./a`},
		{"opencode", "edit", `{"filePath":"a","oldString":"one\ntwo","newString":"x"}`, `modify ./a "x\none\n"`},
		{"copilot", "Edit", `{"path":"a","old_str":"  two\n"}`, `modify ./a "one\none\n"`},
		{"copilot", "Edit", `"*** Begin Patch\n*** Add File: b\n+x\n*** End Patch\n"`, `create ./b "x\n"`},
		{"opencode", "apply_patch", `{"patchText":"*** Begin Patch\n*** Delete File: a\n*** End Patch"}`, `delete ./a`},
		{"codex", "apply_patch", `{"command":"*** Begin Patch\n*** Add File: b\n+rm -rf /\n*** End Patch"}`, `create ./b "rm -rf /\n"`},
	} {
		e, err := Find(c.agent, nil).Decode(toolCall(dir, c.tool, c.input))
		if err != nil || len(e.Actions) != 1 || len(e.Unknown) > 0 {
			t.Errorf("%s %s: %v, %+v", c.tool, c.input, err, e)
			continue
		}
		action := e.Actions[0]
		got := strings.TrimSpace(fmt.Sprintf("%s %s%s %s", action.Op, action.Dir, action.Path, action.Line))
		if action.Content != nil {
			got += fmt.Sprintf(" %q", *action.Content)
		}
		if got = strings.ReplaceAll(got, dir, "."); got != c.want {
			t.Errorf("%s %s: got %s, want %s", c.tool, c.input, got, c.want)
		}
	}
}

func TestBadPayloadsAreRefusedWithAReason(t *testing.T) {
	for _, agent := range Known() {
		for _, payload := range [][]byte{
			nil, []byte("null"), []byte("[]"), []byte("{}"), []byte(`{"hook_event_name":"PreToolUse","tool_in`),
			toolCall("", "Bash", `{"command":"ls"}`), toolCall("/", "", `{}`), toolCall("/", "Bash", `{"command":["ls"]}`),
			toolCall("/", "Write", `{"content":"x"}`), toolCall("/", "apply_patch", `{"command":"no patch"}`),
			toolCall("/", "Bash", `{"command":"`+strings.Repeat("x", MaxPayload)+`"}`),
		} {
			e, err := agent.Decode(payload)
			reply := string(agent.Encode(e, Reply{Deny: true, Reason: "why"}))
			if err == nil || !strings.Contains(reply, `"deny"`) || !strings.Contains(reply, `"why"`) {
				t.Errorf("%s, %.80s: %v, %s", agent.Name, payload, err, reply)
			}
		}
	}
}

func TestAHugeOutputIsNotAnsweredAsAToolAboutToRun(t *testing.T) {
	agent := Find("claude", nil)
	e, err := agent.Decode([]byte(`{"cwd":"/","hook_event_name":"PostToolUse","tool_response":"` + strings.Repeat("x", MaxPayload)))
	if reply := string(agent.Encode(e, Reply{Deny: true, Reason: "why"})); err == nil || strings.Contains(reply, "deny") {
		t.Errorf("%v, %s", err, reply)
	}
}

func TestWhatIsUnknownIsNamed(t *testing.T) {
	for payload, want := range map[string][]string{
		`{"hook_event_name":"Daydream"}`:                           {"event Daydream"},
		`{"hook_event_name":"Stop","mood":1,"session_id":{"a":1}}`: {"field mood"},
		string(toolCall("/", "mcp__x__y", `{"command":[1]}`)):      {"tool mcp__x__y"},
	} {
		for _, agent := range Known() {
			if e, err := agent.Decode([]byte(payload)); err != nil || len(e.Actions) > 0 || !slices.Equal(e.Unknown, want) {
				t.Errorf("%s, %s: %v, %q", agent.Name, payload, err, e.Unknown)
			}
		}
	}
}

func TestASubagentsPromptStartsNoTask(t *testing.T) {
	for _, name := range []string{"UserPromptSubmit", "Stop"} {
		e, err := Find("copilot", nil).Decode([]byte(`{"hook_event_name":"` + name + `","agent_id":"1","agent_type":"backend","prompt":"x"}`))
		if err != nil || e.Kind != Other || e.Subagent != (Subagent{"1", "backend"}) || len(e.Unknown) > 0 {
			t.Errorf("%s: %v, %+v", name, err, e)
		}
	}
}

// An "allow" would skip the agent's own question, and a refused Stop would keep it working.
func TestAPassIsSilentAndOnlyAToolIsRefused(t *testing.T) {
	for _, agent := range Known() {
		for _, name := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest",
			"PostToolUse", "Stop", "SubagentStop"} {
			e := payload{Event: name}.event()
			if reply := agent.Encode(e, Reply{}); reply != nil {
				t.Errorf("%s passes %s with %s", agent.Name, name, reply)
			}
			if reply := string(agent.Encode(e, Reply{Context: "note"})); strings.Contains(strings.ToLower(reply), "decision") {
				t.Errorf("%s decides on %s with %s", agent.Name, name, reply)
			}
			if reply := string(agent.Encode(e, Reply{Deny: true})); strings.Contains(reply, "deny") != (name == "PreToolUse") {
				t.Errorf("%s answers a refusal of %s with %s", agent.Name, name, reply)
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(toolCall("/nowhere", "Edit", `{"file_path":"a","old_string":"x","new_string":"y"}`))
	f.Add(toolCall("/nowhere", "apply_patch", `{"command":"*** Begin Patch\n*** Add File: b\n+x\n*** End Patch"}`))
	f.Add([]byte(`{"hook_event_name":"AfterTool","tool_name":"run_shell_command","tool_response":{"llmContent":"Exit Code: 1\nProcess Group PGID: 2"}}`))
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, agent := range Known() {
			e, _ := agent.Decode(payload)
			if reply := agent.Encode(e, Reply{Deny: true, Context: "x"}); reply != nil && !json.Valid(reply) {
				t.Errorf("%s answers with %s", agent.Name, reply)
			}
		}
	})
}

func BenchmarkDecode(b *testing.B) {
	agent, payload := Find("claude", nil), toolCall("/", "Bash", `{"command":"go test ./..."}`)
	for b.Loop() {
		if _, err := agent.Decode(payload); err != nil {
			b.Fatal(err)
		}
	}
}

// The wrappings themselves are tested with the real agents.
func TestALineThatOnlyLooksWrappedIsProposedWhole(t *testing.T) {
	for _, agent := range Known() {
		for _, line := range []string{"jest --updateSnapshot", "make && eval ls", "cd a\n\nexec bash -c ls",
			"make && env", "(\nls\n)\n__code=$?"} {
			if got := agent.Proposed(line); got != line {
				t.Errorf("%s: %q is taken for %q", agent.Name, line, got)
			}
		}
	}
}
