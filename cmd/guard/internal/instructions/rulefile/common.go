package rulefile

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/files/glob"
	"guard/recorder/notes/prose"
)

// OnlyManager returns a rule against the rivals of dir's package manager, less
// those that a lock file shows some part of it to need.
func OnlyManager(t *tree.Tree, dir, manager string) Rule {
	rule := Rule{ID: manager + "-only", Instead: "run the same command with " + manager, Passes: []string{manager + " install"}}
	// npm and Bun also serve to look a package up or run a file, and pip to list.
	onlySome := map[string]string{
		"pip": "pip install", "bun": "bun {install,add,remove}", "npm": "npm {install,ci,uninstall,update,run,test,start} !--global",
	}
	for _, rival := range prose.Rivals(manager) {
		if !slices.ContainsFunc(t.Locks(dir), func(lock tree.Lock) bool { return lock.Manager == rival && tree.Within(dir, lock.File) }) {
			rule.Command, rule.Stops = append(rule.Command, cmp.Or(onlySome[rival], rival)), append(rule.Stops, rival+" install")
		}
	}
	if manager == "uv" {
		rule.Passes, rule.Instead = []string{"uv sync", "uv pip install requests"}, "use uv add, uv sync or uv run"
	}
	// A manager may call another to do its work.
	rule.UnlessUnder = []string{manager}
	return rule
}

// Confine makes a rule on commands hold only in a folder.
func (r *Rule) Confine(dir string) {
	if dir == "." {
		return
	}
	r.In = []string{glob.Escape(dir) + "/**"}
	r.Passes = slices.Clone(r.Passes)
	outside := r.Stops[0]
	for _, examples := range [][]string{r.Stops, r.Passes} {
		for i := range examples {
			examples[i] = InFolder(dir, examples[i])
		}
	}
	r.Passes = append(r.Passes, outside)
}

// Confine makes a gate hold only for changes in a folder.
func (g *Gate) Confine(dir string) {
	if dir != "." {
		g.Changed = []string{glob.Escape(dir) + "/**"}
	}
}

// InFolder returns a command line that runs a command in dir.
func InFolder(dir, command string) string {
	switch {
	case dir == ".":
		return command
	case !prose.Pattern(`^[\w./-]+$`).In(dir):
		dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
	}
	return "cd " + dir + " && " + command
}

// AddOnly returns a rule that lets files be added to folders, and none changed.
func AddOnly(t *tree.Tree, folders ...string) Rule {
	rule := Rule{ID: Slug(path.Base(folders[0]), "add-only"), On: []string{"modify", "delete"},
		Instead: "add a new file that makes the change"}
	for _, folder := range folders {
		rule.Path, rule.Except = append(rule.Path, glob.Escape(folder)+"/**"), append(rule.Except, t.Bookkeeping(folder)...)
		for _, file := range t.Helpers(folder) {
			if !glob.Covers(rule.Except, file) {
				rule.Except = append(rule.Except, helperGlob(folder, file))
			}
		}
	}
	sample := Sample(t, folders[0], rule.Except)
	rule.Stops, rule.Passes = []string{"modify " + sample}, []string{"create " + folders[0] + "/9999_next" + path.Ext(sample)}
	return rule
}

// helperGlob covers all tests of one kind, since the next migration brings another.
func helperGlob(folder, file string) string {
	if suffix := tree.TestSuffix.Groups(file); suffix != nil {
		return glob.Escape(folder) + "/**/*" + suffix[0]
	}
	return glob.Escape(file)
}

// Sample returns a file in a folder, for an example: a real one where it can.
func Sample(t *tree.Tree, folder string, except []string) string {
	for _, file := range t.Under(folder) {
		if !glob.Covers(except, file) && !strings.HasPrefix(path.Base(file), ".") && t.Exists(file) {
			return file
		}
	}
	return folder + "/file"
}

// Generators returns the commands with which dir's manifests generate code.
func Generators(t *tree.Tree, dir string) []string {
	var commands []string
	for _, file := range t.Near(dir, "package.json") {
		if p := t.Package(file); p != nil && tree.Within(path.Dir(file), dir) {
			for _, name := range slices.Sorted(maps.Keys(p.Scripts)) {
				if generates(name) {
					commands = append(commands, t.NodeManager(path.Dir(file))+" run "+name)
				}
			}
		}
	}
	for _, runner := range []string{"make", "just", "task"} {
		for _, file := range t.Near(dir, tree.TaskFiles(runner)...) {
			targets, _ := t.Targets(runner, file)
			for _, name := range targets {
				if generates(name) && tree.Within(path.Dir(file), dir) {
					commands = append(commands, runner+" "+name)
				}
			}
		}
	}
	for name := range t.MiseTasks(".") {
		if generates(name) {
			commands = append(commands, "mise run "+name, "mise "+name)
		}
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}

// generates goes by a task's name. A check stays in, as it often generates and compares.
func generates(name string) bool {
	return prose.Pattern(`(?i)(?:^|[:_-])(?:codegen|generate|gen|proto)(?:$|[:_-])`).In(name) &&
		!prose.Pattern(`(?i)(?:^|[:_-])(?:lint|breaking|tools|install)(?:$|[:_-])`).In(name)
}
