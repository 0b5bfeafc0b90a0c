package tree

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"guard/interceptors/files/glob"
	"guard/recorder/notes/prose"
)

// Package is what a package.json says.
type Package struct {
	Name            string
	PackageManager  string
	Workspaces      json.RawMessage
	Scripts         map[string]json.RawMessage
	Dependencies    map[string]json.RawMessage
	DevDependencies map[string]json.RawMessage
}

// Package reads a package.json. It is nil where that is absent or broken.
func (t *Tree) Package(name string) *Package {
	p, known := t.packages[name]
	if !known {
		p = parsePackage(t.Text(name))
		t.packages[name] = p
	}
	return p
}

func parsePackage(text string) (p *Package) {
	if json.Unmarshal([]byte(text), &p) != nil {
		return nil
	}
	return p
}

// Script returns a script's command line, or "".
func (p *Package) Script(name string) string {
	var line string
	if p == nil || json.Unmarshal(p.Scripts[name], &line) != nil {
		return ""
	}
	return line
}

// Lock is the evidence that a folder is managed with one package manager.
type Lock struct{ Manager, File string }

// Disputed reports whether one of the locks is a rival's, and lies beside this one. Neither is then known to be right.
func (l Lock) Disputed(locks []Lock) bool {
	return slices.ContainsFunc(locks, func(other Lock) bool {
		return path.Dir(other.File) == path.Dir(l.File) && slices.Contains(prose.Rivals(l.Manager), other.Manager)
	})
}

// Locks returns the evidence that bears on dir.
func (t *Tree) Locks(dir string) []Lock {
	var locks []Lock
	for _, file := range t.Near(dir, "package.json") {
		if p := t.Package(file); Within(path.Dir(file), dir) && p != nil && p.PackageManager != "" {
			manager, _, _ := strings.Cut(p.PackageManager, "@")
			locks = append(locks, Lock{manager, file})
		}
	}
	for _, kind := range lockFiles() {
		for _, file := range t.Near(dir, kind.File) {
			if t.Exists(file) && (!Borrowed(file) || Within(path.Dir(file), dir)) {
				locks = append(locks, Lock{kind.Manager, file})
			}
		}
	}
	return locks
}

// Locked reports whether a folder has evidence of its own for a manager.
func (t *Tree) Locked(dir, manager string) bool {
	return slices.ContainsFunc(t.Locks(dir), func(lock Lock) bool { return lock.Manager == manager && path.Dir(lock.File) == dir })
}

// Standalone reports whether dir lies in a package that the workspace of a lock
// file above it leaves out.
func (t *Tree) Standalone(dir string, lock Lock) bool {
	root := path.Dir(lock.File)
	globs := captures(`(?m)^\s*- +["']?([^"'\s]+)`, t.Text(path.Join(root, "pnpm-workspace.yaml")))
	if p := t.Package(path.Join(root, "package.json")); p != nil {
		// They are a list, or a list within an object.
		globs = append(globs, captures(`"([^"]+)"\s*[,\]]`, string(p.Workspaces))...)
	}
	for i, pattern := range globs {
		globs[i] = path.Join(root, pattern)
	}
	for ; dir != root && Within(root, dir); dir = path.Dir(dir) {
		if t.Exists(path.Join(dir, "package.json")) {
			return len(globs) > 0 && !glob.Covers(globs, dir)
		}
	}
	return false
}

func lockFiles() []Lock {
	return []Lock{
		{"pnpm", "pnpm-lock.yaml"}, {"pnpm", "pnpm-workspace.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock"}, {"bun", "bun.lockb"},
		{"npm", "package-lock.json"}, {"uv", "uv.lock"}, {"poetry", "poetry.lock"}, {"pipenv", "Pipfile.lock"},
	}
}

// Writer returns the tool that writes a lock file with this base name, or "".
func Writer(base string) string {
	others := []Lock{{"cargo", "Cargo.lock"}, {"go", "go.sum"}, {"composer", "composer.lock"}, {"bundle", "Gemfile.lock"}}
	for _, kind := range append(lockFiles(), others...) {
		if kind.File == base && base != "pnpm-workspace.yaml" {
			return kind.Manager
		}
	}
	return ""
}

// NodeManager returns the package manager for a folder with a package.json: that
// of the nearest lock file in or above it, else the one that its scripts call,
// else npm.
func (t *Tree) NodeManager(dir string) string {
	manager, nearest := "npm", -1
	if called := prose.Pattern(`"(?:[^"]*&& )?(pnpm|yarn|bun) `).Groups(t.Text(path.Join(dir, "package.json"))); called != nil {
		manager = called[1]
	}
	preferred, declared := manager, false
	for _, lock := range t.Locks(dir) {
		depth := strings.Count(lock.File, "/")
		if prose.NodeManagers.Has(lock.Manager) && Within(path.Dir(lock.File), dir) &&
			(depth > nearest || depth == nearest && lock.Manager == preferred && !declared) {
			manager, nearest, declared = lock.Manager, depth, path.Base(lock.File) == "package.json"
		}
	}
	return manager
}

// Manifests returns the files that make their folder a package, in any language.
func (t *Tree) Manifests() []string {
	return t.Named("package.json", "go.mod", "Cargo.toml", "pyproject.toml", "requirements.txt", "pom.xml", "Gemfile", "composer.json",
		"pubspec.yaml")
}
