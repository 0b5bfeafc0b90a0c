package tree

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"guard/proxy/briefing/internal/prose"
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
		if json.Unmarshal([]byte(t.Text(name)), &p) != nil {
			p = nil
		}
		t.packages[name] = p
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

// Standalone reports whether dir lies in a package that the workspace of a lock
// file above it leaves out.
func (t *Tree) Standalone(dir string, lock Lock) bool {
	root := path.Dir(lock.File)
	globs := captures(`(?m)^\s*- +["']?([^"'\s]+)`, t.Text(path.Join(root, "pnpm-workspace.yaml")))
	if p := t.Package(path.Join(root, "package.json")); p != nil {
		// They are a list, or a list within an object.
		globs = append(globs, captures(`"([^"]+)"\s*[,\]]`, string(p.Workspaces))...)
	}
	for i, glob := range globs {
		globs[i] = path.Join(root, glob)
	}
	for ; dir != root && Within(root, dir); dir = path.Dir(dir) {
		if t.Exists(path.Join(dir, "package.json")) {
			return len(globs) > 0 && !Matches(globs, dir)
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
	for _, kind := range append(lockFiles(), Lock{"cargo", "Cargo.lock"}, Lock{"go", "go.sum"}, Lock{"composer", "composer.lock"}, Lock{"bundle", "Gemfile.lock"}) {
		if kind.File == base && base != "pnpm-workspace.yaml" {
			return kind.Manager
		}
	}
	return ""
}

// TaskFiles returns the names of the files that a task runner reads, or nil
// where the program is not one.
func TaskFiles(runner string) []string {
	switch runner {
	case "make":
		return []string{"Makefile", "makefile", "GNUmakefile"}
	case "just":
		return []string{"justfile", "Justfile", ".justfile"}
	case "task":
		return []string{"Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"}
	}
	return nil
}

// Targets returns the targets of a task runner's file, which may hold a %.
// open is set where it may have others that only running it would tell.
func (t *Tree) Targets(runner, file string) (targets []string, open bool) {
	text := t.Text(file)
	switch runner {
	case "make":
		return t.makeTargets(file, path.Dir(file), 0)
	case "just":
		return captures(`(?m)^(?:alias +|@)?([\w-]+)[^\n]*:`, text), prose.Pattern(`(?m)^(?:import|mod|set fallback)\b`).In(text)
	}
	return captures(`(?m)^ +["']?([\w:.*-]+)["']?:(?:\s|$)`, text), prose.Pattern(`(?m)^includes:|aliases:|\*["']?:`).In(text)
}

func captures(pattern prose.Pattern, text string) []string {
	var found []string
	for _, match := range pattern.Regexp().FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func (t *Tree) makeTargets(file, dir string, depth int) (targets []string, open bool) {
	const deepest = 4
	// A target's name may hold an escaped colon, and := is an assignment.
	const rule prose.Pattern = `^((?:\\.|[^:=\\])*):+(?:[^:=]|$)`
	text := strings.ReplaceAll(t.Text(file), "\\\n", " ")
	open = text == "" || depth > deepest || strings.Contains(text, "$(eval") || strings.Contains(text, "\n.DEFAULT:")
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if open || len(words) == 0 || line[0] == '\t' || words[0][0] == '#' || prose.Words("$(error|$(warning|$(info").Has(words[0]) {
			continue
		}
		if strings.TrimLeft(words[0], "-s") == "include" {
			for _, name := range t.included(dir, words[1:]) {
				more, unknown := t.makeTargets(name, dir, depth+1)
				targets, open = append(targets, more...), open || unknown
			}
		} else if left := rule.Groups(line); left != nil {
			named, unknown := expand(strings.ReplaceAll(left[1], `\:`, ":"), text)
			targets, open = append(targets, named...), unknown
		}
	}
	return targets, open
}

// included returns the files that an include line names and that may hold rules.
func (t *Tree) included(dir string, words []string) []string {
	var files []string
	for _, word := range words {
		name := path.Join(dir, word)
		if matches, _ := fs.Glob(os.DirFS(t.Project.Root), name); len(matches) > 0 {
			files = append(files, matches...)
		} else {
			files = append(files, name)
		}
	}
	return slices.DeleteFunc(files, func(name string) bool { return strings.HasPrefix(path.Base(name), ".env") })
}

// expand returns the targets on a rule's left. A variable stands for any word
// of its plain assignments.
func expand(left, text string) (targets []string, open bool) {
	const variable prose.Pattern = `\$[({](\w+)[)}]`
	for word := range strings.FieldsSeq(left) {
		match := variable.Groups(word)
		switch {
		case !strings.Contains(word, "$"):
			targets = append(targets, word)
		case match == nil:
			open = true
		case match[0] != word:
			targets = append(targets, strings.Replace(word, match[0], "%", 1))
		default:
			values := strings.Join(captures(prose.Pattern(`(?m)^`+match[1]+`\s*[:+?]*=(.*)`), text), " ")
			targets, open = append(targets, strings.Fields(values)...), open || strings.Contains(values, "$") && !strings.Contains(values, "/")
		}
	}
	return targets, open
}

// HasTarget reports whether name is among targets.
func HasTarget(targets []string, name string) bool {
	return slices.ContainsFunc(targets, func(target string) bool {
		prefix, suffix, pattern := strings.Cut(target, "%")
		return target == name || pattern && strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix)
	})
}

// Migrations returns the folders below dir that hold database migrations.
func (t *Tree) Migrations(dir string) []string {
	const numbered prose.Pattern = `(?:^|/)[Vvm]?\d{3,}[^/]*[/.]|^V\d+__|^[0-9a-f]{12}_|^\d+[_-].*\.sql$`
	var found []string
	for _, folder := range t.Named("migrations", "Migrations", "migrate", "migration", "drizzle", "versions") {
		if !Within(dir, folder) || Borrowed(folder+"/x") || path.Base(folder) == "versions" && !t.Exists(path.Dir(folder)+"/env.py") ||
			slices.ContainsFunc(found, func(outer string) bool { return Within(outer, folder) }) {
			continue
		}
		if slices.ContainsFunc(t.Under(folder), func(file string) bool {
			return path.Ext(file) != ".md" && numbered.In(file[len(folder)+1:])
		}) {
			found = append(found, folder)
		}
	}
	slices.Sort(found)
	return found
}

// Bookkeeping returns the globs of the files in a folder of migrations that a
// tool rewrites whenever one is added.
func (t *Tree) Bookkeeping(folder string) []string {
	var globs []string
	for _, name := range []string{"meta/**", "migration_lock.toml", "atlas.sum", "mod.rs", "index.ts", "index.js", "README.md", "max_migration.txt"} {
		if t.Exists(path.Join(folder, strings.TrimSuffix(name, "/**"))) {
			globs = append(globs, folder+"/"+name)
		}
	}
	if slices.ContainsFunc(t.Under(folder), func(file string) bool { return strings.HasSuffix(file, "ModelSnapshot.cs") }) {
		globs = append(globs, folder+"/*ModelSnapshot.cs")
	}
	return globs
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
		if prose.Words("npm|yarn|pnpm|bun").Has(lock.Manager) && Within(path.Dir(lock.File), dir) && (depth > nearest || depth == nearest && lock.Manager == preferred && !declared) {
			manager, nearest, declared = lock.Manager, depth, path.Base(lock.File) == "package.json"
		}
	}
	return manager
}

// Manifests returns the files that make their folder a package, in any language.
func (t *Tree) Manifests() []string {
	return t.Named("package.json", "go.mod", "Cargo.toml", "pyproject.toml", "requirements.txt", "pom.xml", "Gemfile", "composer.json", "pubspec.yaml")
}
