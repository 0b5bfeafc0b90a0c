package lint

import (
	"fmt"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/proxy/briefing/chain"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// rule is what one sentence lays down, in a form that can be compared.
type rule struct {
	*prose.Sentence
	// gist is the same for two sentences that say the same.
	gist    string
	stances []stance
}

// families compares each file with those that an agent reads before it.
func (l *linter) families() {
	rules := map[*tree.Instructions][]rule{}
	for _, file := range l.files {
		rules[file] = readRules(file)
	}
	var copies []Finding
	for _, child := range l.files {
		left := slices.Clone(rules[child])
		for _, parent := range slices.Backward(l.files) {
			if !l.inherits(child, parent) {
				continue
			}
			var repeats []Finding
			left = slices.DeleteFunc(left, func(own rule) bool {
				at := slices.IndexFunc(rules[parent], func(other rule) bool { return own.gist != "" && own.gist == other.gist })
				if at >= 0 {
					message := fmt.Sprintf("this repeats %s:%d, which an agent here has read", parent.Name, rules[parent][at].Line)
					repeats = append(repeats, Finding{child.Name, own.Line, "repeated", Warning, message, "delete one of the two"})
				}
				return at >= 0 || l.contradicts(child, own, parent, rules[parent])
			})
			copies = append(copies, l.gathered(repeats, 3, func(f Finding) string { return f.File })...)
		}
	}
	// Many rules may be pasted into one file, or one rule into many files.
	l.findings = append(l.findings, l.gathered(copies, 3, func(f Finding) string { return f.Message })...)
}

func (l *linter) inherits(child, parent *tree.Instructions) bool {
	skill := child.Base == tree.Skill || parent.Base == tree.Skill
	if child.Dir == parent.Dir || !tree.Within(parent.Dir, child.Dir) || skill || child.InToolFolder() {
		return false
	}
	// Where a folder has a file for each agent, no agent reads the other's.
	own := l.tree.Conventions.AgentFile.Name
	foreign := (child.Base == own) != (parent.Base == own) && slices.ContainsFunc(l.files, func(f *tree.Instructions) bool {
		return f != parent && f.Dir == parent.Dir && f.Base == child.Base && !f.Copy && len(f.Sentences) > 1
	})
	return !foreign && !l.tree.Hidden(parent)
}

func (l *linter) contradicts(child *tree.Instructions, own rule, parent *tree.Instructions, inherited []rule) bool {
	for _, mine := range own.stances {
		// A parent that gives both answers, for different cases, allows either.
		agrees := slices.ContainsFunc(inherited, func(other rule) bool { return slices.Contains(other.stances, mine) })
		at := slices.IndexFunc(inherited, func(other rule) bool { return slices.ContainsFunc(other.stances, mine.opposes) })
		if agrees || at < 0 || l.declaresOverride(child) || l.tree.Locked(child.Dir, mine.answer) {
			continue
		}
		l.add(Warning, "contradiction", child.Name, own.Line,
			fmt.Sprintf("this contradicts %s:%d: %q", parent.Name, inherited[at].Line, strings.TrimRight(prose.Fold(inherited[at].Text), ". ")),
			"make the two agree, or say here that this overrides the parent's rule")
		return true
	}
	return false
}

// declaresOverride reports whether a nested file says that it overrides its parent.
func (l *linter) declaresOverride(file *tree.Instructions) bool {
	own := prose.Pattern(strings.ToLower(l.tree.Conventions.AgentFile.Name))
	says := `(?:overrid|overrul|supersed|precedence over).*(?:root|parent|top-level|global|agents.md|` + own + `|§)|` +
		`overridden here|(?:覆盖|优先于).*(?:根|上级|上层|父|全局)|以本文件为准`
	return file.Dir != "." && (file.Base == chain.Override || slices.ContainsFunc(file.Sentences, func(s *prose.Sentence) bool {
		return says.In(s.Shape) && !prose.Pattern(`(?:\bnot|n't|\bnever) (?:overr|supersed|take)|不(?:覆盖|优先于)`).In(s.Shape)
	}))
}

func readRules(file *tree.Instructions) (rules []rule) {
	for _, s := range file.Sentences {
		// A list's item that is a whole sentence is a rule, whatever its verb.
		const sentence prose.Pattern = `^[^:(|-]*(?:(?:\w+ ){4}\w|\p{Han}{8})[^:(|]*$`
		if r := (rule{s, gist(s), stances(s)}); !s.Fenced && (len(r.stances) > 0 || s.Directive() || s.InItem && sentence.In(s.Shape)) {
			rules = append(rules, r)
		}
	}
	return rules
}

// gist is "" for what is no whole rule, or means something else in another folder.
func gist(s *prose.Sentence) string {
	const local prose.Pattern = `^run §$|:$|\b(?:this|here)\b|本文件|本目录`
	if s.Leads || len(s.Clauses()) == 0 || strings.HasPrefix(s.Text, "|") || local.In(s.Shape) {
		return ""
	}
	return fmt.Sprint(s.Clauses()[0].Negative, document.Gist(s.Shape), prose.Texts(s.Terms))
}
