package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"guard/proxy/briefing/internal/chain"
	"guard/proxy/briefing/internal/prose"
	"guard/proxy/briefing/internal/tree"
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
	copies := map[string][]Finding{}
	for _, child := range l.files {
		reported := map[*prose.Sentence]bool{}
		for _, parent := range slices.Backward(l.files) {
			if !l.inherits(child, parent) {
				continue
			}
			var repeats []repeat
			for _, own := range rulesOf(child) {
				if reported[own.Sentence] {
					continue
				}
				at := slices.IndexFunc(rulesOf(parent), func(other rule) bool { return own.gist != "" && own.gist == other.gist })
				if at >= 0 && dispensable(child, own.Sentence, parent) {
					repeats = append(repeats, repeat{Finding{child.Name, own.Line, "repeated", Warning,
						fmt.Sprintf("this repeats %s:%d, which an agent here has read", parent.Name, rulesOf(parent)[at].Line), "delete one of the two"}, own.gist})
				}
				reported[own.Sentence] = at >= 0 || l.contradicts(child, own, parent, rulesOf(parent))
			}
			if trifling(child, len(repeats)) {
				continue
			}
			for _, r := range gathered(slices.DeleteFunc(repeats, func(r repeat) bool { return l.silenced(r.Finding) })) {
				copies[r.gist] = append(copies[r.gist], r.Finding)
			}
		}
	}
	for _, found := range copies {
		l.findings = append(l.findings, stamped(found)...)
	}
}

// repeat is a finding about the rule with this gist.
type repeat struct {
	Finding
	gist string
}

// mostRepeats is how many repeats with one cause are still reported one by one.
const mostRepeats = 3

// trifling reports whether a file's repeats are too small a part of it to be
// worth an edit. A file of any length restates a rule or two so that it reads by itself.
func trifling(child *tree.Instructions, repeats int) bool {
	const few, short, share = 5, 10, 4
	sentences := slices.DeleteFunc(slices.Clone(child.Sentences), func(s *prose.Sentence) bool { return s.Fenced })
	return repeats <= few && len(sentences) > short && repeats*share < len(sentences)
}

// stamped makes one finding of a rule that was pasted into many folders.
func stamped(copies []Finding) []Finding {
	if len(copies) <= mostRepeats {
		return copies
	}
	var others []string
	for _, f := range copies[1:] {
		others = append(others, fmt.Sprintf("%s:%d", f.File, f.Line))
	}
	first := copies[0]
	first.Message += "; so do " + some(others)
	first.Fix = "keep the rule only in the topmost file"
	return []Finding{first}
}

// dispensable reports whether a repeated sentence could go with nothing lost. A
// step belongs to its list, a bold rule is repeated on purpose, and so is one
// whose item has more to say.
func dispensable(child *tree.Instructions, s *prose.Sentence, parent *tree.Instructions) bool {
	isStep := s.InStep && !s.Clauses()[0].Negative && !prose.Words("always|must|use|必须|使用").In(s.Shape)
	if isStep || prose.Pattern(`^\*\*[^*]+\*\*[.。]?$`).In(s.Text) {
		return false
	}
	return !s.InItem || !slices.ContainsFunc(child.Sentences, func(mine *prose.Sentence) bool {
		return mine != s && mine.Block == s.Block && !slices.ContainsFunc(parent.Sentences, func(other *prose.Sentence) bool { return other.Shape == mine.Shape })
	})
}

// gathered makes one finding of a passage that was pasted from the parent.
func gathered(repeats []repeat) []repeat {
	if len(repeats) <= mostRepeats {
		return repeats
	}
	first := repeats[0]
	first.Message += fmt.Sprintf("; %d more rules, down to line %d, repeat that file too", len(repeats)-1, repeats[len(repeats)-1].Line)
	first.Fix = "keep each rule in one of the two files"
	return []repeat{first}
}

func (l *linter) inherits(child, parent *tree.Instructions) bool {
	if child.Dir == parent.Dir || !tree.Within(parent.Dir, child.Dir) || child.Base == tree.Skill || parent.Base == tree.Skill || child.InToolFolder() {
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
		if agrees || at < 0 || declaresOverride(child, own.Sentence) || l.locked(child.Dir, mine.answer) {
			continue
		}
		l.add(Warning, "contradiction", child.Name, own.Line, fmt.Sprintf("this contradicts %s:%d: %q", parent.Name, inherited[at].Line, strings.TrimRight(prose.Fold(inherited[at].Text), ". ")),
			"make the two agree, or say here that this overrides the parent's rule")
		return true
	}
	return false
}

// locked reports whether a folder has a lock file of its own for a manager.
func (l *linter) locked(dir, manager string) bool {
	return prose.Managers.Has(manager) &&
		slices.ContainsFunc(l.tree.Locks(dir), func(lock tree.Lock) bool { return lock.Manager == manager && path.Dir(lock.File) == dir })
}

// declaresOverride reports whether a file, or the passage around a sentence,
// says that it departs from its parent.
func declaresOverride(file *tree.Instructions, at *prose.Sentence) bool {
	const overrides prose.Words = "overrid*|overrul*|supersed*|precedence|unlike|exception|contrary to|differs from|覆盖|优先于|例外|不同于|为准"
	const parents prose.Words = "root|parent|top-level|repo-wide|global|agents.md|claude.md|this file|these rules|根|上级|上层|父|全局|本文件"
	says := func(text string) bool { return overrides.In(strings.ReplaceAll(text, "覆盖率", "")) }
	if file.Dir == "." {
		return false
	}
	return file.Base == chain.Override || says(at.Context()+at.Headings()) || slices.ContainsFunc(file.Sentences, func(s *prose.Sentence) bool {
		// A sentence that names no rule of its own speaks for the whole file.
		return says(s.Shape) && (s.Block == at.Block || parents.In(strings.ToLower(s.Text)) && len(stances(s)) == 0)
	})
}

func readRules(file *tree.Instructions) []rule {
	// What a tool stamps into each folder is not for a person to mend.
	if prose.Pattern(`(?i)<!--[^>]*(?:auto-generated|generated[- ]by)`).In(file.Text) {
		return nil
	}
	var rules []rule
	for _, s := range file.Sentences {
		if s.Fenced {
			continue
		}
		r := rule{Sentence: s, stances: stances(s)}
		if len(r.stances) > 0 || s.Directive() {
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
	if s.Leads || strings.HasPrefix(s.Text, "|") || strings.HasSuffix(s.Shape, ":") || words == "run"+prose.Mark || prose.Words("needed|this|here|inherited|additional|本文件|本目录|本文档").In(s.Shape) {
		return ""
	}
	// "Route groups do not affect URLs" is no rule.
	if subject := prose.Pattern(`(\w+) (?:do not|don't)\b`).Groups(s.Shape); subject != nil && !prose.Words("and|but|so|you|we|please|agents").Has(subject[1]) {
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
