package lint

import (
	"path"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/files"
	"guard/interceptors/shell"
	"guard/recorder/notes/prose"
)

const interpreters prose.Words = "python|python3|node|bash|sh|zsh|ruby|tsx|ts-node|bun|deno|php|pytest|source|uv"

// invocation is a command, and where the file has it run.
type invocation struct {
	*shell.Command
	line int
	dir  string
	// exact is set where the line itself names the folder.
	exact bool
}

// commandLine checks a code span, or a line of a shell block.
func (r *fileScan) commandLine(term prose.Term) {
	if r.portable || r.left[r.sentence.Block] {
		return
	}
	// The shell would take <name> for redirections, and expand a *. An arrow or a # leads on to a remark.
	line := prose.Pattern(`<[^<>]*>|\[[^\]]*\]|\*`).Regexp().ReplaceAllString(term.Text, "%")
	line = prose.Pattern(`(?:→| [-=]>|# ).*`).Regexp().ReplaceAllString(line, "")
	start := r.tree.Path(r.file.Dir)
	commands, _ := shell.Analyze(line, shell.Context{Dir: start})
	for _, c := range commands {
		// What a script runs in its turn is not this file's claim.
		if c.Remote || c.Via != nil && (c.Via.Via != nil || !prose.Words("uv|poetry|pipenv|npx").Has(c.Via.Program)) {
			continue
		}
		u := invocation{Command: c, line: term.Line, dir: r.file.Dir, exact: c.Dir != start}
		if dir, inside := files.Within(r.Project.Root, c.Dir); u.exact {
			if u.dir = r.folder(dir, term.Line); !inside || u.dir == "" {
				continue
			}
		} else if r.moved[r.sentence.Block] {
			u.dir = "."
		}
		r.command(u)
	}
	if entered := prose.Pattern(`(?:^|&& )cd ([^\s;&]+)`).Groups(line); entered != nil && r.sentence.Fenced {
		r.moved[r.sentence.Block] = true
		r.left[r.sentence.Block] = r.folder(path.Join(r.file.Dir, entered[1]), term.Line) == ""
	}
	for _, word := range strings.Fields(line) {
		r.possiblePath(word, term.Line)
	}
}

// folder returns the project's folder that a command enters, or "" if it is missing or a submodule.
func (r *fileScan) folder(dir string, line int) string {
	// A nested file's commands are often written for the root.
	for _, name := range []string{dir, strings.TrimPrefix(dir, r.file.Dir+"/")} {
		if r.tree.IsDir(name) && !strings.HasPrefix(name, "..") && !r.tree.Opaque(name+"/x") {
			return path.Clean(name)
		}
	}
	r.possiblePath(strings.TrimPrefix(dir, r.file.Dir+"/")+"/", line)
	return ""
}

func (r *fileScan) command(u invocation) {
	first, _, _ := strings.Cut(u.Text, " ")
	args := u.Args
	for len(args) > 0 && prose.Words("run|--hot|--watch").Has(args[0].Text) {
		args = args[1:]
	}
	switch operands := u.Operands(); {
	case u.Via == nil && prose.Pattern(`^(?:\.|scripts|bin|tools)/.*[^/]$`).In(first):
		r.program(first, u.line)
	case interpreters.Has(u.Program) && len(args) > 0 && prose.Pattern(`\.(?:py|[cm]?[jt]s|sh|rb|php)$`).In(args[0].Text):
		r.program(args[0].Text, u.line)
	case prose.NodeManagers.Has(u.Program):
		if !r.wrongManager(u) {
			r.script(u)
		}
	case tree.TaskFiles(u.Program) != nil:
		r.targets(u)
	case u.Program == "go" && len(operands) > 0 && strings.HasPrefix(operands[0].Text, "./"):
		r.program(operands[0].Text, u.line)
	case u.Program == "poetry" || u.Program == "pipenv":
		r.wrongPythonManager(u)
	}
}

// program claims the file that a command runs.
func (r *fileScan) program(text string, line int) {
	name, ok := spelledPath(text)
	if !ok || r.found(name) {
		return
	}
	weight := whileNew
	switch {
	case placeholder.In(name), !strings.ContainsAny(name, "/."):
		// ./server, with no folder or extension, is what a build leaves.
		weight = onceTracked
	case fileName.In(name) && strings.Contains(text, "/") && r.hasFolder(path.Dir(name)):
		weight = always
	}
	r.claimPath(r.staleCommand(name, line, weight, "the command needs "+name+", which does not exist", ""))
}
