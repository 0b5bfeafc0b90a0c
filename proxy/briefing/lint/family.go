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

// stance is a sentence's answer to one question, such as how to indent.
type stance struct {
	topic, answer string
	// scope holds the languages or paths that it is limited to.
	scope string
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
				if at >= 0 {
					repeats = append(repeats, repeat{Finding{child.Name, own.Line, "repeated", Warning,
						fmt.Sprintf("this repeats %s:%d, which an agent here has read", parent.Name, rulesOf(parent)[at].Line), "delete one of the two"}, own.gist})
				}
				reported[own.Sentence] = at >= 0 || l.contradicts(child, own, parent, rulesOf(parent))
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

func (s stance) opposes(other stance) bool {
	sameScope := s.scope == other.scope || other.scope == "" && s.topic != "indent" || s.scope != "" && prose.Words(s.scope).In(other.scope)
	vaguer := s.topic == "indent" && strings.HasSuffix(s.answer, "spaces") && strings.HasSuffix(other.answer, "spaces") &&
		(s.answer == "spaces" || other.answer == "spaces")
	return s.topic == other.topic && s.answer != other.answer && sameScope && !vaguer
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

func stances(s *prose.Sentence) []stance {
	var found []stance
	if answer := indentation(s); answer != "" {
		found = append(found, stance{"indent", answer, languages(s)})
	}
	if s.Conditional() {
		return found
	}
	if manager := s.Manager(); manager != "" {
		found = append(found, stance{topic: fmt.Sprint("manager ", nodeManagers.Has(manager)), answer: manager})
	}
	for i, c := range s.Clauses() {
		const everywhere prose.Words = "here|in|this|the|repo|repository|project|folder|directory|package|instead|anywhere|ever|directly|at all"
		// A preference leaves room for the other choice.
		// "Never call X directly" goes with a parent that has X used.
		if c.Soft || c.Negative && prose.Words("directly|直接").In(c.Shape) && everywhere.Strip(c.Tail) != "" {
			continue
		}
		answer, scope := "use", everywhere.Strip(c.Tail)
		if c.Negative {
			answer = "never"
		}
		// "Use A (not B) to do X" is against B only for X.
		if i > 0 && prose.Words("not|instead of|rather than").Starts(c.Shape) {
			for _, other := range slices.Concat(s.Clauses()[:i], s.Clauses()[i+1:]) {
				scope += (everywhere + "|always|use|§").Strip(other.Shape)
			}
		}
		if c.Uses() {
			for _, term := range c.Objects {
				found = append(found, stance{strings.TrimSuffix(term.Text, "()"), answer, scope})
			}
		} else if object := plainObject.Groups(c.Shape); len(c.Terms) == 0 && object != nil && !prose.Words("it|them|this|that|these|one|它").Starts(object[1]) {
			found = append(found, stance{strings.TrimSpace(object[1]), answer, strings.TrimSpace(object[2])})
		}
	}
	return found
}

// plainObject finds X in "never use X" and "always use X for Y", written with no backticks.
const plainObject prose.Pattern = `^(?:(?:never|do not|don't|always|must|must not) )?(?:use |(?:不要|禁止|严禁|必须|请|始终)?使用)(.+?)(?: here| in this \w+|( (?:for|in|to) .*))?$`

func indentation(s *prose.Sentence) string {
	if !prose.Words("indent*|space|spaces|tab|tabs|缩进").In(s.Shape) {
		return ""
	}
	const width prose.Pattern = `(\d|two|four|两|二|四) ?个?[ -]?(?:spaces?\b|空格)|(?:indent\w*(?: width| size)?|缩进)(?: is| of|:|为)? ?(\d)\b`
	about := prose.Words("indent*|缩进").In(s.Context()) || prose.Pattern(`^(?:always |must )?use (?:tabs|(?:\S+ )?spaces)(?:$|[,;(]| \(| not| instead| here| in | for )`).In(s.Shape)
	var answers []string
	for _, c := range s.Clauses() {
		if c.Negative || !about {
			continue
		}
		for _, match := range width.Regexp().FindAllStringSubmatch(c.Shape, -1) {
			answers = append(answers, strings.NewReplacer("two", "2", "两", "2", "二", "2", "four", "4", "四", "4").Replace(match[1]+match[2])+" spaces")
		}
		if prose.Words("tab|tabs|制表符").In(c.Shape) {
			answers = append(answers, "tabs")
		} else if len(answers) == 0 && prose.Words("spaces|空格").In(c.Shape) {
			answers = append(answers, "spaces")
		}
	}
	if len(answers) != 1 {
		return ""
	}
	return answers[0]
}

// languages returns those that a sentence or its headings name, with | between them.
func languages(s *prose.Sentence) string {
	const known prose.Words = "python|go|rust|java|kotlin|swift|ruby|php|typescript|javascript|ts|js|yaml|json|markdown|makefile|makefiles|shell|css|html|sql|vue"
	text := strings.ToLower(s.Text) + s.Context() + s.Headings()
	return strings.Join(slices.DeleteFunc(strings.Split(string(known), "|"), func(name string) bool { return !prose.Words(name).In(text) }), "|")
}
