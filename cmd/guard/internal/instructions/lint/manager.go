package lint

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

const wrongManagerPrefix = "this says "

// wrongManager reports a command that would install or run with another package
// manager than the project's.
func (r *reader) wrongManager(u use) bool {
	sub := u.Subcommand()
	_, global := u.Flag("--global")
	installs := prose.Words("|install|ci|add|remove|uninstall|update").Has(sub)
	script, _ := scriptName(u)
	// Bun runs any project's scripts, and a package's users install it as they please.
	if global || !installs && (script == "" || u.Program == "bun") || sub == "" && u.Program != "yarn" || r.installsOwn(u) || r.inCI(u.Program+" "+sub) {
		return false
	}
	dir := u.dir
	if !u.exact {
		dir = r.file.Dir
	}
	if r.file.Base == tree.Skill {
		dir = "."
	}
	if u.Program == "npm" && !installs {
		// This works, but teaches an agent the wrong manager, unless the file names
		// the right one too. The script may be stale besides.
		r.mismatch(Warning, u.Program, dir, u.line)
		return false
	}
	return r.mismatch(Error, u.Program, dir, u.line)
}

// misuse is a finding about a wrong package manager.
type misuse struct {
	Finding
	manager string
	// harmless is set on `npm run`, which works under any manager, and in a folder
	// with no code to run. Once such a line has long stood, it is taken to be meant.
	harmless bool
}

// confirmMisuses reports each wrong manager once in a file, and again if a later use is worse.
func (l *linter) confirmMisuses(ctx context.Context) {
	type mention struct{ file, manager string }
	told := map[mention]Severity{}
	for _, m := range l.misuses {
		here := mention{m.File, m.manager}
		if told[here] == Error || told[here] == m.Severity || l.silenced(m.Finding) || m.harmless && l.longStood(ctx, m.File, m.Line) {
			continue
		}
		told[here], l.findings = m.Severity, append(l.findings, m.Finding)
	}
}

// wrongPythonManager reports Poetry or Pipenv in a project that has left them.
// uv and pip work in any project.
func (r *reader) wrongPythonManager(u use) {
	configured := slices.ContainsFunc(r.tree.Near(u.dir, "pyproject.toml", "Pipfile"), func(file string) bool {
		return path.Base(file) == "Pipfile" || strings.Contains(r.tree.Text(file), u.Program)
	})
	if prose.Words("poetry|pipenv").Has(u.Program) && prose.Words("install|run|add|shell|sync|lock").Has(u.Subcommand()) && !configured {
		r.mismatch(Error, u.Program, u.dir, u.line)
	}
}

// inCI reports whether a workflow's step starts with a command, which shows that
// the project mixes its managers on purpose. Installing a named tool does not.
func (r *reader) inCI(command string) bool {
	step := `(?m)^\s*(?:- )?(?:run: )?` + regexp.QuoteMeta(strings.TrimSpace(command))
	if strings.HasSuffix(command, " run") {
		step += " "
	} else {
		step += `(?: --[\w-]{7,})*$`
	}
	return slices.ContainsFunc(r.tree.Under(".github/workflows"), func(file string) bool { return prose.Pattern(step).In(r.tree.Text(file)) })
}

func (r *reader) installsOwn(u use) bool {
	for _, word := range u.Operands() {
		for _, file := range r.tree.Named("package.json") {
			if p := r.tree.Package(file); u.Subcommand() != "run" && p != nil && p.Name != "" && strings.HasPrefix(word.Text, p.Name) {
				return true
			}
		}
	}
	return false
}

// chosenManager checks a sentence such as "Use yarn".
func (r *reader) chosenManager() {
	// In "uses Bun in `wrapper/`", the choice is that folder's.
	if manager := r.sentence.Manager(); nodeManagers.Has(manager) && !r.portable && !r.quoted(prose.Term{Text: manager}) && !prose.Pattern(`§ (?:in|for) §`).In(r.sentence.Shape) {
		r.mismatch(Error, manager, r.file.Dir, r.sentence.Line)
	}
}

func (r *reader) mismatch(severity Severity, manager, dir string, line int) bool {
	locks := slices.DeleteFunc(r.tree.Locks(dir), func(lock tree.Lock) bool { return nodeManagers.Has(lock.Manager) != nodeManagers.Has(manager) })
	if len(locks) == 0 || slices.ContainsFunc(locks, func(lock tree.Lock) bool { return lock.Manager == manager }) {
		return false
	}
	if slices.ContainsFunc(r.subjects(), func(file string) bool { return r.tree.Locked(path.Dir(file), manager) }) {
		return false
	}
	right, known := r.governing(locks, dir)
	// With two managers' lock files side by side, the project has not chosen.
	known = known && (path.Base(right.File) == "package.json" || !slices.ContainsFunc(locks, func(lock tree.Lock) bool {
		return lock.Manager != right.Manager && path.Dir(lock.File) == path.Dir(right.File)
	}))
	if !known || r.tree.Standalone(dir, right) || r.tree.Standalone(r.file.Dir, right) || r.onlyMentions(manager) || r.offersBoth(right.Manager) ||
		r.sanctioned(manager, right) || r.managed(line) || r.inCI(manager+" install") || r.inCI(manager+" ci") ||
		!r.real() || r.elsewhere() || declaresOverride(r.file, r.sentence) || severity == Warning && prose.Words(right.Manager).In(strings.ToLower(r.file.Text)) {
		return false
	}
	r.misuses = append(r.misuses, misuse{Finding{r.file.Name, line, "stale-command", severity,
		wrongManagerPrefix + fmt.Sprintf("%s, but %s shows that the project uses %s", manager, right.File, right.Manager),
		"write " + right.Manager + ", here and wherever else the file says " + manager}, manager, severity == Warning || r.awaitsCode(r.file)})
	return true
}

// sanctioned reports whether the README beside a lock file has its readers use
// another manager alone, so that the lock file may be what is wrong.
func (r *reader) sanctioned(manager string, lock tree.Lock) bool {
	readme := r.tree.Text(path.Join(path.Dir(lock.File), "README.md"))
	// npm is in many a README by default, and is then as stale as the instructions.
	return lock.Manager == "npm" && prose.Words(manager).In(readme) && !prose.Words("npm install|npm ci|npm run").In(readme)
}

// onlyMentions reports whether the sentence names a manager without telling its
// reader to use it here.
func (r *reader) onlyMentions(manager string) bool {
	const warns prose.Words = "not supported|unsupported|break|breaks|corrupt*|will fail|does not work|doesn't work|won't work|" +
		"replace*|switched from|migrated from|away from|替换|改为|破坏|不支持|弃用"
	const others prose.Words = "users|consumers|customers|downstream|用户|使用者"
	s := r.sentence
	// In another language, a sentence that names a manager may well forbid it.
	if !s.Fenced && r.unread[s.Block] && !r.isEntry() {
		return true
	}
	// Bun can run the code of a project whose packages another tool installs.
	if manager == "bun" && prose.Words("runtime|node|node.js|运行时").In(strings.ToLower(s.Text)) && !prose.Words("install|npm|pnpm|yarn").In(s.Text) {
		return true
	}
	// "npm install / pip install" stands for whatever a project uses.
	if prose.Pattern(` / (?:pip|go|cargo|bundle|npm|pnpm|yarn|bun) `).In(s.Text) {
		return true
	}
	// In "it fails when npm install hits the registry", nobody is told to run it.
	if prose.Pattern(`\b(?:when|if|because|since|fails? on|(?:jobs|workflows|images|templates|scaffolds) run)$|\bfails? \($`).In(r.opening) {
		return true
	}
	// "It copies yarn.lock and runs yarn install" is about someone else's project.
	return prose.Words("runs|calls|invokes|spawns|executes|shells out").In(s.Shape) && !s.Directive() || warns.In(s.Shape) || others.In(r.before) ||
		slices.ContainsFunc(s.Terms, func(term prose.Term) bool { return tree.Writer(term.Text) == manager }) || strings.Contains(s.Comment, "npm script")
}

// governing returns the lock that decides for dir: the nearest in or above it,
// else one close below, provided that no package there goes without.
func (r *reader) governing(locks []tree.Lock, dir string) (lock tree.Lock, known bool) {
	above := func(dir string) []tree.Lock {
		return slices.DeleteFunc(slices.Clone(locks), func(lock tree.Lock) bool { return !tree.Within(path.Dir(lock.File), dir) })
	}
	if own := above(dir); len(own) > 0 {
		return slices.MaxFunc(own, func(a, b tree.Lock) int { return strings.Count(a.File, "/") - strings.Count(b.File, "/") }), true
	}
	const deepest = 2
	return locks[0], strings.Count(strings.TrimPrefix(locks[0].File, dir+"/"), "/") <= deepest && !slices.ContainsFunc(r.tree.Near(dir, "package.json"), func(file string) bool { return len(above(path.Dir(file))) == 0 })
}

// offersBoth reports whether the text gives the right manager as an alternative,
// or sets the two side by side, in a table or with an arrow.
func (r *reader) offersBoth(right string) bool {
	if prose.Pattern(`^\||→|[-=]>`).In(r.sentence.Text) && prose.Words(right).In(r.sentence.Text) {
		return true
	}
	return slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool {
		text := strings.ToLower(s.Text)
		return s.Block == r.sentence.Block && prose.Words("or|或|或者").In(text) && (s.Fenced || prose.Words(right).In(text))
	})
}
