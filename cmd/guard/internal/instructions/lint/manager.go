package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

// wrongManager reports a command that would install or run with another package
// manager than the project's.
func (r *fileScan) wrongManager(u invocation) bool {
	sub := u.Subcommand()
	_, global := u.Flag("--global")
	installs := prose.Words("|install|ci|add|remove|uninstall|update").Has(sub)
	script, _ := scriptName(u)
	// Bun runs any project's scripts, and a package's users install it as they please.
	harmless := global || !installs && (script == "" || u.Program == "bun") || sub == "" && u.Program != "yarn"
	if harmless || r.installsOwn(u) {
		return false
	}
	dir := u.dir
	if !u.exact {
		dir = r.file.Dir
	}
	if u.Program == "npm" && !installs {
		// This works, but teaches an agent the wrong manager, unless the file names
		// the right one too. The script may be stale besides.
		r.mismatch(Warning, u.Program, dir, u.line)
		return false
	}
	return r.mismatch(Error, u.Program, dir, u.line)
}

// wrongPythonManager reports Poetry or Pipenv in a project that has left them.
// uv and pip work in any project.
func (r *fileScan) wrongPythonManager(u invocation) {
	configured := slices.ContainsFunc(r.tree.Near(u.dir, "pyproject.toml", "Pipfile"), func(file string) bool {
		return path.Base(file) == "Pipfile" || strings.Contains(r.tree.Text(file), u.Program)
	})
	if prose.Words("install|run|add|shell|sync|lock").Has(u.Subcommand()) && !configured {
		r.mismatch(Error, u.Program, u.dir, u.line)
	}
}

func (r *fileScan) installsOwn(u invocation) bool {
	for _, word := range u.Operands() {
		for _, file := range r.tree.Named("package.json") {
			if p := r.tree.Package(file); u.Subcommand() != "run" && p != nil && p.Name != "" && strings.HasPrefix(word.Text, p.Name) {
				return true
			}
		}
	}
	return false
}

// mismatch claims a manager that the lock files speak against, and reports whether they do.
func (r *fileScan) mismatch(severity Severity, manager, dir string, line int) bool {
	locks := slices.DeleteFunc(r.tree.Locks(dir), func(lock tree.Lock) bool {
		return prose.NodeManagers.Has(lock.Manager) != prose.NodeManagers.Has(manager)
	})
	if len(locks) == 0 || slices.ContainsFunc(locks, func(lock tree.Lock) bool { return lock.Manager == manager }) {
		return false
	}
	right, known := r.governing(locks, dir)
	undecided := path.Base(right.File) != "package.json" && right.Disputed(locks)
	// A sentence that names both sets them side by side, in whatever language.
	passage := r.sentence.Text
	if severity == Warning {
		passage = r.file.Text
	}
	mixed := prose.Words(right.Manager).In(strings.ToLower(passage))
	if !known || undecided || mixed || r.tree.Standalone(dir, right) || r.declaresOverride(r.file) {
		return false
	}
	message := fmt.Sprintf("this says %s, but %s shows that the project uses %s", manager, right.File, right.Manager)
	c := r.staleCommand(manager, line, always, message, "write "+right.Manager+", here and wherever else the file says "+manager)
	c.Severity, c.scope = severity, right.File+" "+string(severity)
	r.claims = append(r.claims, c)
	return true
}

// governing returns the lock that decides for dir: the nearest in or above it,
// else one close below, provided that no package there goes without.
func (r *fileScan) governing(locks []tree.Lock, dir string) (lock tree.Lock, known bool) {
	above := func(dir string) []tree.Lock {
		return slices.DeleteFunc(slices.Clone(locks), func(lock tree.Lock) bool { return !tree.Within(path.Dir(lock.File), dir) })
	}
	if own := above(dir); len(own) > 0 {
		return slices.MaxFunc(own, func(a, b tree.Lock) int { return strings.Count(a.File, "/") - strings.Count(b.File, "/") }), true
	}
	const deepest = 2
	unlocked := slices.ContainsFunc(r.tree.Near(dir, "package.json"), func(file string) bool { return len(above(path.Dir(file))) == 0 })
	return locks[0], strings.Count(strings.TrimPrefix(locks[0].File, dir+"/"), "/") <= deepest && !unlocked
}
