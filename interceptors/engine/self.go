package engine

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"

	"guard/interceptors"

	"github.com/pelletier/go-toml/v2"
)

var ownBinary = sync.OnceValues(func() (string, inode) {
	path, _ := os.Executable()
	path = resolve("/", path, true)
	file, _ := inodeOf(path)
	return path, file
})

// byGuard reports whether guard's own binary makes the system call. Its name
// alone proves nothing, and an upgrade may have replaced the file since.
func (j *judgement) byGuard() bool {
	caller := j.action.Caller
	if caller == nil || !j.syscall() || !filepath.IsAbs(caller.Path) {
		return false
	}
	path := resolve("/", caller.Path, true)
	file, names := inodeOf(path)
	ownPath, ownFile := ownBinary()
	return path == ownPath || names > 0 && file == ownFile
}

func (j *judgement) changesGuardFiles(c *change) bool {
	if c.zone == inGuardFiles {
		return !j.byGuard()
	}
	return c.op == interceptors.Delete && c.recursive && !c.unknown && slices.ContainsFunc(j.fixed, func(a area) bool {
		return a.zone == inGuardFiles && contains(c.path, a.root) && exists(a.root)
	})
}

// isBookkeeping reports whether an agent is saving something other than hooks in
// its own settings file, as Codex does with a project's trust and Claude with a
// permission. What its edit tool proposes is never that.
func (j *judgement) isBookkeeping(c *change) bool {
	if !j.syscall() || j.action.Caller == nil || strings.Contains(filepath.Base(c.path), "hook") {
		return false
	}
	owner := filepath.Base(filepath.Dir(c.path))
	if strings.HasPrefix(filepath.Base(c.path), "opencode.") {
		owner = "opencode"
	}
	if !isAgent(j.action.Caller, strings.TrimPrefix(owner, ".")) {
		return false
	}
	before, after, known := j.texts(c)
	return !known || reflect.DeepEqual(hookSettingsIn(c.path, before), hookSettingsIn(c.path, after))
}

func isAgent(p *interceptors.Process, name string) bool {
	switch name {
	case "claude", "codex", "copilot", "gemini", "opencode":
	default:
		return false
	}
	t := toolOf(p)
	if len(p.Argv) > 0 && filepath.Base(p.Argv[0]) == name || strings.HasPrefix(strings.TrimPrefix(t.name, "."), name) {
		return true
	}
	// Its package or its installer's folder, where the file has another name.
	return slices.ContainsFunc([]string{"/" + name + "-code/", "/" + name + "-cli/", "/@github/" + name, "/" + name + "/versions/"},
		func(folder string) bool { return strings.Contains(t.path, folder) })
}

// hookSettings is the part of any agent's settings that decides which hooks run.
// The shapes differ between agents and versions, and are only compared.
type hookSettings struct {
	Hooks       map[string]any `json:"hooks" toml:"hooks"`
	Disabled    bool           `json:"disableAllHooks" toml:"-"`
	HooksConfig any            `json:"hooksConfig" toml:"-"`
	Plugins     any            `json:"plugin" toml:"-"`
	Features    struct {
		Hooks *bool `toml:"hooks"`
	} `json:"-" toml:"features"`
}

func hookSettingsIn(path, text string) (settings hookSettings) {
	// A file that cannot be read sets no hooks, for its agent as for guard.
	if filepath.Ext(path) == ".toml" {
		_ = toml.Unmarshal([]byte(text), &settings)
	} else {
		_ = json.Unmarshal([]byte(text), &settings)
	}
	// Codex notes here which hooks the user has approved.
	if delete(settings.Hooks, "state"); len(settings.Hooks) == 0 {
		settings.Hooks = nil
	}
	return settings
}
