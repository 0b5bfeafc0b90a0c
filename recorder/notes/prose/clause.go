package prose

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Clause is a part of a sentence with one stance: "use pnpm, not npm" has two.
type Clause struct {
	Shape string
	Terms []Term
	// Negative is set where it forbids something, and Soft where it only
	// discourages or prefers.
	Negative, Soft bool
	// Objects are the terms that it is about. Verb is the words that govern
	// them, Tail the words after them, and Rest the terms in Tail. With no
	// objects, Verb is all that follows the negation.
	Verb    string
	Objects []Term
	Tail    string
	Rest    []Term
	// Head is what stands before the negation.
	Head string
}

const (
	// contrasts set one thing against another, and take the verb of the first.
	contrasts    Words = "instead of|rather than|而不是|而非|代替|替代|取代"
	prohibitions Words = "never|do not|don't|dont|don'ts|must not|mustn't|should not|shouldn't|shall not|may not|cannot be|not to|" +
		"avoid|forbidden|prohibited|banned|not allowed|not permitted|disallowed|off limits|off-limits|" + approvals + "|" +
		"不要|禁止|严禁|不得|不能|不许|不准|不允许|不应|不应该|不可以|不可|请勿|切勿|勿|避免|禁用|不用|不使用|绝不"
	approvals  Words = "ask before|ask first|ask the user before|confirm before|先询问|需先确认|先问我|先问用户"
	conditions Words = "unless|except|without|until|only if|only when|if|when|while|除非|除了|除外|未经|如果|若|主动|擅自|随意|随便|" + approvals
	softeners  Words = "avoid|prefer*|try|recommended|generally|usually|ideally|where possible|避免|尽量|优先|建议|推荐"
	// reminders sound like prohibitions and are the opposite.
	reminders Pattern = `(?:never|do not|don't) (?:forget|hesitate) to|不要忘记|不要忘了|别忘了`
	// colloquial is 别 as "don't", and not as a part of 区别 or 别的.
	colloquial Pattern = `(^|[^区特分类级识个性告差辨鉴判派组])别([改动删用修编运跑执加写提直手随])`
	// breaks start a clause wherever they stand.
	breaks Words = ";|(|)| - | -- |but|because|unless|except|never|do not|don't|and use|and run|and not|not §|use|除非|因为|而要|而应|而用|" + contrasts
	// openers start one after a comma or a colon.
	openers Words = "use|run|always|prefer|not|no|it|it's|they|which|this|that|these|since|as|so|then|instead|add|create|edit|change|" +
		"regenerate|we|you|just|only|please|avoid|see|even|e.g|§ is|§ are"
)

// Clauses returns the sentence's clauses. An entry of a list takes on the
// negation of its lead-in.
func (s *Sentence) Clauses() []Clause {
	if s.clauses != nil {
		return s.clauses
	}
	text, terms := s.Shape, s.Terms
	if Words("forget|hesitate|忘").In(text) {
		text = reminders.Regexp().ReplaceAllString(text, "always")
	}
	if strings.Contains(text, "别") {
		text = colloquial.Regexp().ReplaceAllString(text, "${1}不要${2}")
	}
	for text != "" {
		end := clauseEnd(text)
		count := strings.Count(text[:end], Mark)
		if part := strings.Trim(text[:end], " ,;:()-|"); part != "" {
			if len(s.clauses) == 0 {
				part = s.inherited(part) + part
			}
			s.clauses = append(s.clauses, parseClause(part, terms[:count:count]))
		}
		text, terms = text[end:], terms[count:]
	}
	return s.clauses
}

// inherited returns the words that a negative lead-in puts before an entry.
func (s *Sentence) inherited(first string) string {
	const own Words = "always|prefer|instead|must|only|必须|请|应|改用|" + prohibitions
	const filler Words = "the|following|these|those|this|any|of|do|things|commands|actions|patterns|list|rules|ever|" +
		"以下|下列|如下|这些|事项|操作|命令|行为|清单|做|的|事"
	if s.Lead == nil || own.Starts(first) || strings.HasPrefix(s.Text, "✅") {
		return ""
	}
	// "Do and don't" heads both kinds of entry.
	if Pattern(`\bdo(?:'?s)? ?(?:and|&|/|vs\.?) ?(?:never )?do|always|instead|\buse\b.*(?:never|not)|必须|推荐`).In(s.Lead.Shape) {
		return ""
	}
	prefix := ""
	for _, c := range s.Lead.Clauses() {
		if strings.Contains(s.Lead.Shape, "(no "+c.Verb) {
			// "Key APIs (no snippets)" forbids none of them.
			continue
		}
		if c.Negative && len(c.Terms) == 0 && len(strings.Fields(c.Verb)) <= 6 {
			prefix = "never " + filler.Strip(c.Verb) + " "
		} else if !conditions.Starts(c.Shape) {
			prefix = ""
		}
	}
	return prefix
}

func clauseEnd(text string) int {
	end := len(text)
	for from := 0; from < end; {
		start, stop := breaks.Find(text[from:])
		if start < 0 {
			break
		}
		if start += from; isBreak(text[:start], text[start:]) {
			end = start
		}
		from += stop
	}
	for at := 1; at < end; at++ {
		if text[at] == '|' || (text[at] == ',' || text[at] == ':') && opensClause(text[:at], text[at+1:]) {
			return at
		}
	}
	return end
}

// isBreak keeps a subject with its "must never", and "never" with its "use".
func isBreak(before, rest string) bool {
	before = strings.TrimSpace(before)
	switch {
	case strings.Trim(before, ",;:()-| ") == "":
		return false
	case strings.HasPrefix(rest, "use"), strings.HasPrefix(rest, "not "+Mark):
		return strings.HasSuffix(before, Mark)
	case strings.HasPrefix(rest, "never"):
		return !Pattern(`\b(?:must|should|shall|may|is|are)$`).In(before)
	}
	return true
}

func opensClause(before, rest string) bool {
	rest = strings.TrimSpace(rest)
	// "Never: use npm", and "never rename, edit or delete".
	if start, end := prohibitions.Find(before); start >= 0 && !strings.Contains(before, Mark) &&
		(strings.TrimSpace(before[end:]) == "" || Words("edit|change|add|create").Starts(rest) && len(strings.Fields(before[end:])) <= 2) {
		return false
	}
	first, _ := utf8.DecodeRuneInString(rest)
	return openers.Starts(rest) || isHan(first) && !Words("或|和|以及|及").Starts(rest)
}

func parseClause(text string, terms []Term) Clause {
	c := parseStance(text, terms)
	// "不要修改 § 以外的文件" forbids all but its term.
	if c.Negative && Pattern(`^(?:目录|文件夹|文件|命令)? ?(?:[以之]外|外(?:[^部]|$))`).In(c.Tail) {
		c.Verb, c.Objects, c.Tail, c.Rest = c.Verb+Mark+c.Tail, nil, "", nil
	}
	return c
}

func parseStance(text string, terms []Term) Clause {
	c := Clause{Shape: text, Terms: terms, Soft: softeners.In(text)}
	start, end := (prohibitions + "|" + contrasts).Find(text)
	if lead, stop := Words("not|no|and not|but not|nor").Find(text); lead == 0 && start != 0 {
		start, end = lead, stop
	}
	if c.Negative = start >= 0; !c.Negative {
		c.govern(text, terms)
		return c
	}
	c.Head, text = text[:start], text[end:]
	before := strings.Count(c.Head, Mark)
	if before == 0 || before < len(terms) && !Words("be").Starts(text) {
		c.govern(text, terms[before:])
		return c
	}
	// The terms come first, as in "`dist/` must not be edited".
	c.govern(c.Head, terms[:before])
	c.Verb, c.Head = strings.TrimSpace(text), c.Verb
	return c
}

// govern finds the first term in text, and those that are listed with it.
func (c *Clause) govern(text string, terms []Term) {
	const joiner Pattern = `^(?:[ ,/&+]|or\b|and\b|nor\b|then\b|the\b|或者|或|和|以及|及|与)*§`
	verb, tail, found := strings.Cut(text, Mark)
	if c.Verb = strings.Trim(verb, " :"); !found {
		return
	}
	count := 1
	for ; count < len(terms); count++ {
		next := joiner.Groups(tail)
		if next == nil {
			break
		}
		tail = tail[len(next[0]):]
	}
	c.Objects, c.Tail, c.Rest = terms[:count:count], strings.TrimSpace(tail), terms[count:]
}

// Conditional reports whether the sentence, or its lead-in, makes an exception.
func (s *Sentence) Conditional() bool { return conditions.In(s.Context()) }

// UnlabelledVerb returns Verb without an opening such as "Rule:".
func (c Clause) UnlabelledVerb() string { return c.Verb[strings.LastIndexByte(c.Verb, ':')+1:] }

// Uses reports whether the clause is about using or running its objects, and
// not, say, about skipping or editing them.
func (c Clause) Uses() bool {
	const using Words = "use|uses|using|used|run|running|call|calling|invoke|execute|prefer|be|always|only|ever|just|please|" +
		"must|should|we|you|" +
		"this|the|project|repo|repository|a|an|any|and|or|plain|bare|raw|directly|here|in|instead|" +
		"使用|运行|执行|调用|改用|采用|用|直接|主动|擅自|随意|随便|请|必须|应该|应|统一|一律|始终|只能|只|仅|本项目|项目|本仓库|优先|跑|而要|而"
	verb := c.UnlabelledVerb()
	return len(c.Objects) > 0 && using.Strip(verb) == "" && (c.Negative || Words("use|uses|run|prefer|call|用|运行|执行").In(verb))
}

// Permits reports whether the clause allows its objects, and does not ask for them.
func (c Clause) Permits() bool {
	return !c.Negative && len(c.Objects) > 0 && Pattern(`§ (?:is|are) (?:still )?(?:fine|ok|okay|allowed|permitted)|\b(?:may|`+
		`can) (?:still )?(?:use|run) §|可以|允许`).In(c.Shape)
}

// Directive reports whether the sentence tells its reader what to do.
func (s *Sentence) Directive() bool {
	const anywhere Words = "must|always|should|必须|务必|应当|始终|一律|统一|" + prohibitions
	const first Words = "use|run|keep|prefer|write|add|follow|make sure|ensure|update|put|name|indent|no|only|try|使用|用 §|用§|运行|保持|请|尽量|确保|提交"
	return !s.Fenced && (first.Starts(s.Shape) || anywhere.In(s.Shape) || colloquial.In(s.Shape) ||
		s.Lead != nil && len(s.Clauses()) > 0 && s.Clauses()[0].Negative)
}

// Manager returns the package manager that the sentence chooses, or "".
func (s *Sentence) Manager() string {
	const about Words = "package manager|package management|dependency management|包管理"
	chosen, topical := "", false
	for _, c := range s.Clauses() {
		// In "yarn | a package manager", the topic comes late, and only describes.
		topical = topical || about.In(c.Shape) ||
			Pattern(`^(?:install|manage) (?:the |all )?(?:dependencies|deps|packages) (?:with|using|via)$`).In(c.Verb)
		if c.Negative || len(c.Objects) == 0 || !Managers.Has(c.Objects[0].Text) || !c.Uses() && !topical {
			continue
		}
		if len(c.Objects) > 1 || chosen != "" && chosen != c.Objects[0].Text {
			return ""
		}
		const whole Words = "for|to|as|the|our|all|any|only|exclusively|everywhere|everything|here|in|this|repo|repository|" +
			"project|folder|directory|" +
			"package|packages|manager|management|manage|install|installs|installing|dependency|dependencies|deps|and|scripts|commands|over|§|" +
			"workspaces|python|作为|包管理器|包管理|管理|安装|依赖|工具|来|进行"
		if whole.Strip(c.Tail) == "" {
			chosen = c.Objects[0].Text
		}
	}
	return chosen
}

// Rivals returns the package managers that do the same job as this one.
func Rivals(manager string) []string {
	for _, family := range []Words{NodeManagers, pythonManagers} {
		if family.Has(manager) {
			return slices.DeleteFunc(strings.Split(string(family), "|"), func(name string) bool { return name == manager })
		}
	}
	return nil
}
