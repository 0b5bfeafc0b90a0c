package lint

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/interceptors/paths"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/proxy/briefing/internal/prose"
	"guard/proxy/briefing/internal/tree"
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
	// An arrow leads on to what the command does.
	line = prose.Pattern(`(?:→| [-=]>).*`).Regexp().ReplaceAllString(line, "")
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
		if dir, inside := paths.Within(r.Project.Root, c.Dir); c.Dir != start {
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
	r.expect(missing{name: name, doubtful: doubtful, Finding: Finding{Line: line, Check: "stale-command", Severity: Error, Message: "the command needs " + name + ", which does not exist"}})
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
	}) || prose.Pattern("\\b(?:in|from|inside) `[$~]").In(r.sentence.Text) {
		return true
	}
	const leaves prose.Pattern = `^(?:cd [~/$<]|cd \.\./|git clone|ssh |mkdir |cat >|curl |wget |(?:npm|pnpm|yarn|bun) (?:create|init))`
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

// undefined reports a script or target that none of files defines. They are the
// project's manifests, whose names are among bases.
func (r *reader) undefined(u use, files, bases []string, kind, name string, known []string) {
	message := lacks(files, bases[0], kind, name)
	fix := policy.Suggest(name, known, "name a "+kind+" that exists, or remove the command")
	isPackage := slices.ContainsFunc(r.tree.Manifests(), func(file string) bool { return path.Dir(file) == u.dir })
	if !r.real() || r.elsewhere() || r.managed(u.line) {
		return
	}
	m := missing{name: name, literal: true, stray: r.alien, Finding: Finding{File: r.file.Name, Line: u.line, Check: "stale-command", Severity: Error, Message: message, Fix: fix}}
	m.manifests, m.definition = files, `^[[:space:]"]*`+regexp.QuoteMeta(name)+`[" ]*:`
	m.loose = kind == "script" && (r.hosts || !r.sentence.Fenced && r.file.Dir != "." || slices.ContainsFunc(r.tree.Named(bases...), func(file string) bool {
		return !u.exact && r.tree.Package(file).Script(name) != ""
	}))
	// The manifest may be one that git ignores. A folder that builds nothing may be
	// a template, or wait for its code: its commands are stale only if the manifest
	// was once there. So it is with "just" and "task", which are also plain words.
	if len(files) == 0 {
		m.doubtful = !isPackage || prose.Words("just|task").Has(u.Program)
		for _, base := range bases {
			m.places = append(m.places, r.places(base)...)
		}
	}
	r.missing = append(r.missing, m)
}

// manifests returns the files that could define what a command names.
func (r *reader) manifests(u use, anywhere bool, bases ...string) []string {
	others := func(file string) bool { return tree.Borrowed(file) && !tree.Within(path.Dir(file), u.dir) }
	near := slices.DeleteFunc(r.tree.Near(u.dir, bases...), others)
	own := slices.DeleteFunc(slices.Clone(near), func(file string) bool { return path.Dir(file) != u.dir })
	switch {
	case u.exact && u.Program == "make":
		// Unlike the package managers, it does not look in the folders above.
		return own
	case anywhere || len(own) == 0:
		// A folder with no manifest, such as docs/, may speak of any package.
		return slices.DeleteFunc(r.tree.Named(bases...), others)
	case u.exact:
		return own
	}
	return near
}

func (r *reader) script(u use) {
	name, explicit := scriptName(u)
	if !plainName.In(name) || placeholder.In(name) || prose.Words("script|command").Has(name) || strings.Contains(u.Text, "--if-present") {
		return
	}
	anywhere := slices.ContainsFunc(u.Args, func(arg shell.Word) bool {
		return prose.Pattern(`^(?:-[Frw]$|--(?:filter|workspace|recursive))`).In(arg.Text)
	})
	files := r.manifests(u, anywhere || r.namesPackage() || u.Program == "yarn" && strings.Contains(name, ":"), "package.json")
	if chosen := r.filtered(u, name); chosen != nil {
		files = chosen
	}
	var known []string
	for _, file := range files {
		p := r.tree.Package(file)
		if p == nil || p.Scripts[name] != nil || name == "start" && r.tree.Exists(path.Join(path.Dir(file), "server.js")) {
			return
		}
		known = append(known, slices.Sorted(maps.Keys(p.Scripts))...)
	}
	if (!explicit || u.Program == "yarn" || u.Program == "bun") && r.provided(name) || r.forUsers(u, name) {
		return
	}
	r.undefined(u, files, []string{"package.json"}, "script", name, known)
}

// filtered returns the manifest of the one package that pnpm is told to run in.
func (r *reader) filtered(u use, script string) []string {
	filters := u.FlagValues("--filter")
	// What follows a script's name is passed on to the script.
	if u.Program != "pnpm" || len(filters) != 1 || strings.Contains(u.Text[:strings.LastIndex(u.Text, "--filter")+1], " "+script+" ") {
		return nil
	}
	name, known := filters[0].Text, []string{}
	for _, file := range r.tree.Named("package.json") {
		if p := r.tree.Package(file); p != nil && !tree.Borrowed(file) {
			if p.Name == name {
				return []string{file}
			}
			known = append(known, p.Name)
		}
	}
	r.lostPackage(u, name, known)
	return nil
}

// lostPackage reports a filter that names a package which the project once had.
// Any other may be a sample. pnpm lets the scope be left out.
func (r *reader) lostPackage(u use, name string, known []string) {
	if !prose.Pattern(`^@?\w[\w/-]*$`).In(name) || slices.ContainsFunc(known, func(other string) bool { return path.Base(other) == name }) || !r.real() || r.elsewhere() {
		return
	}
	r.missing = append(r.missing, missing{
		name: name, doubtful: true, manifests: []string{"package.json", "*/package.json"}, definition: `"name": *"(@[^/]*/)?` + name + `"`,
		Finding: Finding{r.file.Name, u.line, "stale-command", Error, fmt.Sprintf("no package is named %q any more", name), policy.Suggest(name, known, "name a package that exists, or remove the command")},
	})
}

// forUsers reports whether the project's examples or templates have a script, so
// that the text may be about a project that is built with this one.
func (r *reader) forUsers(u use, name string) bool {
	const samples prose.Pattern = `(?:^|/)(?:examples?|samples?|starters?|templates?)[/-]`
	return !u.exact && slices.ContainsFunc(r.tree.Named("package.json"), func(file string) bool {
		return samples.In(file) && r.tree.Package(file).Script(name) != ""
	})
}

// namesPackage reports whether the sentence, or a command's comment, names a
// package's folder or a path in it. That may be where its commands run.
func (r *reader) namesPackage() bool {
	names := prose.Pattern(`\w[\w.-]*/[\w./-]*`).Regexp().FindAllString(r.sentence.Comment, -1)
	for _, term := range r.sentence.Terms {
		names = append(names, strings.TrimLeft(term.Text, "./"))
	}
	for _, name := range names {
		for dir := path.Clean(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if len(r.tree.Ending(dir+"/package.json")) > 0 {
				return true
			}
		}
	}
	return false
}

// scriptName returns the script that a package manager would run, and whether
// the word could be nothing else.
func scriptName(u use) (name string, explicit bool) {
	sub, operands := u.Subcommand(), u.Operands()
	switch {
	case sub == "run" && len(operands) > 0:
		return operands[0].Text, true
	case u.Program == "bun" && (sub == "test" || sub == "build"), sub == "run", builtIn.Has(sub):
		return "", false
	case sub == "test" || sub == "start":
		return sub, true
	case u.Program == "npm":
		return "", false
	}
	return sub, false
}

// provided reports whether a dependency may provide a program of this name.
func (r *reader) provided(name string) bool {
	if strings.Contains(name, ":") {
		return false
	}
	const unlikePackage prose.Words = "tsc|tsserver|svelte-kit|ng|nuxi|cap|cdk|sls|ncu|commitlint|run-s|run-p|attw|wdio|dotenv|rw|tsgo|vp"
	const scriptLike prose.Words = "test|lint|build|dev|check|format|start|generate|typecheck|deploy|release|clean|watch|types|docs|preview"
	if unlikePackage.Has(name) || r.tree.Exists("node_modules/.bin/"+name) {
		return true
	}
	return slices.ContainsFunc(r.tree.Named("package.json"), func(file string) bool {
		p := r.tree.Package(file)
		if p == nil {
			return false
		}
		for dependency := range p.Dependencies {
			if dependency == name {
				return true
			}
		}
		for dependency := range p.DevDependencies {
			if dependency == name || !scriptLike.Has(name) && strings.Contains(dependency, name) {
				return true
			}
		}
		return false
	})
}

func lacks(files []string, manifest, kind, name string) string {
	switch len(files) {
	case 0:
		return fmt.Sprintf("there is no %s to define the %s %q", manifest, kind, name)
	case 1:
		return fmt.Sprintf("%s has no %s %q", files[0], kind, name)
	}
	return fmt.Sprintf("none of the %d %s files that apply has a %s %q", len(files), manifest, kind, name)
}

func (r *reader) targets(u use) {
	if _, own := u.Flag("-f"); own {
		return
	}
	bases := tree.TaskFiles(u.Program)
	files := r.manifests(u, false, bases...)
	// Other tools write Makefiles.
	if len(files) == 0 && u.Program == "make" && len(r.tree.Named("CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.PL")) > 0 {
		return
	}
	var known []string
	for _, file := range files {
		targets, open := r.tree.Targets(u.Program, file)
		if open {
			return
		}
		known = append(known, targets...)
	}
	for i, word := range u.Operands() {
		name := word.Text
		if prose.Words("sure|it|the|a|target|/|or|and").Has(name) || i > 0 && u.Program != "make" {
			return
		}
		if plainName.In(name) && !placeholder.In(name) && !tree.HasTarget(known, name) && !r.tree.Exists(path.Join(u.dir, name)) {
			r.undefined(u, files, bases, "target", name, known)
			return
		}
	}
}
