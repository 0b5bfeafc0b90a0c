package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/shell"
	"guard/proxy/agents/internal/jsonc"
	"guard/proxy/session/wire"
)

// entryName names guard's hook in an agent's settings.
const entryName = "guard"

// Install says how guard's hook goes into a user's own settings.
type Install struct {
	// Guard is the absolute path that the hook runs.
	Guard string
	// Everywhere makes the hook guard an agent that guard did not launch.
	Everywhere bool
}

// command returns the hook's shell line, with before in front of guard. Where guard has gone
// it passes everything, and drains the payload, since a broken pipe counts as a failed hook.
func (i Install) command(before, dialect, flag string) string {
	call := before + "exec " + Setup{Guard: i.Guard}.hookCommand(dialect)
	if i.Everywhere {
		call += " " + flag
	}
	return "test -x " + shell.Quote(i.Guard) + " && " + call + " || cat >/dev/null"
}

// userHooks is how guard's hook goes into the user's own settings.
type userHooks struct {
	file string
	// needed is set for an agent that cannot take hooks for one launch.
	needed bool
	// groups is what goes into each event's list, in settings that the user shares with guard.
	groups plugin
	// whole is the text of a file that is guard's alone.
	whole string
	// trust, where set, returns the edit of another file that makes the agent run the hooks.
	// It is told the place of guard's hook in each event's list, before and after.
	trust func(before, after map[string]int) (file string, edit func([]byte) ([]byte, error), left string)
}

// Change is what setting up an agent did to its settings.
type Change struct {
	File string
	// Changed is false where the file was already as wanted.
	Changed bool
	// Left is a sentence on what the user has yet to do, or "".
	Left string
}

// NeedsSetUp reports whether the agent takes hooks only from its settings.
func (a *Agent) NeedsSetUp() bool { return a.adapter.userHooks(Invocation{}, Install{}).needed }

// HasSettings reports whether the folder of the agent's settings is there.
func (a *Agent) HasSettings(env []string) bool {
	hooks := a.adapter.userHooks(Invocation{Env: env}, Install{})
	folder := filepath.Dir(hooks.file)
	if hooks.whole != "" {
		folder = filepath.Dir(folder)
	}
	return files.IsFolder(folder)
}

// Installed returns the hook that is in the user's settings, and the file that it is in.
// Its Guard is "" where there is none, and may name a file that has gone.
func (a *Agent) Installed(env []string) (Install, string) {
	hooks := a.adapter.userHooks(Invocation{Env: env}, Install{})
	text, _ := os.ReadFile(hooks.file)
	if hooks.whole != "" {
		return installedWhole(text), hooks.file
	}
	for _, groups := range readGroups(text) {
		for _, group := range groups {
			if install := group.installed(); install.Guard != "" {
				return install, hooks.file
			}
		}
	}
	return Install{}, hooks.file
}

// SetUp adds guard's hook to the settings that the agent has when it runs with in.Env, and
// leaves all else in them as it was. in.Path is the agent's program, or "" where there is none.
func (a *Agent) SetUp(in Invocation, install Install) (Change, error) {
	hooks := a.adapter.userHooks(in, install)
	return hooks.edit(func(text []byte) ([]byte, error) {
		if hooks.whole != "" {
			return []byte(hooks.whole), nil
		}
		if hooks.areIn(text) {
			return text, nil
		}
		text, err := withoutEntries(text)
		for _, event := range slices.Sorted(maps.Keys(hooks.groups)) {
			if err == nil {
				text, err = jsonc.Append(text, "hooks", event, readable(hooks.groups[event][0]))
			}
		}
		return text, err
	})
}

// RemoveSetUp undoes [Agent.SetUp].
func (a *Agent) RemoveSetUp(env []string) (Change, error) {
	hooks := a.adapter.userHooks(Invocation{Env: env}, Install{})
	if hooks.whole != "" {
		if installed, _ := a.Installed(env); installed.Guard == "" {
			return Change{File: hooks.file}, nil
		}
		return hooks.edit(func([]byte) ([]byte, error) { return nil, nil })
	}
	// What cannot be parsed and holds no hook of guard's must not stand in the way of uninstalling.
	if text, _ := os.ReadFile(hooks.file); !bytes.Contains(text, []byte(" hook "+a.Dialect)) {
		return Change{File: hooks.file}, nil
	}
	return hooks.edit(withoutEntries)
}

// noSettings stands for a file of settings that is not there.
const noSettings = "{\n}\n"

// edit changes the hooks' file and their trust, or else neither.
func (h userHooks) edit(edit func([]byte) ([]byte, error)) (Change, error) {
	change, empty := Change{File: h.file}, noSettings
	if h.whole != "" {
		empty = ""
	}
	settings, err := draftEdit(h.file, empty, edit)
	if err != nil {
		return change, err
	}
	if h.whole != "" && len(settings.before) > 0 && installedWhole(settings.before).Guard == "" {
		return change, fmt.Errorf("%s is not guard's", h.file)
	}
	drafts := []draft{settings}
	if h.trust != nil {
		file, edit, left := h.trust(placesOfEntries(settings.before), placesOfEntries(settings.after))
		change.Left = left
		trust, err := draftEdit(file, "", edit)
		if err != nil {
			return change, err
		}
		drafts = []draft{trust, settings}
	}
	for _, d := range drafts {
		if !bytes.Equal(d.before, d.after) {
			change.Changed, err = true, errors.Join(err, d.save())
		}
	}
	return change, err
}

func readGroups(text []byte) plugin {
	var settings struct{ Hooks plugin }
	_ = jsonc.Unmarshal(bytes.TrimPrefix(text, byteOrderMark), &settings)
	return settings.Hooks
}

func placesOfEntries(text []byte) map[string]int {
	places := map[string]int{}
	for event, groups := range readGroups(text) {
		if at := slices.IndexFunc(groups, func(g hookGroup) bool { return g.guard() != "" }); at >= 0 {
			places[event] = at
		}
	}
	return places
}

// areIn spares hooks that are as wanted a move to the end of their lists.
func (h userHooks) areIn(text []byte) bool {
	groups, places := readGroups(text), placesOfEntries(text)
	for event, at := range places {
		if want := h.groups[event]; len(want) == 0 || groups[event][at].Hooks[0] != want[0].Hooks[0] {
			return false
		}
	}
	return len(places) == len(h.groups)
}

func withoutEntries(text []byte) ([]byte, error) {
	return jsonc.Remove(text, "hooks", func(element []byte) bool {
		var group hookGroup
		return jsonc.Unmarshal(element, &group) == nil && group.guard() != ""
	})
}

// guard returns the path of the guard that an entry of [Agent.SetUp] runs, or "" for any other entry.
func (g hookGroup) guard() string { return g.installed().Guard }

func (g hookGroup) installed() Install {
	if len(g.Hooks) != 1 {
		return Install{}
	}
	hook := g.Hooks[0]
	words := commandWords(hook.Command)
	switch {
	case len(words) != 3:
	case words[0] == "test" && strings.Contains(hook.Command, "exec "+shell.Quote(words[2])+" hook "):
		everywhere := strings.Contains(hook.Command, " "+wire.FlagOutside+" ") || strings.Contains(hook.Command, " "+wire.FlagEverywhere+" ")
		return Install{Guard: words[2], Everywhere: everywhere}
	// As earlier releases wrote it.
	case words[1] == "hook" && hook.Name == entryName:
		return Install{Guard: words[0]}
	}
	return Install{}
}

// wholeMark stands before guard's path, as a JSON string, in a file that is guard's alone.
const wholeMark = `"installedBy": `

func installedWhole(text []byte) (install Install) {
	if _, rest, ok := bytes.Cut(text, []byte(wholeMark)); ok {
		install.Everywhere = json.NewDecoder(bytes.NewReader(rest)).Decode(&install.Guard) == nil
	}
	return install
}

// readable is marshal for a file that people read, where && should stay as it is.
func readable[T any](value T) []byte {
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetEscapeHTML(false)
	_ = out.Encode(value)
	return bytes.TrimSpace(text.Bytes())
}
