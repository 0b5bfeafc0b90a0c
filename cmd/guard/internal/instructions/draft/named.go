package draft

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

// named picks tasks by their names, from the bodies of all that a program can run.
func (f folder) named(program string, bodies map[string]string) []task {
	const part prose.Pattern = `^(.+)[:-](?:js|ts|go|py|python|rs|rust|web|frontend|backend|client|server)$`
	var tasks []task
	for _, p := range purposes() {
		var whole task
		for _, name := range p.names() {
			if body, ok := bodies[name]; ok {
				whole = task{p, f.dir, program + " " + name, body}
				tasks = append(tasks, whole)
				break
			}
		}
		// Where CI runs lint:js beside lint, lint may be for another language.
		for _, name := range slices.Sorted(maps.Keys(bodies)) {
			match, found := part.Groups(name), task{p, f.dir, program + " " + name, bodies[name]}
			if match != nil && slices.Contains(p.names(), match[1]) && !whole.covers(found) && !strings.Contains(whole.body, name) &&
				found.ranBy(ciText(f.tree)) {
				tasks = append(tasks, found)
			}
		}
	}
	return tasks
}

func (f folder) runner(program string) []task {
	bodies := map[string]string{}
	for _, base := range tree.TaskFiles(program) {
		if !slices.Contains(f.tree.Named(base), path.Join(f.dir, base)) {
			continue
		}
		targets, _ := f.tree.Targets(program, path.Join(f.dir, base))
		for _, name := range targets {
			if !prose.Pattern(`^[\w:-]+$`).In(name) {
				continue
			}
			// A recipe with a parameter that has no default does not run by its name alone.
			if body := recipe(f.text(base), name); program != "just" || !prose.Pattern(`^\S+ +[$+]?[\w-]+[ :]`).In(body) {
				bodies[name] = body
			}
		}
	}
	return f.named(program, bodies)
}

// recipe returns the line that defines a target, and those indented below it.
func recipe(text, name string) string {
	head := prose.Pattern(`(?m)^( *)@?` + regexp.QuoteMeta(name) + `(?: [^:\n]*)?:(?:\s|$)`).Regexp().FindStringSubmatchIndex(text)
	if head == nil {
		return ""
	}
	return prose.Pattern(`^.*(?:\n+` + text[head[2]:head[3]] + `[\t ].*)*`).Regexp().FindString(text[head[0]:])
}

func (f folder) scripts() []task {
	var tasks []task
	for _, p := range []purpose{build, test, lint} {
		for _, name := range []string{"scripts/" + p.names()[0], "script/" + p.names()[0], "scripts/" + p.names()[0] + ".sh"} {
			if info, err := os.Stat(f.tree.Path(path.Join(f.dir, name))); err == nil && info.Mode()&0o111 != 0 && f.text(name) != "" {
				tasks = append(tasks, task{p, f.dir, "./" + name, f.text(name)})
			}
		}
	}
	return tasks
}

func (f folder) node() []task {
	// npm init writes a test script that only fails, and people write others like it.
	const stub prose.Pattern = `^(?:echo [^&|;]*(?:(?:&&|;) *exit \d)?|exit \d|true)?$`
	manifest := f.tree.Package(path.Join(f.dir, "package.json"))
	if manifest == nil {
		return nil
	}
	bodies := map[string]string{}
	for name := range manifest.Scripts {
		if line := manifest.Script(name); !stub.In(line) {
			bodies[name] = line
		}
	}
	manager := f.tree.NodeManager(f.dir)
	tasks := f.named(manager+" run", bodies)
	if tasks == nil && !f.tree.Locked(f.dir, manager) && manifest.Workspaces == nil &&
		len(manifest.Dependencies)+len(manifest.DevDependencies) == 0 {
		// Such a package only publishes something that is built elsewhere.
		return nil
	}
	return append(tasks, task{purpose: install, dir: f.dir, command: manager + " install"})
}
