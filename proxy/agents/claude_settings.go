package agents

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/proxy/agents/internal/jsonc"
	"guard/recorder/history/reported"
)

// claudeSettings holds the keys that decide which hooks and instructions Claude loads.
type claudeSettings struct {
	DisableAllHooks  bool
	ClaudeMdExcludes []string
	Env              map[string]string
	PluginConfigs    map[string]struct {
		Options struct{ InstructionFiles string }
	}
	// These count only in managed settings.
	AllowManagedHooksOnly, DisableSideloadFlags bool
	// StrictPluginOnlyCustomization is true, or a list of what it locks.
	StrictPluginOnlyCustomization json.RawMessage

	// managedOff is set where DisableAllHooks is not the user's to change.
	managedOff bool
}

const onlyManagedHooks = "its managed settings allow only managed hooks (allowManagedHooksOnly)"

// locksHooks reads a value of strictPluginOnlyCustomization.
func locksHooks(value json.RawMessage) bool {
	return reported.Lenient[bool](value) || slices.Contains(reported.Lenient[[]string](value), "hooks")
}

// add reads one more layer. Its list adds to the others', where decoding would replace it.
func (s *claudeSettings) add(text []byte) {
	excludes := s.ClaudeMdExcludes
	s.ClaudeMdExcludes = nil
	// A broken layer is Claude's to complain of.
	_ = jsonc.Unmarshal(text, s)
	s.ClaudeMdExcludes = append(excludes, s.ClaudeMdExcludes...)
}

func (s *claudeSettings) read(files ...string) {
	for _, file := range files {
		if text, err := os.ReadFile(file); err == nil {
			s.add(text)
		}
	}
}

func (claude) home(in Invocation) string { return in.folder("CLAUDE_CONFIG_DIR", ".claude") }

func (claude) managedDir() string {
	if runtime.GOOS == "darwin" {
		return "/Library/Application Support/ClaudeCode"
	}
	return "/etc/claude-code"
}

// managedFiles ends with Claude's copy of the settings that an organisation keeps on the server.
func (c claude) managedFiles(in Invocation) []string {
	dropIns, _ := filepath.Glob(c.managedDir() + "/managed-settings.d/[^.]*.json")
	return slices.Concat([]string{c.managedDir() + "/managed-settings.json"}, dropIns, []string{c.home(in) + "/remote-settings.json"})
}

func (c claude) settings(in Invocation) (s claudeSettings) {
	if c.reads(in, "user") {
		s.read(c.home(in) + "/settings.json")
	}
	// A project cannot set a plugin's options.
	options := maps.Clone(s.PluginConfigs)
	if c.reads(in, "project") {
		s.read(in.Dir + "/.claude/settings.json")
	}
	if c.reads(in, "local") {
		s.read(upTo(git.Find(in.Dir).Root, in.Dir, ".claude/settings.local.json")...)
	}
	s.PluginConfigs = options
	if given := c.parse(in).Last("--settings").Value; strings.HasPrefix(strings.TrimSpace(given), "{") {
		s.add([]byte(given))
	} else if given != "" {
		s.read(files.InDir(in.Dir, given))
	}
	var managed claudeSettings
	managed.read(c.managedFiles(in)...)
	s.read(c.managedFiles(in)...)
	s.AllowManagedHooksOnly, s.DisableSideloadFlags = managed.AllowManagedHooksOnly, managed.DisableSideloadFlags
	s.StrictPluginOnlyCustomization, s.managedOff = managed.StrictPluginOnlyCustomization, managed.DisableAllHooks
	return s
}

// stripped returns the flag or variable that makes it ignore hooks and CLAUDE.md.
func (c claude) stripped(in Invocation) string {
	for _, name := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if isTruthy(in.getenv(name)) {
			return name
		}
	}
	return c.parse(in).Last("--bare --safe-mode").Flag
}

// reads reports whether it loads the user, project or local layer.
func (c claude) reads(in Invocation, layer string) bool {
	args := c.parse(in)
	sources := args.Last("--setting-sources")
	restricted := args.Has("--restricted") || isTruthy(in.getenv("CLAUDE_CODE_RESTRICTED"))
	return !restricted && (sources.Flag == "" || strings.Contains(sources.Value, layer))
}

func (c claude) hooks(in Invocation, _ Setup) HookStatus { return c.hookStatus(in, c.program(in)) }

func (c claude) hookStatus(in Invocation, program claudeProgram) HookStatus {
	status := HookStatus{Lacks: program.Lacks}
	switch settings := c.settings(in); {
	case c.stripped(in) != "":
		status.Why, status.Fix = c.stripped(in)+" switches them off", "leave it out to have them"
	case settings.AllowManagedHooksOnly:
		status.Why, status.Fix = onlyManagedHooks, askTheManager
	case settings.DisableSideloadFlags:
		status.Why, status.Fix = "its managed settings forbid "+claudePluginFlag+" (disableSideloadFlags)", askTheManager
	case settings.managedOff:
		status.Why, status.Fix = "disableAllHooks is set in its managed settings", askTheManager
	case settings.DisableAllHooks:
		status.Why, status.Fix = "disableAllHooks is set in its settings", "remove that setting to have them"
	case !program.takes(claudePluginFlag):
		status.Why, status.Fix = "it is too old for "+claudePluginFlag, "update it"
	default:
		status.Live = true
	}
	return status
}

func (c claude) ignoresUserHooks(in Invocation) string {
	switch s := c.settings(in); {
	case s.DisableAllHooks:
		return "disableAllHooks is set in claude's settings"
	case s.AllowManagedHooksOnly:
		return "allowManagedHooksOnly is set in claude's managed settings"
	case locksHooks(s.StrictPluginOnlyCustomization):
		return "strictPluginOnlyCustomization is set in claude's managed settings"
	}
	return ""
}
