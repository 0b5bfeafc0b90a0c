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

// entryName names guard's hook in an agent's settings.
const entryName = "guard"

// userHooks is how guard's hook goes into the user's own settings, for an agent
// that cannot take it for one launch. The zero value is for one that can.
type userHooks struct {
	file    string
	events  []string
	handler hookHandler
}

// Change is what setting up an agent did to its settings.
type Change struct {
	File string
	// Changed is false where the file was already as wanted.
	Changed bool
}

// NeedsSetUp reports whether the agent takes hooks only from its settings.
func (a *Agent) NeedsSetUp() bool { return a.adapter.userHooks(Invocation{}, "").file != "" }

// SetUp adds the hook named "guard" to the settings that the agent has when it
// runs with env, and leaves all else in them as it was. guard is an absolute
// path. Outside a session the hook passes in silence.
func (a *Agent) SetUp(env []string, guard string) (Change, error) {
	hooks := a.adapter.userHooks(Invocation{Env: env}, guard)
	return editSettings(hooks.file, func(text []byte) ([]byte, error) {
		text, err := withoutEntries(text)
		for _, event := range hooks.events {
			if err == nil {
				text, err = jsonc.Append(text, "hooks", event, marshal(hookGroup{Hooks: []hookHandler{hooks.handler}}))
			}
		}
		return text, err
	})
}

// RemoveSetUp undoes [Agent.SetUp].
func (a *Agent) RemoveSetUp(env []string) (Change, error) {
	return editSettings(a.adapter.userHooks(Invocation{Env: env}, "").file, withoutEntries)
}

func withoutEntries(text []byte) ([]byte, error) {
	return jsonc.Remove(text, "hooks", func(element []byte) bool {
		var group hookGroup
		return jsonc.Unmarshal(element, &group) == nil && group.guard() != ""
	})
}

// guard returns the path of the guard that an entry of [Agent.SetUp] runs, or "" for any other entry.
func (g hookGroup) guard() string {
	if len(g.Hooks) != 1 || g.Hooks[0].Name != entryName {
		return ""
	}
	if words := commandWords(g.Hooks[0].Command); len(words) == 3 && words[1] == "hook" {
		return words[0]
	}
	return ""
}

func editSettings(file string, edit func([]byte) ([]byte, error)) (Change, error) {
	change := Change{File: file}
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
