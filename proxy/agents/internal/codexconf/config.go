// Package codexconf reads Codex's configuration, and writes the -c flag that
// adds hooks to one launch.
package codexconf

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"guard/interceptors/git"
)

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
		State map[string]struct{ Enabled *bool }
	}
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
}

// Load reads the layers in Codex's order. A broken one is Codex's to report.
func (s Sources) Load() Config {
	var c Config
	c.read("/etc/codex/config.toml")
	if !s.IgnoreUser {
		c.read(filepath.Join(s.Home, "config.toml"))
	}
	if s.Profile != "" {
		c.read(filepath.Join(s.Home, s.Profile+".config.toml"))
	}
	project := git.Find(s.Dir)
	if slices.ContainsFunc([]string{s.Dir, project.Root, project.ID()}, c.trusts) {
		c.readProject(project.Root, s.Dir, s.Home)
	}
	if text, err := toml.Marshal(overridden(s.Overrides)); err == nil {
		_ = toml.Unmarshal(text, &c)
	}
	return c
}

func (c *Config) trusts(dir string) bool { return c.Projects[dir].TrustLevel == "trusted" }

func (c *Config) read(file string) {
	if text, err := os.ReadFile(file); err == nil {
		_ = toml.Unmarshal(text, c)
	}
}

func (c *Config) readProject(root, dir, home string) {
	if len(dir) > len(root) {
		c.readProject(root, filepath.Dir(dir), home)
	}
	if folder := filepath.Join(dir, ".codex"); folder != home {
		c.read(filepath.Join(folder, "config.toml"))
	}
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
