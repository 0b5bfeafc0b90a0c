// Package codexconf reads Codex's configuration, and writes the -c flag that
// adds hooks to one launch.
package codexconf

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/proxy/briefing/chain"
)

// DefaultBudget is project_doc_max_bytes where nobody has set it.
const DefaultBudget = 32768

// Sources says where one launch takes its configuration from.
type Sources struct {
	// Home is CODEX_HOME, and Dir the folder that Codex works in.
	Home, Dir  string
	Profile    string
	IgnoreUser bool
	// Overrides holds the KEY=VALUE of each -c flag, in order.
	Overrides []string
}

// Config holds the few keys that matter to guard.
type Config struct {
	DeveloperInstructions string `toml:"developer_instructions"`
	Features              struct{ Hooks *bool }
	Hooks                 struct {
		State map[string]struct {
			Enabled *bool
			Hash    string `toml:"trusted_hash"`
		}
	}
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	Budget    *int      `toml:"project_doc_max_bytes"`
	Fallbacks []string  `toml:"project_doc_fallback_filenames"`
	Markers   *[]string `toml:"project_root_markers"`
	// ManagedHooksOnly counts only in what [Managed] returns.
	ManagedHooksOnly bool `toml:"allow_managed_hooks_only"`
}

// Load reads the layers in Codex's order.
func (s Sources) Load() Config {
	own := [][]byte{readLayer("/etc/codex/config.toml")}
	if !s.IgnoreUser {
		own = append(own, readLayer(filepath.Join(s.Home, "config.toml")))
	}
	if s.Profile != "" {
		own = append(own, readLayer(filepath.Join(s.Home, s.Profile+".config.toml")))
	}
	flags, _ := toml.Marshal(overridden(s.Overrides))
	// A project can neither trust itself nor say where its root is.
	user := merge(append(own, flags)...)
	root, project := chain.FindRoot(s.Dir, user.chain().Markers), git.Find(s.Dir)
	for _, folder := range chain.Folders(root, s.Dir) {
		if dir := filepath.Join(folder, ".codex"); dir != s.Home && user.trust(folder, root, project.ID()) == "trusted" {
			own = append(own, readLayer(filepath.Join(dir, "config.toml")))
		}
	}
	c := merge(append(own, flags, readLayer(managedFile))...)
	c.Markers, c.Projects = user.Markers, user.Projects
	return c
}

const managedFile = "/etc/codex/managed_config.toml"

// Managed returns what an administrator has set, which no user's layer overrules.
func Managed() Config {
	c := merge(readLayer(managedFile))
	c.ManagedHooksOnly = false
	_ = toml.Unmarshal(readLayer("/etc/codex/requirements.toml"), &c)
	return c
}

// Chain returns the settings that shape the AGENTS.md chain.
func (s Sources) Chain() chain.Settings {
	c, project := s.Load(), git.Find(s.Dir)
	settings := c.chain()
	settings.Home, settings.Untrusted = s.Home, c.trust(s.Dir, project.Root, project.ID()) == "untrusted"
	return settings
}

// Committed returns the chain's settings from a folder's own .codex/config.toml.
func Committed(dir string) chain.Settings {
	c := merge(readLayer(filepath.Join(dir, ".codex", "config.toml")))
	c.Markers = nil
	return c.chain()
}

func (c Config) chain() chain.Settings {
	settings := chain.Settings{Budget: DefaultBudget, Markers: []string{".git"}}
	settings.Fallbacks = c.Fallbacks
	if c.Budget != nil {
		settings.Budget = max(*c.Budget, 0)
	}
	if c.Markers != nil {
		settings.Markers = *c.Markers
	}
	return settings
}

// trust returns the level of the first of these folders that has one.
func (c Config) trust(folders ...string) string {
	for _, folder := range folders {
		if level := c.Projects[folder].TrustLevel; level != "" {
			return level
		}
	}
	return ""
}

func readLayer(path string) []byte {
	// Reading a FIFO would never end.
	if !files.IsRegular(path) {
		return nil
	}
	text, _ := files.Read(path)
	return text
}

// merge passes over a broken layer, which is Codex's to report.
func merge(layers ...[]byte) (c Config) {
	for _, text := range layers {
		if toml.Unmarshal(text, new(Config)) == nil {
			_ = toml.Unmarshal(text, &c)
		}
	}
	return c
}

// table is TOML of a shape that only the user knows, which must pass unchanged.
type table = map[string]any

// overridden applies -c flags as Codex does: a key is split at every dot, a
// value replaces what was there, and one that is not TOML is a string.
func overridden(overrides []string) table {
	root := table{}
	for _, override := range overrides {
		key, text, _ := strings.Cut(override, "=")
		parsed := table{}
		if toml.Unmarshal([]byte("value = "+text), &parsed) != nil {
			parsed["value"] = strings.Trim(strings.TrimSpace(text), `"'`)
		}
		names := strings.Split(strings.TrimSpace(key), ".")
		at := root
		for _, name := range names[:len(names)-1] {
			at = subtable(at, name)
		}
		at[names[len(names)-1]] = parsed["value"]
	}
	return root
}

func subtable(parent table, name string) table {
	child, ok := parent[name].(table)
	if !ok {
		child = table{}
		parent[name] = child
	}
	return child
}

// Override returns the KEY=VALUE of a -c flag.
func Override[T any](key string, value T) (string, error) {
	var text bytes.Buffer
	err := toml.NewEncoder(&text).SetTablesInline(true).Encode(map[string]T{"v": value})
	return key + "=" + strings.TrimSpace(strings.TrimPrefix(text.String(), "v = ")), err
}
