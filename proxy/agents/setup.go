package agents

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"guard/proxy/agents/internal/jsonc"
)

const (
	// geminiEntry names guard's hook in Gemini's settings.
	geminiEntry = "guard"
	// Gemini fills these in as it reads its settings. In CI it would otherwise
	// hide them from the hook, which would then pass everything.
	geminiPrefix = `GUARD_SESSION="$GUARD_SESSION" GUARD_SOCKET="$GUARD_SOCKET" `
	geminiSuffix = " hook gemini"
)

// Change is what setting up an agent did to its settings.
type Change struct {
	File string
	// Changed is false where the file was already as wanted.
	Changed bool
}

// SetUpGemini adds the hook named "guard" to the settings of the Gemini CLI that
// runs with env, and leaves all else in them as it was. guard is an absolute
// path. Outside a session the hook passes in silence.
func SetUpGemini(env []string, guard string) (Change, error) {
	handler := hookHandler{
		Name: geminiEntry, Type: "command", Timeout: HookTimeout.Milliseconds(),
		Command: geminiPrefix + quote(guard) + geminiSuffix,
	}
	return editGemini(env, func(text []byte) ([]byte, error) {
		text, err := withoutGeminiEntry(text)
		for _, event := range []string{"SessionStart", "BeforeAgent", "BeforeTool", "Notification", "AfterTool", "AfterAgent"} {
			if err == nil {
				text, err = jsonc.Append(text, "hooks", event, marshal(hookGroup{Hooks: []hookHandler{handler}}))
			}
		}
		return text, err
	})
}

// RemoveGemini undoes [SetUpGemini].
func RemoveGemini(env []string) (Change, error) { return editGemini(env, withoutGeminiEntry) }

func withoutGeminiEntry(text []byte) ([]byte, error) {
	return jsonc.Remove(text, "hooks", func(element []byte) bool {
		var group hookGroup
		return jsonc.Unmarshal(element, &group) == nil && isGeminiEntry(group)
	})
}

func isGeminiEntry(group hookGroup) bool {
	return len(group.Hooks) == 1 && group.Hooks[0].Name == geminiEntry && strings.HasSuffix(group.Hooks[0].Command, geminiSuffix)
}

// geminiGuard returns the path of the guard that an entry runs.
func geminiGuard(entry hookGroup) string {
	quoted := strings.TrimSuffix(strings.TrimPrefix(entry.Hooks[0].Command, geminiPrefix), geminiSuffix)
	return strings.ReplaceAll(strings.Trim(quoted, "'"), `'\''`, "'")
}

func editGemini(env []string, edit func([]byte) ([]byte, error)) (Change, error) {
	change := Change{File: gemini{}.home(Invocation{Env: env}) + "/settings.json"}
	old, err := os.ReadFile(change.File)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return change, err
	}
	if len(bytes.TrimSpace(old)) == 0 {
		old = []byte("{\n}\n")
	}
	text, err := edit(old)
	if err != nil {
		return change, fmt.Errorf("%s: %s", change.File, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if change.Changed = !bytes.Equal(text, old); !change.Changed {
		return change, nil
	}
	// The file may be a link into the user's dotfiles, and must stay one.
	target, err := filepath.EvalSymlinks(change.File)
	if err != nil {
		target = change.File
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return change, err
	}
	return change, renameio.WriteFile(target, text, 0o644, renameio.WithExistingPermissions())
}
