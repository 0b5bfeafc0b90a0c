package git

import (
	"path/filepath"
	"strings"

	"guard/interceptors/files"
)

// Module is a submodule as .gitmodules lists it, whether or not it is checked out.
type Module struct {
	// Name is that of its git folder, below modules in the repository's own.
	Name string
	Root string
}

// Modules reads .gitmodules itself, since it is asked at every launch. It leaves out what git would refuse for leading elsewhere.
func (p Project) Modules() (all []Module) {
	text, _ := files.Read(filepath.Join(p.Root, ".gitmodules"))
	var name string
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), "[submodule"); ok {
			name = strings.Trim(rest, ` "]`)
		}
		key, path, _ := strings.Cut(line, "=")
		path = strings.Trim(strings.TrimSpace(path), `"`)
		if strings.TrimSpace(key) == "path" && filepath.IsLocal(name) && filepath.IsLocal(path) && filepath.Clean(path) != "." {
			all = append(all, Module{name, filepath.Join(p.Root, path)})
		}
	}
	return all
}
