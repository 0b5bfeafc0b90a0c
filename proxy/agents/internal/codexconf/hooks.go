package codexconf

import "time"

// Hooks is the hooks table of one launch's flags. Codex merges it with the
// hooks in its files, but of several flags for one event it keeps the last.
type Hooks struct{ events table }

// NewHooks returns the hooks that the user's flags give, with command added to
// each event after theirs, so that the keys which they have trusted stay.
func NewHooks(overrides []string, command string, timeout time.Duration) Hooks {
	events := subtable(overridden(overrides), "hooks")
	for _, event := range []string{
		"SessionStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse",
		"SubagentStart", "SubagentStop", "Stop", "Interrupt",
	} {
		handler := table{"type": "command", "command": command, "timeout": int(timeout.Seconds())}
		switch event {
		case "Interrupt":
			// Codex warns of anything longer.
			handler["timeout"] = 3
		case "PermissionRequest", "SubagentStop", "Stop":
		case "PreToolUse":
			handler["onFailure"] = "block"
			fallthrough
		default:
			// Without this, context is cut near 10 KB.
			handler["additionalContextLimit"] = 0
		}
		groups, _ := events[event].([]any)
		events[event] = append(groups, table{"hooks": []table{handler}})
	}
	return Hooks{events}
}

// Trust marks the hooks with these keys and hashes as reviewed.
func (h Hooks) Trust(hashes map[string]string) {
	for key, hash := range hashes {
		subtable(subtable(h.events, "state"), key)["trusted_hash"] = hash
	}
}

// Override returns the KEY=VALUE that replaces all the earlier hooks flags.
func (h Hooks) Override() (string, error) { return Override("hooks", h.events) }
