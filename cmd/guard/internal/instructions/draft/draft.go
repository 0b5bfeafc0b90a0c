// Package draft writes a project's first AGENTS.md and policy, from what its
// manifests, lock files and CI show. It states nothing that it has not seen.
package draft

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/cmd/guard/internal/instructions/suggest"
	"guard/cmd/guard/internal/instructions/tree"
	"guard/interceptors/files/glob"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// File is one drafted file.
type File struct {
	// Name is from the project's root.
	Name, Text string
	// Exists is set where the project has such a file, which Create leaves alone.
	Exists bool
}

type drafter struct {
	tree *tree.Tree
	// dirs holds the projects, and tasks those of them all.
	dirs  []string
	tasks []task
	// lines is AGENTS.md, and tables the policy.
	lines, tables []string
	// cites is set where the drafted AGENTS.md will be the project's.
	cites bool
}

// Files drafts AGENTS.md and the policy, and writes nothing.
func Files(ctx context.Context, project git.Project) ([]File, error) {
	t, err := tree.Load(ctx, project)
	if err != nil {
		return nil, err
	}
	name := instructionsName(t)
	d := drafter{tree: t, dirs: projects(t), cites: !t.Exists(name), lines: []string{"# Instructions for agents"}}
	for _, dir := range d.dirs {
		d.tasks = append(d.tasks, folder{t, dir}.tasks()...)
	}
	d.section("Commands", d.commands)
	d.section("Rules", d.managers, d.migrations, d.generated, d.gates)
	if !d.cites && !t.Exists(policy.ProjectFile) {
		asked, err := suggest.DoneGate(ctx, project)
		if err != nil {
			return nil, err
		}
		d.tables = append(d.tables, asked...)
	}
	// Some agents read this file only until there is an AGENTS.md.
	older := t.Conventions.AgentFile.Name
	if own := document.Clean(t.Text(older)); own != "" && own != "@"+chain.Standard {
		d.lines = append(d.lines, "", "Read "+code(older)+" too: it has more of this project's instructions.")
	}
	if len(d.lines) == 1 {
		const invitation = "<!-- List the commands that build and test this project, and the rules that an agent could not guess. -->"
		d.lines = append(d.lines, "", invitation)
	}
	return []File{
		{name, strings.Join(d.lines, "\n") + "\n", !d.cites},
		{policy.ProjectFile, strings.Join(append([]string{rulefile.Header}, d.tables...), "\n"), t.Exists(policy.ProjectFile)},
	}, nil
}

// instructionsName returns AGENTS.md, or the file that holds its place: one that
// would hide a draft, or that is the same file where letter case does not count.
func instructionsName(t *tree.Tree) string {
	entries, _ := os.ReadDir(t.Project.Root)
	for _, want := range []string{chain.Standard, chain.Override} {
		if at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), want) }); at >= 0 {
			return entries[at].Name()
		}
	}
	return chain.Standard
}

// Create writes a file, unless something has that name by now.
func Create(project git.Project, file File) (created bool, err error) {
	if file.Exists {
		return false, nil
	}
	target, err := document.Reader{Project: project}.Place(path.Join(project.Root, file.Name))
	if err != nil {
		return false, err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = out.WriteString(file.Text)
	if err = errors.Join(err, out.Close()); err != nil {
		// Half a file would be kept by the next run.
		_ = os.Remove(target)
	}
	return err == nil, err
}

// section leaves the heading out where nothing comes under it.
func (d *drafter) section(title string, parts ...func()) {
	before := len(d.lines)
	d.lines = append(d.lines, "", "## "+title, "")
	for _, add := range parts {
		add()
	}
	if len(d.lines) == before+3 {
		d.lines = d.lines[:before]
	}
}

// say adds an instruction, and returns the source for a rule that enforces it.
func (d *drafter) say(format string, args ...any) string {
	if d.lines = append(d.lines, "- "+fmt.Sprintf(format, args...)); !d.cites {
		return ""
	}
	return fmt.Sprintf("%s:%d", chain.Standard, len(d.lines))
}

func code(items ...string) string { return "`" + strings.Join(items, "`, `") + "`" }

func (d *drafter) commands() {
	for _, purpose := range purposes() {
		var lines []string
		for _, t := range d.tasks {
			if t.purpose == purpose {
				lines = append(lines, t.line())
			}
		}
		if lines != nil {
			d.say("%s: %s", purpose, code(lines...))
		}
	}
	if ci := ciFiles(d.tree); len(ci) > 0 {
		if path.Dir(ci[0]) == workflows {
			ci[0] = workflows + "/"
		}
		d.say("CI is defined in %s.", code(ci[0]))
	}
}

func (d *drafter) managers() {
	var everywhere []string
	for _, dir := range d.dirs {
		seen := slices.Clone(everywhere)
		locks := d.tree.Locks(dir)
		for _, lock := range locks {
			if path.Dir(lock.File) == dir && !lock.Disputed(locks) && prose.Managers.Has(lock.Manager) && !slices.Contains(seen, lock.Manager) {
				seen = append(seen, lock.Manager)
				d.manager(dir, lock)
			}
		}
		if dir == "." {
			everywhere = seen
		}
	}
}

func (d *drafter) manager(dir string, lock tree.Lock) {
	rule := rulefile.OnlyManager(d.tree, dir, lock.Manager)
	if rule.Command == nil {
		return
	}
	rule.Why = "dependencies are managed with " + lock.Manager + ", as " + lock.File + " shows"
	if dir == "." {
		rule.Source = d.say("Use %s to manage dependencies.", lock.Manager)
	} else {
		rule.ID = rulefile.Slug(dir, rule.ID)
		rule.Source = d.say("Dependencies in %s are managed with %s.", code(dir+"/"), lock.Manager)
	}
	rule.Confine(dir)
	d.tables = append(d.tables, rule.String())
}

func (d *drafter) migrations() {
	folders := d.tree.Migrations(".")
	if len(folders) == 0 {
		return
	}
	rule := rulefile.AddOnly(d.tree, folders...)
	rule.ID, rule.Why = "migrations-add-only", "an existing migration may have been applied already"
	where := ""
	if len(folders) <= mostProjects {
		where = " in `" + strings.Join(folders, "/`, `") + "/`"
	}
	rule.Source = d.say("Never edit or delete an existing migration%s: add a new one.", where)
	d.tables = append(d.tables, rule.String())
}

func (d *drafter) generated() {
	for i, folder := range generatedFolders(d.tree) {
		rule := rulefile.Rule{
			ID: "generated", Path: []string{glob.Escape(folder) + "/**"}, UnlessUnder: rulefile.Generators(d.tree, folder),
			Why: "the files in " + folder + "/ are generated", Instead: "change their source, and generate them again",
			Stops: []string{"modify " + rulefile.Sample(d.tree, folder, nil)},
		}
		if i > 0 {
			rule.ID += fmt.Sprint("-", i+1)
		}
		if rule.UnlessUnder == nil {
			// A refusal would stop the unknown generator too.
			rule.Action = policy.Ask
		}
		// A name such as db:generate may stand for other files, and a subproject's task does not run from the root.
		if len(rule.UnlessUnder) == 1 && prose.Pattern(` \w+$`).In(rule.UnlessUnder[0]) && rulefile.Generators(d.tree, ".") != nil {
			rule.Source = d.say("Never edit the generated files in %s by hand: run %s.", code(folder+"/"), code(rule.UnlessUnder...))
		} else {
			rule.Source = d.say("Never edit the generated files in %s by hand.", code(folder+"/"))
		}
		d.tables = append(d.tables, rule.String())
	}
}

// gates makes commit checks of the quick tasks, and the done gate of the tests.
func (d *drafter) gates() {
	ownLayout := laysOutTOML(d.tree)
	d.gate(rulefile.Gate{}, "Run %s before you commit.", "When you change %s, run %s before you commit.", func(t task) bool {
		return !t.rewrites() && (t.purpose == types || t.purpose == lint && (t.dir != "." || !ownLayout))
	})
	// Where the project has instructions of its own, those say what the done gate is.
	d.gate(rulefile.Gate{Done: true}, "Run %s before you finish.", "After changing %s, run %s.", func(t task) bool {
		return d.cites && t.purpose == test && t.ends()
	})
}

// gate drafts one for each project. With CI, it takes only the tasks that CI runs, since the others may not pass.
func (d *drafter) gate(empty rulefile.Gate, atRoot, inFolder string, suits func(task) bool) {
	ci := ciText(d.tree)
	for _, dir := range d.dirs {
		gate := empty
		for _, t := range d.tasks {
			if t.dir == dir && suits(t) && (ci == "" || t.ranBy(ci)) {
				gate.Checks = append(gate.Checks, t.line())
			}
		}
		switch {
		case gate.Checks == nil:
			continue
		case dir == ".":
			gate.Source = d.say(atRoot, code(gate.Checks...))
		default:
			gate.Confine(dir)
			gate.Source = d.say(inFolder, code(dir+"/"), code(gate.Checks...))
		}
		d.tables = append(d.tables, gate.String())
	}
}

// laysOutTOML reports whether the project has a formatter of TOML with a layout of its own. The
// drafted policy has the default one, so the project's lint could fail the very commit that adds it.
func laysOutTOML(t *tree.Tree) bool {
	const layout prose.Pattern = `(?m)^\s*(?:align_\w+|reorder_\w+|indent_\w+|column_width|compact_\w+|array_\w+)\s*=|\[format\.rules`
	for _, name := range []string{"taplo.toml", ".taplo.toml", "tombi.toml"} {
		if layout.In(t.Text(name)) {
			return true
		}
	}
	// These two wrap lists otherwise.
	return strings.Contains(t.Text("dprint.json")+t.Text(".dprint.json")+t.Text("dprint.jsonc"), "toml") ||
		strings.Contains(t.Text("package.json"), "prettier-plugin-toml")
}
