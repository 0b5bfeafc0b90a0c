package chain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"guard/interceptors/git"
)

// Settings is the part of Codex's configuration that shapes the chain.
type Settings struct {
	// Home holds the user's global file; "" leaves that file out.
	Home string
	// Budget is project_doc_max_bytes.
	Budget    int
	Fallbacks []string
	Markers   []string
	// Untrusted is set where the user has marked the project so.
	Untrusted bool
}

// Defaults returns the settings of a Codex that nobody has configured.
func Defaults() Settings { return Settings{Budget: 32768, Markers: []string{".git"}} }

// Names returns the file names that are tried in each folder, the winner first.
func (s Settings) Names() []string {
	names := []string{Override, Standard}
	for _, name := range s.Fallbacks {
		name = strings.TrimSpace(name)
		if name != "" && name != "." && name != ".." && !strings.Contains(name, "/") && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Launch is what Codex is started with.
type Launch struct {
	// Home is $CODEX_HOME or its default.
	Home    string
	Profile string
	// Overrides holds the KEY=VALUE of each -c flag.
	Overrides []string
}

// layer is one source of configuration. What it leaves out is nil.
type layer struct {
	Budget    *int      `toml:"project_doc_max_bytes"`
	Fallbacks *[]string `toml:"project_doc_fallback_filenames"`
	Markers   *[]string `toml:"project_root_markers"`
	Projects  map[string]struct {
		Trust string `toml:"trust_level"`
	} `toml:"projects"`
}

// Configure reads Codex's configuration for a launch in dir. A source that
// cannot be read counts as empty: Codex will say so itself.
func Configure(dir string, project git.Project, launch Launch) Settings {
	layers := []layer{readLayer("/etc/codex/config.toml"), readLayer(filepath.Join(launch.Home, "config.toml"))}
	if launch.Profile != "" {
		layers = append(layers, readLayer(filepath.Join(launch.Home, launch.Profile+".config.toml")))
	}
	var flags []layer
	for _, override := range launch.Overrides {
		// Codex splits a key at each dot and keeps its quotes, so a quoted key names nothing.
		if key, _, _ := strings.Cut(override, "="); !strings.ContainsAny(key, `"'`) {
			flags = append(flags, parseLayer([]byte(override)))
		}
	}
	own := slices.Concat(layers, flags)
	root := findRoot(dir, merge(own).Markers)
	for _, folder := range Folders(root, dir) {
		config := filepath.Join(folder, ".codex")
		if config != launch.Home && trust(own, folder, root, project.ID()) == "trusted" {
			local := readLayer(filepath.Join(config, "config.toml"))
			local.Markers = nil
			layers = append(layers, local)
		}
	}
	settings := merge(slices.Concat(layers, flags))
	settings.Home = launch.Home
	settings.Untrusted = trust(own, dir, project.Root, project.ID()) == "untrusted"
	return settings
}

// trust returns the level of the first of these folders that has one.
func trust(layers []layer, folders ...string) string {
	for _, folder := range folders {
		for _, l := range slices.Backward(layers) {
			if level := l.Projects[folder].Trust; level != "" {
				return level
			}
		}
	}
	return ""
}

func merge(layers []layer) Settings {
	settings := Defaults()
	for _, l := range layers {
		if l.Budget != nil {
			settings.Budget = max(*l.Budget, 0)
		}
		if l.Fallbacks != nil {
			settings.Fallbacks = *l.Fallbacks
		}
		if l.Markers != nil {
			settings.Markers = *l.Markers
		}
	}
	return settings
}

func readLayer(path string) layer {
	// Reading a FIFO would never end.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return layer{}
	}
	text, _ := os.ReadFile(path)
	return parseLayer(text)
}

func parseLayer(text []byte) layer {
	var l layer
	if toml.Unmarshal(text, &l) != nil {
		return layer{}
	}
	return l
}

// Committed returns the settings that a project's own .codex/config.toml gives,
// which unlike a user's are the same on every machine.
func Committed(root string) Settings {
	local := readLayer(filepath.Join(root, ".codex", "config.toml"))
	local.Markers = nil
	return merge([]layer{local})
}
