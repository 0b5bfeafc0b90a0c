package agents_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"guard/proxy/agents"
)

// hookNames holds the tools that an agent's hooks call by another name than its model does.
// "" is for one that fires no hook, and is in the docs' list of what gets past.
var hookNames = map[string]map[string]string{
	"codex":   {"exec_command": "Bash", "write_stdin": ""},
	"copilot": {"bash": "Bash", "create": "Write", "edit": "Edit", "view": "Read"},
}

// A release that brings a new tool fails here, until its adapter says whether that tool writes or runs.
func TestGuardKnowsEveryToolOnOffer(t *testing.T) {
	each(t, everyAgent, func(t *testing.T, w workshop) {
		// Claude would otherwise hold most of its tools back until the model searches for them.
		w.Env = append(w.Env, "ENABLE_TOOL_SEARCH=false", "CLAUDE_CODE_USE_POWERSHELL_TOOL=1")
		w.agent.Model.On(work)
		w.agent.Run(w.agent.Headless(work)...).Expect(0)
		offered := w.agent.After(work, 0).Tools
		if len(offered) < 4 {
			t.Fatalf("the request lists only %q", offered)
		}
		for _, tool := range offered {
			name, renamed := hookNames[w.agent.Name][tool]
			if !renamed {
				name = strings.ReplaceAll(tool, ".", "")
			}
			payload := fmt.Sprintf(`{"hook_event_name": "PreToolUse", "cwd": %q, "tool_name": %q, "tool_input": {"command": "true"}}`, w.Dir, name)
			if event, _ := agents.Find(w.agent.Name, nil).Decode([]byte(payload)); name != "" && slices.Contains(event.Unknown, "tool "+name) {
				t.Errorf("guard does not know what %s does", tool)
			}
		}
	})
}
