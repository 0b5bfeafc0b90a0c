package lint

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/policy"
	"guard/recorder/notes/prose"
)

const (
	// builtIn are the subcommands of pnpm, Yarn and Bun, which take any other word for a script.
	builtIn prose.Words = "install|add|remove|update|link|unlink|list|patch|patch-commit|env|set|publish|exec|init|create|audit|outdated|" +
		"why|info|view|store|prune|rebuild|dedupe|import|fetch|pack|config|setup|licenses|root|bin|deploy|doctor|approve-builds|" +
		"self-update|version|login|logout|whoami|workspace|workspaces|cache|global|node|npm|plugin|constraints|explain|" +
		"upgrade-interactive|pm|repl|help|recursive|ci|catalog"
	taskName prose.Pattern = `^[a-zA-Z][\w:.-]*\w$`
)

// undefined claims a script or target that none of the manifests defines. Their names are among bases.
func (r *fileScan) undefined(u invocation, manifests, bases []string, kind, name string, known []string) claim {
	message := fmt.Sprintf("none of the %d %s files that apply has a %s %q", len(manifests), bases[0], kind, name)
	fix := policy.Suggest(name, known, "name a "+kind+" that exists, or remove the command")
	c := r.staleCommand(kind+" "+name, u.line, always, message, fix)
	switch len(manifests) {
	case 1:
		c.Message = fmt.Sprintf("%s has no %s %q", manifests[0], kind, name)
	case 0:
		c.Message = fmt.Sprintf("there is no %s to define the %s %q", bases[0], kind, name)
		for _, base := range bases {
			c.places = append(c.places, r.places(base)...)
		}
		// A folder that builds nothing may wait for its code, and "just" and "task" are also plain words.
		isPackage := slices.ContainsFunc(r.tree.Manifests(), func(file string) bool { return path.Dir(file) == u.dir })
		if !isPackage || u.Program == "just" || u.Program == "task" {
			c.strength = onceTracked
		}
	}
	return c
}

// manifests returns the files that could define what a command names.
func (r *fileScan) manifests(u invocation, anywhere bool, bases ...string) []string {
	borrowed := func(file string) bool { return tree.Borrowed(file) && !tree.Within(path.Dir(file), u.dir) }
	near := slices.DeleteFunc(r.tree.Near(u.dir, bases...), borrowed)
	own := slices.DeleteFunc(slices.Clone(near), func(file string) bool { return path.Dir(file) != u.dir })
	switch {
	case u.exact && (u.Program == "make" || len(own) > 0 && !anywhere):
		return own
	case anywhere || len(own) == 0:
		// A folder with no manifest, such as docs/, may speak of any package.
		return slices.DeleteFunc(r.tree.Named(bases...), borrowed)
	}
	return near
}

func (r *fileScan) script(u invocation) {
	name, explicit := scriptName(u)
	if !taskName.In(name) || placeholder.In(name) || strings.Contains(u.Text, "--if-present") {
		return
	}
	anywhere := prose.Pattern(` -[Frw]\b| --(?:filter|workspace|recursive)`).In(u.Text) || u.Program == "yarn" && strings.Contains(name, ":")
	manifests := r.manifests(u, anywhere, "package.json")
	if chosen := r.filtered(u, name); chosen != nil {
		manifests, u.exact = chosen, true
	}
	defines := func(file string) bool {
		p := r.tree.Package(file)
		return p == nil || p.Scripts[name] != nil || name == "start" && r.tree.Exists(path.Join(path.Dir(file), "server.js"))
	}
	if (!explicit || u.Program == "yarn" || u.Program == "bun") && r.provided(name) {
		return
	}
	own, known := path.Join(u.dir, "package.json"), []string{}
	hidden := slices.ContainsFunc(manifests, defines)
	if hidden {
		// That a package below has the script too does not excuse its loss from this one.
		if anywhere || !r.tree.Exists(own) || slices.ContainsFunc(tree.Places(u.dir, "package.json"), func(file string) bool {
			return r.tree.Exists(file) && defines(file)
		}) {
			return
		}
		manifests = []string{own}
	}
	for _, file := range manifests {
		known = append(known, slices.Sorted(maps.Keys(r.tree.Package(file).Scripts))...)
	}
	c := r.undefined(u, manifests, []string{"package.json"}, "script", name, known)
	others := slices.DeleteFunc(r.tree.Named("package.json"), func(file string) bool { return !defines(file) })
	if hidden || !u.exact && len(others) > 0 {
		// The line may be about that other package, above all if it names its folder.
		named := func(file string) bool { return strings.Contains(r.sentence.Text, path.Dir(file)) }
		if c.strength = whileNew; hidden || slices.ContainsFunc(others, named) {
			c.strength = onceTracked
		}
		c.lastHeld = func(ctx context.Context) string { return r.tree.LastScript(ctx, own, name) }
	}
	r.claims = append(r.claims, c)
}

// filtered returns the manifest of the one package that pnpm is told to run in,
// and claims the package if there is none of that name.
func (r *fileScan) filtered(u invocation, script string) []string {
	filters := u.FlagValues("--filter")
	// What follows a script's name is passed on to the script.
	if u.Program != "pnpm" || len(filters) != 1 || strings.Contains(u.Text[:strings.LastIndex(u.Text, "--filter")+1], " "+script+" ") {
		return nil
	}
	name, known := filters[0].Text, []string{}
	for _, file := range r.tree.Named("package.json") {
		if p := r.tree.Package(file); p != nil && !tree.Borrowed(file) {
			// pnpm lets the scope be left out.
			if p.Name == name || path.Base(p.Name) == name {
				return []string{file}
			}
			known = append(known, p.Name)
		}
	}
	fix := policy.Suggest(name, known, "name a package that exists, or remove the command")
	c := r.staleCommand("package "+name, u.line, onceTracked, fmt.Sprintf("no package is named %q any more", name), fix)
	c.lastHeld = func(ctx context.Context) string {
		return r.tree.LastMatch(ctx, `"name": *"(@[^/]*/)?`+regexp.QuoteMeta(name)+`"`, "package.json", "*/package.json")
	}
	r.claims = append(r.claims, c)
	return nil
}

// scriptName returns the script that a package manager would run, and whether
// the word could be nothing else.
func scriptName(u invocation) (name string, explicit bool) {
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
func (r *fileScan) provided(name string) bool {
	const unlikePackage prose.Words = "tsc|tsserver|svelte-kit|ng|nuxi|cap|cdk|sls|ncu|run-s|run-p|attw|wdio|dotenv|rw|tsgo|vp"
	if unlikePackage.Has(name) || r.tree.Exists("node_modules/.bin/"+name) {
		return true
	}
	// As in prisma, @playwright/test and @biomejs/biome.
	dependency := prose.Pattern(`"(?:@?` + regexp.QuoteMeta(name) + `(?:/[^"]*|-cli)?|@[^"/]*/` + regexp.QuoteMeta(name) + `)": *"[\d^~*>lwc]`)
	return slices.ContainsFunc(r.tree.Named("package.json"), func(file string) bool {
		return r.tree.Package(file).Script(name) == "" && name != "test" && dependency.In(r.tree.Text(file))
	})
}

func (r *fileScan) targets(u invocation) {
	bases := tree.TaskFiles(u.Program)
	manifests := r.manifests(u, false, bases...)
	generators := r.tree.Named("CMakeLists.txt", "configure", "configure.ac", "Makefile.am", "Makefile.PL")
	if _, own := u.Flag("-f"); own || len(manifests) == 0 && len(generators) > 0 {
		return
	}
	var known []string
	for _, file := range manifests {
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
		if taskName.In(name) && !placeholder.In(name) && !tree.HasTarget(known, name) && !r.tree.Exists(path.Join(u.dir, name)) {
			r.claims = append(r.claims, r.undefined(u, manifests, bases, "target", name, known))
			return
		}
	}
}
