package lint

import (
	"fmt"
	"slices"
	"strings"

	"guard/recorder/notes/prose"
)

// stance is a sentence's answer to one question, such as how to indent.
type stance struct {
	topic, answer string
	// scope holds the sentence's other words, which limit it: "python", or "for mocks".
	scope string
}

func (s stance) opposes(other stance) bool {
	outright := func(s stance) bool { return s.answer == "never" && s.scope == "" }
	// "spaces" agrees with "2 spaces".
	agree := strings.HasSuffix(s.answer, other.answer) || strings.HasSuffix(other.answer, s.answer)
	return s.topic == other.topic && !agree && (s.scope == other.scope || outright(s) || outright(other))
}

// everywhere are the words that limit nothing.
const everywhere prose.Words = "always|must|here|in|this|the|repo|repository|project|folder|directory|package|instead|anywhere|统一|一律|必须"

// stances reads only a sentence that does nothing but choose: an indent, a package manager, or things to use and not to use.
func stances(s *prose.Sentence) (found []stance) {
	if s.Conditional() {
		return nil
	}
	if manager := s.Manager(); manager != "" {
		return []stance{{topic: fmt.Sprint("manager ", prose.NodeManagers.Has(manager)), answer: manager}}
	}
	if indent := indentation(s); indent != nil {
		return indent
	}
	for _, c := range s.Clauses() {
		chosen := choices(c)
		if label := strings.HasPrefix(s.Shape, c.Shape+":"); c.Soft || chosen == nil && !label {
			return nil
		}
		found = append(found, chosen...)
	}
	return found
}

func indentation(s *prose.Sentence) []stance {
	const unit prose.Pattern = `(?:(\d|two|four|两|二|四) ?个?[ -]?)?(?:\bspaces?\b|空格)|(\btabs?\b|制表符)`
	const frame = everywhere + "|use|indentation|indent|with|for|使用|用|缩进"
	clauses := slices.DeleteFunc(slices.Clone(s.Clauses()), func(c prose.Clause) bool { return c.Negative || c.Soft })
	if len(clauses) != 1 || !unit.In(clauses[0].Shape) {
		return nil
	}
	match := unit.Groups(clauses[0].Shape)
	answer := strings.NewReplacer("two", "2", "两", "2", "二", "2", "four", "4", "四", "4").Replace(match[1]) + " spaces"
	if match[2] != "" {
		answer = "tabs"
	}
	scope := frame.Strip(strings.Replace(clauses[0].Shape, match[0], " ", 1))
	if scope != "" && !prose.Words("indent*|缩进").In(s.Shape) {
		return nil
	}
	return []stance{{"indent", answer, scope}}
}

// choices returns a stance on each thing that a clause says to use, or not to.
func choices(c prose.Clause) (found []stance) {
	answer := "use"
	if c.Negative {
		answer = "never"
	}
	if c.Uses() || strings.HasSuffix(c.Verb, "使用") {
		for _, term := range c.Objects {
			found = append(found, stance{strings.TrimSuffix(term.Text, "()"), answer, everywhere.Strip(c.Head + " " + c.Tail)})
		}
		return found
	}
	// The same with no backticks: "use X for Y", or "Y 使用 X".
	const plain prose.Pattern = `^(?:(?:always |must )?use |(\p{Han}*)使用 ?|用 ?)(\p{Han}+|[a-z][\w .-]*?)( (?:for|in|to|here)\b.*| ?\p{Han}+)?$`
	if match := plain.Groups(c.Verb); match != nil {
		return []stance{{match[2], answer, everywhere.Strip(c.Head + " " + match[1] + match[3])}}
	}
	return nil
}
