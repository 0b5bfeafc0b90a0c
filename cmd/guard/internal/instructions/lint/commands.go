package lint

import (
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/files"
	"guard/interceptors/shell"
	"guard/recorder/notes/prose"
)

const (
	nodeManagers prose.Words = "npm|pnpm|yarn|bun"
	interpreters prose.Words = "python|python3|node|bash|sh|zsh|ruby|tsx|ts-node|bun|deno|php|pytest|source"
	// builtIn are the subcommands of pnpm, Yarn and Bun, which take any other word for a script.
	builtIn prose.Words = "install|add|remove|update|link|unlink|list|patch|patch-commit|env|set|publish|exec|init|create|audit|outdated|why|info|view|" +
		"store|prune|rebuild|dedupe|import|fetch|pack|config|setup|licenses|root|bin|deploy|doctor|approve-builds|self-update|version|login|logout|whoami|" +
		"workspace|workspaces|cache|global|node|npm|plugin|constraints|explain|upgrade-interactive|pm|repl|help|recursive|ci|catalog"
	plainName prose.Pattern = `^[a-zA-Z][\w:.-]*\w$`
	changeDir prose.Pattern = `^cd ([^\s;&]+)`
)

// commandLine checks the commands in a code span, or on a line of a shell block.
func (r *reader) commandLine(term prose.Term) {
	first, _, _ := strings.Cut(term.Text, " ")
	if !(nodeManagers + "|" + interpreters + "|make|just|task|cd|uv|poetry|pipenv|pip|pip3|go|npx").Has(first) && !strings.ContainsAny(first, "/=") {
		return
	}
	// The shell would take <name> for redirections, and expand a *.
	line := prose.Pattern(`<[^<>]*>|\[[^\]]*\]|\*`).Regexp().ReplaceAllString(term.Text, "%")
	// An arrow leads on to what the command does, and so does a # that lacks its space.
	line = prose.Pattern(`(?:→| [-=]>|# ).*`).Regexp().ReplaceAllString(line, "")
	// Such a line is part of a script, and its paths start wherever that lies.
	if prose.Pattern(`\$\(dirname |BASH_SOURCE`).In(line) {
		return
	}
	start := r.tree.Path(r.file.Dir)
	commands, _ := shell.Analyze(line, shell.Context{Dir: start})
	for _, c := range commands {
		// What a script runs in its turn is not this file's claim.
		if c.Remote || c.Via != nil && !prose.Words("uv|poetry|pipenv|npx").Has(c.Via.Program) || c.Via != nil && c.Via.Via != nil {
			continue
		}
		use := use{Command: c, line: term.Line, dir: r.file.Dir}
		if r.moved() {
			use.dir = "."
		}
		if dir, inside := files.Within(r.Project.Root, c.Dir); c.Dir != start {
			if !inside || r.inSubmodule(dir) {
				continue
			}
			// A nested file's commands are often written for the root.
			if fromRoot := strings.TrimPrefix(dir, r.file.Dir+"/"); !r.tree.IsDir(dir) && r.tree.IsDir(fromRoot) {
				dir = fromRoot
			}
			use.dir, use.exact = path.Clean(dir), r.tree.IsDir(dir)
			if !use.exact {
				// The folder is what is stale, if anything is.
				if _, names := c.Flag("-C"); names {
					r.suspect(prose.Term{Text: dir + "/", Line: term.Line}, false)
					continue
				}
				use.dir = "."
			}
		}
		r.command(use)
	}
}

// moved reports whether an earlier line of a shell block changes folder, so that
// the present one may be about any part of the project.
func (r *reader) moved() bool {
	return r.sentence.Fenced && slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool {
		return s.Block == r.sentence.Block && s.Line < r.sentence.Line && changeDir.In(s.Text)
	})
}

// use is a command, and where the file has it run.
type use struct {
	*shell.Command
	line int
	dir  string
	// exact is set where the line itself names the folder.
	exact bool
}

func (r *reader) command(u use) {
	switch words := strings.Fields(u.Text); {
	case u.Via == nil && len(words) > 0 && strings.Contains(words[0], "/") && !strings.Contains(words[0], "="):
		if first, _, _ := strings.Cut(words[0], "/"); first == "." || prose.Words("scripts|bin|tools").Has(first) && !strings.HasSuffix(words[0], "/") {
			r.program(words[0], u.line)
		}
	case nodeManagers.Has(u.Program) && !r.runsFile(u):
		if !r.wrongManager(u) {
			r.script(u)
		}
	case tree.TaskFiles(u.Program) != nil:
		r.targets(u)
	case u.Program == "go":
		if operands := u.Operands(); len(operands) > 0 && strings.HasPrefix(operands[0].Text, "./") {
			r.program(operands[0].Text, u.line)
		}
	case !nodeManagers.Has(u.Program):
		r.wrongPythonManager(u)
		r.requirements(u)
		r.runsFile(u)
	}
}

// requirements checks the list that pip installs from. A young project's
// instructions often name one before it is written.
func (r *reader) requirements(u use) {
	if list := prose.Pattern(`\bpip3? install -r (\S+)`).Groups(u.Text); list != nil {
		if name, ok := plainPath(list[1]); ok && r.real() && !r.elsewhere() {
			r.needs(name, u.line, true)
		}
	}
}

// runsFile checks the file that an interpreter is given, if it is given one.
func (r *reader) runsFile(u use) bool {
	args := u.Args
	for len(args) > 0 && prose.Words("run|--hot|--watch").Has(args[0].Text) {
		args = args[1:]
	}
	if !(interpreters + "|uv").Has(u.Program) || len(args) == 0 || !prose.Pattern(`\.(?:py|[cm]?[jt]s|sh|rb|php)$`).In(args[0].Text) {
		return false
	}
	// A test file on a command line shows how to name one.
	if name := args[0].Text; !prose.Pattern(`test_|\.(?:test|spec)\.`).In(name) {
		r.program(name, u.line)
	}
	return true
}

func (r *reader) program(text string, line int) {
	name, ok := plainPath(text)
	if !ok || prose.Pattern(`^(?:script|file|test)\.\w+$`).In(name) || r.portable && !r.inSkill(name) || r.found(name) || !r.real() || r.elsewhere() {
		return
	}
	// ./server, with no folder or extension, is what a build leaves.
	if strings.ContainsAny(name, "/.") || strings.HasSuffix(name, "w") {
		r.needs(name, line, !r.ownScript(text, name) || !r.sentence.Fenced && r.owned())
	}
}

func (r *reader) needs(name string, line int, doubtful bool) {
	// Among scripts that are there, one that is not is no illustration.
	literal := path.Base(path.Dir(name)) == "scripts" && r.found(path.Dir(name)) && r.file.Base != tree.Skill
	r.expect(missing{name: name, doubtful: doubtful, literal: literal, Finding: Finding{Line: line, Check: "stale-command", Severity: Error, Message: "the command needs " + name + ", which does not exist"}})
}

// ownScript reports whether a program can only be a script that the project keeps.
// Others are built, belong to another tool, or are written as a skill is followed.
func (r *reader) ownScript(text, name string) bool {
	folder, atRoot := path.Dir(name), r.file.Dir == "."
	switch {
	case folder == ".":
		return atRoot || strings.HasPrefix(text, "./") && r.file.Base != tree.Skill
	case name[0] == '.' && !r.found(folder):
		// A tool makes its own folder when it is set up.
		return false
	case path.Ext(name) == "":
		return prose.Words("scripts|script|cmd|internal|pkg").In(folder)
	}
	return atRoot || !strings.Contains(folder, "/") || r.found(folder)
}

// elsewhere reports whether the sentence names a neighbouring project or one that
// uses this package, or its shell block has left this one, or made files, before
// the present line.
func (r *reader) elsewhere() bool {
	const user prose.Words = "your app|your application|your project|new app|new project|consuming|consumer app|host app|你的项目|宿主"
	if r.file.Dir != "." && user.In(r.sentence.Context()+r.sentence.Headings()+" "+strings.ToLower(r.sentence.Caption)) {
		return true
	}
	if slices.ContainsFunc(r.sentence.Terms, func(term prose.Term) bool {
		return term.Form == prose.Code && prose.Pattern(`^\.\./[^/ ]+/?$`).In(path.Join(r.file.Dir, term.Text))
	}) || prose.Pattern("\\b(?:in|from|inside) `[$~]|\\bcd [A-Za-z]:[\\\\/]").In(r.sentence.Text) {
		return true
	}
	if prose.Words("§ there").In(r.sentence.Shape) && prose.Words("repo|repository").In(r.sentence.Shape) {
		return true
	}
	// As in "it runs X in `admin`", where this project has nothing of that name.
	if place := prose.Pattern("` (?:in|from|inside) `([\\w-]+)`").Groups(r.sentence.Text); place != nil && !r.found(place[1]) && !r.isPackage(place[1]) {
		return true
	}
	const leaves prose.Pattern = `^(?:cd [~/$<]|cd [A-Za-z]:|cd \.\./|git clone|ssh |mkdir |cat >|curl |wget |(?:npm|pnpm|yarn|bun) (?:create|init))`
	for _, s := range r.file.Sentences {
		if !s.Fenced || s.Block != r.sentence.Block || s.Line > r.sentence.Line {
			continue
		}
		if entered := changeDir.Groups(s.Text); leaves.In(s.Text) || entered != nil && entered[1] != ".." && (!r.found(path.Clean(entered[1])) || r.inSubmodule(entered[1])) {
			return true
		}
	}
	return false
}

func (r *reader) isPackage(name string) bool {
	return slices.ContainsFunc(r.tree.Named("package.json"), func(file string) bool {
		p := r.tree.Package(file)
		return p != nil && path.Base(p.Name) == name
	})
}
