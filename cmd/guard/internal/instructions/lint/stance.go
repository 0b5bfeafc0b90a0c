package lint

import (
	"fmt"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/tree"
	"guard/recorder/notes/prose"
)

// stance is a sentence's answer to one question, such as how to indent.
type stance struct {
	topic, answer string
	// scope holds the languages or paths that it is limited to.
	scope string
}

func (s stance) opposes(other stance) bool {
	sameScope := s.scope == other.scope || other.scope == "" && s.topic != "indent" || s.scope != "" && prose.Words(s.scope).In(other.scope)
	// A child's outright ban goes against any use that its parent asks for.
	sameScope = sameScope || s.scope == "" && s.answer == "never"
	vaguer := s.topic == "indent" && strings.HasSuffix(s.answer, "spaces") && strings.HasSuffix(other.answer, "spaces") &&
		(s.answer == "spaces" || other.answer == "spaces")
	return s.topic == other.topic && s.answer != other.answer && sameScope && !vaguer
}

func stances(file *tree.Instructions, s *prose.Sentence) []stance {
	var found []stance
	if answer := indentation(s); answer != "" {
		found = append(found, stance{"indent", answer, languages(file, s)})
	}
	if s.Conditional() {
		return found
	}
	if manager := s.Manager(); manager != "" {
		found = append(found, stance{topic: fmt.Sprint("manager ", nodeManagers.Has(manager)), answer: manager})
	}
	for i, c := range s.Clauses() {
		const everywhere prose.Words = "here|in|this|the|repo|repository|project|folder|directory|package|instead|anywhere|ever|directly|at all"
		// After "jobs do not" or "the method is X, never", a stance is only theirs.
		if i > 0 && !isGeneral(s, s.Clauses()[i-1]) {
			break
		}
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
		found = append(found, choices(c, answer, scope)...)
	}
	return found
}

// choices returns a stance on each thing that a clause says to use, or not to.
func choices(c prose.Clause, answer, scope string) (found []stance) {
	// "请求统一使用 X" puts what X is for before the verb.
	purpose := prose.Pattern(`^(\p{Han}+?)(?:统一|一律|必须)使?用$`).Groups(c.Verb)
	if purpose != nil && !c.Uses() {
		scope += purpose[1]
	}
	if c.Uses() || purpose != nil {
		for _, term := range c.Objects {
			found = append(found, stance{strings.TrimSuffix(term.Text, "()"), answer, scope})
		}
	} else if named := namedInChinese.Groups(c.Shape); named != nil {
		found = append(found, stance{named[2], answer, named[1] + named[3]})
	} else if object := plainObject.Groups(c.Shape); len(c.Terms) == 0 && object != nil &&
		!prose.Words("it|them|this|that|these|one|它").Starts(object[1]) {
		found = append(found, stance{strings.TrimSpace(object[1]), answer, strings.TrimSpace(object[2])})
	}
	return found
}

// isGeneral reports whether a clause leaves those after it free of a subject: it
// is a label, or itself only says what to use.
func isGeneral(s *prose.Sentence, c prose.Clause) bool {
	return c.Uses() || plainObject.In(c.Shape) || len(c.Terms) == 0 && strings.HasPrefix(s.Shape, c.Shape+":")
}

// plainObject finds X in "never use X" and "always use X for Y", written with no backticks.
const plainObject prose.Pattern = `^(?:(?:never|do not|don't|always|must|must not) )?(?:use |(?:不要|禁止|严禁|必须|请|` +
	`始终)?使用)(.+?)(?: here| in this \w+|( (?:for|in|to) .*))?$`

// namedInChinese finds a Latin name that is to be used or not, and the words
// before and after it that say what for.
const namedInChinese prose.Pattern = `^(\p{Han}*?)(?:(?:不要|禁止|严禁|不得|必须|统一|一律|始终|请|别)+使?用|使用) ?([a-z][\w.-]*) ?(\p{Han}*)$`

func indentation(s *prose.Sentence) string {
	if !prose.Words("indent*|space|spaces|tab|tabs|缩进").In(s.Shape) {
		return ""
	}
	const width prose.Pattern = `(\d|two|four|两|二|四) ?个?[ -]?(?:spaces?\b|空格)|(?:indent\w*(?: width| size)?|缩进)(?: is| of|:|为)? ?(\d)\b`
	about := prose.Words("indent*|缩进").In(s.Context()) || prose.Pattern(`^(?:(?:always |must )?use (?:tabs|(?:\S+ )?spaces)|`+
		`\d spaces)(?:$|[,;(]| \(| not| instead| here| in | for )`).In(s.Shape)
	var answers []string
	for _, c := range s.Clauses() {
		if c.Negative || !about {
			continue
		}
		for _, match := range width.Regexp().FindAllStringSubmatch(c.Shape, -1) {
			answers = append(answers, strings.NewReplacer("two", "2", "两", "2", "二", "2", "four", "4", "四",
				"4").Replace(match[1]+match[2])+" spaces")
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

// languages returns those that a sentence, its headings or the opening of its
// paragraph name, with | between them.
func languages(file *tree.Instructions, s *prose.Sentence) string {
	const known prose.Words = "python|go|rust|java|kotlin|swift|ruby|php|typescript|javascript|ts|js|yaml|json|markdown|" +
		"makefile|makefiles|shell|css|html|sql|vue"
	opening := file.Sentences[slices.IndexFunc(file.Sentences, func(other *prose.Sentence) bool { return other.Block == s.Block })]
	text := strings.ToLower(opening.Text+" "+s.Text) + s.Context() + s.Headings()
	return strings.Join(slices.DeleteFunc(strings.Split(string(known), "|"), func(name string) bool {
		return !prose.Words(name).In(text)
	}), "|")
}
