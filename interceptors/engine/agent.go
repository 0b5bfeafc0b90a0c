package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"guard/interceptors"
	"guard/interceptors/engine/ancestry"
)

// isBookkeeping reports whether an agent is saving something other than hooks in
// its own settings file, such as a project's trust or a permission. What its
// edit tool proposes is never that.
func (j *judgement) isBookkeeping(c *change) bool {
	if !j.syscall() || j.action.Caller == nil || strings.Contains(filepath.Base(c.path), "hook") {
		return false
	}
	for _, agent := range j.config.Agents {
		if ownsSettings(agent, c.path) && isAgent(agent, j.action.Caller) {
			before, after, known := j.texts(c)
			return !known || sameHooks(agent, parseSettings(c.path, before), parseSettings(c.path, after))
		}
	}
	return false
}

func ownsSettings(agent interceptors.AgentFacts, path string) bool {
	tail := filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path))
	return slices.ContainsFunc(agent.Settings, func(pattern string) bool {
		ok, _ := filepath.Match(pattern, tail)
		return ok
	})
}

func isAgent(agent interceptors.AgentFacts, p *interceptors.Process) bool {
	t := ancestry.ToolOf(p)
	return len(p.Argv) > 0 && filepath.Base(p.Argv[0]) == agent.Name || strings.HasPrefix(strings.TrimPrefix(t.Name, "."), agent.Name) ||
		slices.ContainsFunc(agent.InstalledIn, func(folder string) bool { return strings.Contains(t.Path, folder) })
}

// settings is an agent's settings file. The shapes differ between agents and
// versions, and are only compared.
type settings = map[string]any

func parseSettings(path, text string) (parsed settings) {
	unmarshal := json.Unmarshal
	if filepath.Ext(path) == ".toml" {
		unmarshal = toml.Unmarshal
	}
	// A file that cannot be read sets no hooks, for its agent as for guard.
	_ = unmarshal([]byte(text), &parsed)
	return parsed
}

func sameHooks(agent interceptors.AgentFacts, before, after settings) bool {
	for _, key := range agent.NoteKeys {
		takeSetting(before, key)
		takeSetting(after, key)
	}
	for _, key := range agent.OffKeys {
		wasOff, _ := takeSetting(before, key).(bool)
		if isOff, _ := takeSetting(after, key).(bool); isOff != wasOff {
			return false
		}
	}
	return !slices.ContainsFunc(agent.HookKeys, func(key string) bool {
		return !reflect.DeepEqual(takeSetting(before, key), takeSetting(after, key))
	})
}

// takeSetting removes a dotted key, and returns its value: nil for an empty table.
func takeSetting(table settings, key string) any {
	if first, rest, nested := strings.Cut(key, "."); nested {
		inner, _ := table[first].(settings)
		return takeSetting(inner, rest)
	}
	value := table[key]
	delete(table, key)
	if inner, ok := value.(settings); ok && len(inner) == 0 {
		return nil
	}
	return value
}

// isPlaceholder reports whether a system call is about one of the empty files
// and folders that an agent's sandbox makes and removes around each tool call.
func (j *judgement) isPlaceholder(c *change) bool {
	if c.zone != inProject || c.entry.Tracked || c.from != "" || !j.syscall() || !slices.Contains(j.placeholders, filepath.Base(c.rel)) {
		return false
	}
	info, err := os.Lstat(c.path)
	return err != nil || info.Mode().IsRegular() && info.Size() == 0 || isEmptyFolder(c.path)
}
