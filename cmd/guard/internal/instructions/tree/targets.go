package tree

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"guard/recorder/notes/prose"
)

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
		// := is an assignment, and a parameter's default may hold a colon.
		const recipe prose.Pattern = `(?m)^@?([\w-]+)(?:[^\n:"']|"[^"\n]*"|'[^'\n]*')*:(?:$|[^=])`
		targets = append(captures(recipe, strings.ReplaceAll(text, "\\\n", " ")), captures(`(?m)^alias +([\w-]+)`, text)...)
		return targets, prose.Pattern(`(?m)^(?:import|mod|set fallback)\b`).In(text)
	}
	// Variables and a task's own settings are keys too, but not directly under tasks.
	block := prose.Pattern(`(?m)^tasks:.*\n(?:\s*#.*\n|\s*\n)*(( +).*\n(?:[ #].*\n|\n)*)`).Groups(text + "\n")
	if block == nil {
		return nil, true
	}
	return captures(prose.Pattern(`(?m)^`+block[2]+`["']?([\w:.*-]+)["']?:(?:\s|$)`), block[1]),
		prose.Pattern(`(?m)^includes:|aliases:|\*["']?:`).In(text)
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

// MiseTasks returns the tasks that mise's files in dir define, each with the
// text of what it runs and depends on.
func (t *Tree) MiseTasks(dir string) map[string]string {
	tasks := map[string]string{}
	for _, name := range []string{".config/mise.toml", ".config/mise/config.toml", "mise.toml", ".mise.toml"} {
		// A task may be a string, a list or a table.
		var config struct{ Tasks map[string]any }
		if toml.Unmarshal([]byte(t.Text(path.Join(dir, name))), &config) != nil {
			continue
		}
		for task, value := range config.Tasks {
			if table, ok := value.(map[string]any); ok {
				value = []any{table["run"], table["depends"]}
			}
			tasks[task] = fmt.Sprint(value)
		}
	}
	for _, folder := range []string{"mise-tasks", ".mise-tasks", "mise/tasks", ".mise/tasks", ".config/mise/tasks"} {
		folder = path.Join(dir, folder)
		for _, file := range t.Under(folder) {
			// mise passes over a file that is not executable.
			if info, err := os.Stat(t.Path(file)); err == nil && info.Mode()&0o111 != 0 {
				name := strings.TrimSuffix(file[len(folder)+1:], path.Ext(file))
				tasks[strings.ReplaceAll(strings.TrimSuffix(name, "/_default"), "/", ":")] = t.Text(file)
			}
		}
	}
	return tasks
}
