package lint

import (
	"fmt"
	"slices"
	"strings"

	"guard/proxy/briefing/internal/prose"
	"guard/proxy/briefing/internal/tree"
)

// wrongManager reports a command that would install or run with another package
// manager than the project's.
func (r *reader) wrongManager(u use) bool {
	sub := u.Subcommand()
	_, global := u.Flag("--global")
	installs := prose.Words("|install|ci|add|remove|uninstall|update").Has(sub)
	script, _ := scriptName(u)
	// Bun also serves as a mere runtime, and a package's users install it as they please.
	if global || !installs && (script == "" || u.Program == "bun") || sub == "" && u.Program != "yarn" || r.installsOwn(u) {
		return false
	}
	dir := u.dir
	if r.file.Base == tree.Skill {
		dir = "."
	}
	return r.mismatch(u.Program, dir, u.line)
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
	if manager := r.sentence.Manager(); nodeManagers.Has(manager) && !r.portable {
		r.mismatch(manager, r.file.Dir, r.sentence.Line)
	}
}

func (r *reader) mismatch(manager, dir string, line int) bool {
	locks := slices.DeleteFunc(r.tree.Locks(dir), func(lock tree.Lock) bool { return !nodeManagers.Has(lock.Manager) })
	if len(locks) == 0 || slices.ContainsFunc(locks, func(lock tree.Lock) bool { return lock.Manager == manager }) {
		return false
	}
	right := locks[0]
	if r.offersBoth(right.Manager) || !r.real() || r.elsewhere() || declaresOverride(r.file, r.sentence) {
		return false
	}
	if !r.told[manager] {
		r.add(Error, "stale-command", r.file.Name, line, fmt.Sprintf("this says %s, but %s shows that the project uses %s", manager, right.File, right.Manager),
			"write "+right.Manager+", here and wherever else the file says "+manager)
	}
	r.told[manager] = true
	return true
}

// offersBoth reports whether the text gives the right manager as an alternative.
func (r *reader) offersBoth(right string) bool {
	return slices.ContainsFunc(r.file.Sentences, func(s *prose.Sentence) bool {
		text := strings.ToLower(s.Text)
		return s.Block == r.sentence.Block && prose.Words("or|或|或者").In(text) && (s.Fenced || prose.Words(right).In(text))
	})
}
