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
	"guard/interceptors/files"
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

// isPlaceholder reports whether a change is about one of the empty files and
// folders that an agent's sandbox makes and removes around each tool call.
func (j *judgement) isPlaceholder(c *change) bool {
	switch {
	case c.from != "" || c.to != "":
		return false
	case j.past():
		// Nothing says who made it, but it holds nothing, and git was told to pass over it.
		return c.op == interceptors.Create && c.entry.Ignored != "" && holdsNothing(c.path)
	case !j.syscall():
		return false
	case c.zone == inProject && !c.entry.Tracked && slices.Contains(j.placeholders, filepath.Base(c.rel)):
		return holdsNothing(c.path)
	case c.op == interceptors.Create && j.action.Caller != nil && filepath.Base(j.action.Caller.Path) == "bwrap":
		// All that it makes are mount points.
		return true
	}
	removesEmpty := c.op == interceptors.Delete && !c.entry.Tracked
	masks := func(agent interceptors.AgentFacts) bool {
		return agent.MasksFiles || j.action.Appends && slices.Contains(agent.Leftovers, filepath.Base(c.path))
	}
	return (j.action.Appends || removesEmpty) && j.isByAgent(masks) && (j.action.Appends || holdsNothing(c.path))
}

func holdsNothing(path string) bool {
	info, err := os.Lstat(path)
	return err != nil || info.Mode().IsRegular() && info.Size() == 0 || isEmptyFolder(path)
}

// isByAgent reports whether the caller is the own process of such an agent, and none of its commands.
func (j *judgement) isByAgent(such func(interceptors.AgentFacts) bool) bool {
	return j.action.Caller != nil && slices.ContainsFunc(j.config.Agents, func(agent interceptors.AgentFacts) bool {
		return such(agent) && isAgent(agent, j.action.Caller) && !isShellScript(j.action.Caller) && !isApplet(agent, j.action.Caller)
	})
}

// isApplet reports whether the agent's program was started as another tool that it has built in, such as find.
func isApplet(agent interceptors.AgentFacts, p *interceptors.Process) bool {
	return len(p.Argv) > 0 && !slices.Contains([]string{agent.Name, filepath.Base(p.Path)}, filepath.Base(p.Argv[0]))
}

// isShellScript tells a wrapper that has the agent's name from the agent.
func isShellScript(p *interceptors.Process) bool {
	head, opened := files.Head(p.Path, 64)
	line, _, _ := strings.Cut(string(head), "\n")
	return strings.HasPrefix(line, "#!") && strings.Contains(line, "sh") || opened && strings.HasSuffix(p.Path, "sh")
}

// leavesWorktree reports whether an agent is removing a worktree of its own. It does that once the
// worktree is clean, a person has told it to, or its hook has passed. A refusal would leave half of one.
func (j *judgement) leavesWorktree(c *change) bool {
	return c.op == interceptors.Delete && c.to == "" && j.syscall() && j.isByAgent(func(agent interceptors.AgentFacts) bool {
		return agent.Worktrees != "" && strings.Contains(c.path, "/"+agent.Worktrees+"/")
	})
}
