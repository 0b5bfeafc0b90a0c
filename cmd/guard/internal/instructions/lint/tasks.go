package lint

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/recorder/notes/prose"
)

// undefined reports a script or target that none of files defines. They are the
// project's manifests, whose names are among bases.
func (r *reader) undefined(u use, files, bases []string, kind, name string, known []string) {
	message := lacks(files, bases[0], kind, name)
	fix := policy.Suggest(name, known, "name a "+kind+" that exists, or remove the command")
	isPackage := slices.ContainsFunc(r.tree.Manifests(), func(file string) bool { return path.Dir(file) == u.dir })
	if !r.real() || r.elsewhere() || r.managed(u.line) {
		return
	}
	// Whatever its paths describe, the root's file is about the manifests that are here.
	stray := r.alien && (r.file.Dir != "." || len(files) == 0)
	m := missing{name: name, literal: true, stray: stray, Finding: Finding{File: r.file.Name, Line: u.line, Check: "stale-command", Severity: Error, Message: message, Fix: fix}}
	m.manifests, m.definition = files, `(^|[{,])[[:space:]"]*`+regexp.QuoteMeta(name)+`[" ]*:`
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
	m.doubtful = m.doubtful || r.yetToSetUp()
	r.missing = append(r.missing, m)
}

// yetToSetUp reports whether an earlier line of a shell block says "when implemented",
// or adds the tools that its commands need.
func (r *reader) yetToSetUp() bool {
	const addsTool prose.Pattern = `^(?:npm|pnpm|yarn|bun) (?:i|install|add)\b.* (?:-D|-d|--save-dev|--dev) `
	return slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool {
		return s.Block == r.sentence.Block && s.Line < r.sentence.Line && (pending.In(strings.ToLower(s.Caption)) || addsTool.In(s.Text) && r.unlisted(s.Text))
	})
}

// unlisted reports whether no package depends on what a command's last word names.
func (r *reader) unlisted(command string) bool {
	name := command[strings.LastIndex(command, " ")+1:]
	return !slices.ContainsFunc(r.tree.Named("package.json"), func(file string) bool { return strings.Contains(r.tree.Text(file), `"`+name+`"`) })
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
	anywhere = anywhere || len(r.packagesIn(r.sentence)) > 0 || u.Program == "yarn" && strings.Contains(name, ":")
	files := r.manifests(u, anywhere, "package.json")
	if !u.exact && slices.ContainsFunc(r.subjects(), func(file string) bool { return r.tree.Package(file).Script(name) != "" }) {
		return
	}
	if chosen := r.filtered(u, name); chosen != nil {
		files = chosen
	}
	isProgram := func() bool { return (!explicit || u.Program == "yarn" || u.Program == "bun") && r.provided(name) }
	var known []string
	for _, file := range files {
		p := r.tree.Package(file)
		if p.Script(name) != "" && !anywhere && !isProgram() {
			r.namesakeScript(u, name, file)
		}
		if p == nil || p.Scripts[name] != nil || name == "start" && r.tree.Exists(path.Join(path.Dir(file), "server.js")) {
			return
		}
		known = append(known, slices.Sorted(maps.Keys(p.Scripts))...)
	}
	if isProgram() || r.forUsers(u, name) {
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

// packagesIn returns the manifests of the packages whose folders, or paths in
// them, a sentence or its comment names. That may be where commands run.
func (r *reader) packagesIn(s *prose.Sentence) []string {
	names := prose.Pattern(`\w[\w.-]*/[\w./-]*`).Regexp().FindAllString(s.Comment, -1)
	for _, term := range s.Terms {
		names = append(names, strings.TrimLeft(term.Text, "./"))
	}
	var found []string
	for _, name := range names {
		for dir := path.Clean(name); dir != "." && dir != "/"; dir = path.Dir(dir) {
			found = append(found, r.tree.Ending(dir+"/package.json")...)
		}
	}
	return found
}

// subjects returns the manifests of the packages that the section's heading or
// first sentence is about.
func (r *reader) subjects() []string {
	section := r.sentence.Section
	first := slices.IndexFunc(r.file.Sentences, func(s *prose.Sentence) bool { return s.Section == section })
	if section == nil || first < 0 {
		return nil
	}
	return append(r.packagesIn(section), r.packagesIn(r.file.Sentences[first])...)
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
	// Such a tool may be one that a package is about to get.
	const wellKnown prose.Words = "prisma|playwright|drizzle-kit|vitest|jest|eslint|prettier|biome|turbo|nx|tsx|vite|next|expo|wrangler|supabase|shadcn"
	const scriptLike prose.Words = "test|lint|build|dev|check|format|start|generate|typecheck|deploy|release|clean|watch|types|docs|preview"
	if unlikePackage.Has(name) || wellKnown.Has(name) || r.tree.Exists("node_modules/.bin/"+name) {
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
