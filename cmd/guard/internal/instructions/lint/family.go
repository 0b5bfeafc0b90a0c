package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/proxy/briefing/chain"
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
	rulesOf := func(file *tree.Instructions) []rule {
		if _, known := rules[file]; !known {
			rules[file] = readRules(file)
		}
		return rules[file]
	}
	// Many rules may be pasted into one file, or one rule into many files.
	copies := map[*prose.Sentence][]Finding{}
	for _, child := range l.files {
		reported := map[*prose.Sentence]bool{}
		for _, parent := range slices.Backward(l.files) {
			if !l.inherits(child, parent) {
				continue
			}
			repeats, originals := l.compare(child, parent, rulesOf(child), rulesOf(parent), reported)
			for _, f := range l.gathered(repeats, "rules of that file are also repeated at") {
				copies[originals[f.Line]] = append(copies[originals[f.Line]], f)
			}
		}
	}
	for _, found := range copies {
		l.findings = append(l.findings, l.gathered(found, "so do")...)
	}
}

// compare reports a child's contradictions of one parent. It returns its repeats and, by their lines, what they repeat.
func (l *linter) compare(child, parent *tree.Instructions, rules, inherited []rule, reported map[*prose.Sentence]bool) (
	repeats []Finding, originals map[int]*prose.Sentence,
) {
	originals = map[int]*prose.Sentence{}
	for _, own := range rules {
		if reported[own.Sentence] {
			continue
		}
		at := slices.IndexFunc(inherited, func(other rule) bool { return own.gist != "" && own.gist == other.gist })
		if at >= 0 && dispensable(child, own.Sentence, parent) {
			message := fmt.Sprintf("this repeats %s:%d, which an agent here has read", parent.Name, inherited[at].Line)
			repeats = append(repeats, Finding{child.Name, own.Line, "repeated", Warning, message, "delete one of the two"})
			originals[own.Line] = inherited[at].Sentence
		}
		reported[own.Sentence] = at >= 0 || l.contradicts(child, own, parent, inherited)
	}
	return repeats, originals
}

// dispensable reports whether a repeated sentence could go with nothing lost. A step belongs
// to its list. A bold rule is repeated on purpose, and so is one whose item has more to say.
func dispensable(child *tree.Instructions, s *prose.Sentence, parent *tree.Instructions) bool {
	if s.InStep && !s.Clauses()[0].Negative || strings.HasPrefix(s.Text, "**") {
		return false
	}
	return !s.InItem || !slices.ContainsFunc(child.Sentences, func(mine *prose.Sentence) bool {
		same := func(other *prose.Sentence) bool { return other.Shape == mine.Shape }
		return mine != s && mine.Block == s.Block && !slices.ContainsFunc(parent.Sentences, same)
	})
}

func (l *linter) inherits(child, parent *tree.Instructions) bool {
	skill := child.Base == tree.Skill || parent.Base == tree.Skill
	if child.Dir == parent.Dir || !tree.Within(parent.Dir, child.Dir) || skill || child.InToolFolder() {
		return false
	}
	// A plugin is installed without its parent folders.
	if l.tree.IsDir(path.Join(child.Dir, ".claude-plugin")) || l.tree.IsDir(path.Join(child.Dir, ".codex-plugin")) {
		return false
	}
	// Where a folder has a file for each agent, no agent reads the other's.
	foreign := (child.Base == tree.Claude) != (parent.Base == tree.Claude) && slices.ContainsFunc(l.files, func(f *tree.Instructions) bool {
		return f != parent && f.Dir == parent.Dir && f.Base == child.Base && !f.Copy && len(f.Sentences) > 1
	})
	return !foreign && !l.tree.Hidden(parent)
}

func (l *linter) contradicts(child *tree.Instructions, own rule, parent *tree.Instructions, inherited []rule) bool {
	for _, mine := range own.stances {
		// A parent that gives both answers, for different cases, allows either.
		agrees := slices.ContainsFunc(inherited, func(other rule) bool { return slices.Contains(other.stances, mine) })
		at := slices.IndexFunc(inherited, func(other rule) bool { return slices.ContainsFunc(other.stances, mine.opposes) })
		if agrees || at < 0 || declaresOverride(child, own.Sentence) || prose.Managers.Has(mine.answer) && l.tree.Locked(child.Dir, mine.answer) {
			continue
		}
		l.add(Warning, "contradiction", child.Name, own.Line,
			fmt.Sprintf("this contradicts %s:%d: %q", parent.Name, inherited[at].Line, strings.TrimRight(prose.Fold(inherited[at].Text), ". ")),
			"make the two agree, or say here that this overrides the parent's rule")
		return true
	}
	return false
}

// declaresOverride reports whether a file, or the passage around a sentence,
// says that it departs from its parent.
func declaresOverride(file *tree.Instructions, at *prose.Sentence) bool {
	const overrides prose.Words = "overrid*|overrul*|supersed*|precedence|unlike|exception|contrary to|differs from|" +
		"覆盖|优先于|例外|不同于|为准"
	const parents prose.Words = "root|parent|top-level|repo-wide|global|agents.md|claude.md|this file|these rules|" +
		"根|上级|上层|父|全局|本文件"
	// Test coverage, a denial, and a parent that has the last word.
	const otherwise prose.Pattern = `覆盖率|(?:测试|用例)[^,;]{0,8}覆盖|` +
		`(?:\bnot|n't|\bnever|\bno|\bnothing(?: here| in this file)?) (?:an? |take )?(?:overrid|overrul|supersed|exception|preced)|` +
		`[不未没][会能得可有]?(?:覆盖|优先于|例外)|` +
		`\b(?:root|parent|top-level)(?:'s)?(?: agents.md| claude.md| §| file| rules?)* (?:always )?` +
		`(?:overrid(?:es|e)\b|overrules?\b|supersedes?\b|(?:takes?|has|have) precedence)|` +
		`(?:根|上级|父级)[^,;本被]{0,16}(?:覆盖|优先于|为准)`
	says := func(text string) bool {
		return overrides.In(text) && overrides.In(otherwise.Regexp().ReplaceAllString(text, ""))
	}
	if file.Dir == "." {
		return false
	}
	return file.Base == chain.Override || says(at.Context()+at.Headings()) ||
		slices.ContainsFunc(file.Sentences, func(s *prose.Sentence) bool {
			// A sentence that names no rule of its own speaks for the whole file.
			return says(s.Shape) && (s.Block == at.Block || parents.In(strings.ToLower(s.Text)) && len(stances(file, s)) == 0)
		})
}

func readRules(file *tree.Instructions) []rule {
	var rules []rule
	for _, s := range file.Sentences {
		if s.Fenced {
			continue
		}
		r := rule{Sentence: s, stances: stances(file, s)}
		// A list's item that is a whole sentence is a rule, whatever its verb.
		const sentence prose.Pattern = `^[^:(|-]*(?:(?:\w+ ){4}\w|\p{Han}{8})[^:(|]*$`
		if len(r.stances) > 0 || s.Directive() || s.InItem && !s.InStep && sentence.In(s.Shape) {
			r.gist = gist(s)
			rules = append(rules, r)
		}
	}
	return rules
}

// gist is "" for a sentence that means something else in another folder.
func gist(s *prose.Sentence) string {
	const shortest = 8
	words := strings.ReplaceAll(prose.Words("please").Strip(s.Shape), " ", "")
	if s.Leads || strings.HasPrefix(s.Text, "|") || strings.HasSuffix(s.Shape, ":") || words == "run"+prose.Mark ||
		prose.Words("needed|this|here|inherited|additional|本文件|本目录|本文档").In(s.Shape) {
		return ""
	}
	for _, term := range s.Terms {
		if strings.HasPrefix(term.Text, "../") {
			return ""
		}
		words += " " + term.Text
	}
	if len(words) < shortest {
		return ""
	}
	return fmt.Sprint(s.Clauses()[0].Negative, words)
}
