package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"guard/recorder/notes/document"
)

// Mark stands in a sentence's Shape for each of its terms.
const (
	Mark     = "§"
	markRune = '§'
)

// Sentence is one sentence, heading or line of a shell block.
type Sentence struct {
	// Line and Last are the lines that it starts and ends on.
	Line, Last int
	// Text is as written, on one line.
	Text string
	// Shape is Text in lower case, with ASCII punctuation, no emphasis and no
	// full stop, and a Mark for each term.
	Shape string
	Terms []Term
	// Block is shared by the sentences of one paragraph, item or shell block.
	Block  int
	Fenced bool
	// InItem is set in a list's item.
	InItem bool
	// Lead introduces the list or shell block that the sentence starts an entry
	// of, and Section is the heading above it. Either may be nil.
	Lead, Section *Sentence
	// Leads is set where it is another's Lead.
	Leads bool

	clauses []Clause
}

// Term is a command, path or name that a sentence mentions.
type Term struct {
	Text string
	Line int
	Form Form
}

// Texts returns the text of each term.
func Texts(terms []Term) (texts []string) {
	for _, term := range terms {
		texts = append(texts, term.Text)
	}
	return texts
}

// Form is how a term was set off from the words around it.
type Form int

// The forms.
const (
	Code Form = iota
	Link
	// Bare is a term that only its spelling gives away.
	Bare
)

func (s *Sentence) follow(lead *Sentence) {
	if s.Lead = lead; lead != nil {
		lead.Leads = true
	}
}

// Context returns the shapes of the sentence and of all that leads to it.
func (s *Sentence) Context() string {
	if s.Lead == nil {
		return s.Shape
	}
	return s.Lead.Context() + " " + s.Shape
}

// Headings returns the shapes of the headings above the sentence.
func (s *Sentence) Headings() string {
	if s.Section == nil {
		return ""
	}
	return s.Section.Headings() + " " + s.Section.Shape
}

// split cuts a block's lines into sentences.
func split(lines []document.Line) []*Sentence {
	texts := make([]string, len(lines))
	for i, line := range lines {
		texts[i] = line.Text
	}
	var sentences []*Sentence
	for rest, line := strings.Join(texts, "\n"), lines[0].Number; rest != ""; {
		end := sentenceEnd(rest)
		text := strings.TrimLeft(rest[:end], " \n")
		line += strings.Count(rest[:end-len(text)], "\n")
		s := &Sentence{Line: line, Last: line + strings.Count(strings.TrimSpace(text), "\n"), Text: unwrap(text)}
		if s.Shape, s.Terms = shape(text, line); s.Shape != "" {
			sentences = append(sentences, s)
		}
		rest, line = rest[end:], line+strings.Count(text, "\n")
	}
	return sentences
}

func unwrap(text string) string {
	if strings.Contains(text, "<!--") {
		text = Pattern(`(?s)<!--.*?-->`).Regexp().ReplaceAllString(text, "")
	}
	return document.OneLine(text)
}

func sentenceEnd(text string) int {
	const abbreviations Words = "e.g|i.e|vs|etc|incl|cf|eg|approx"
	for at := 0; at < len(text); {
		if _, width := opaque(text[at:]); width > 0 {
			at += width
			continue
		}
		r, width := utf8.DecodeRuneInString(text[at:])
		before := text[:at]
		at += width
		if stop := foldRune(r); stop != '.' && stop != '!' && stop != '?' {
			continue
		}
		after := strings.TrimLeft(text[at:], `*_")`)
		next, _ := utf8.DecodeRuneInString(after)
		word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return r < utf8.RuneSelf && inToken(byte(r)) })):]
		if (width > 1 || unicode.IsSpace(next) || isHan(next)) && !abbreviations.Has(strings.ToLower(word)) {
			return len(text) - len(after)
		}
	}
	return len(text)
}

// opaque measures the code span, link or comment that text starts with. A
// comment's term has no text.
func opaque(text string) (term Term, width int) {
	switch text[0] {
	case '`':
		ticks := text[:len(text)-len(strings.TrimLeft(text, "`"))]
		if inner, _, closed := strings.Cut(text[len(ticks):], ticks); closed {
			return Term{Text: document.OneLine(Fold(inner))}, len(inner) + 2*len(ticks)
		}
	case '\\':
		// What is escaped opens nothing.
		if len(text) > 1 && (text[1] == '[' || text[1] == '`') {
			return Term{}, 2
		}
	case '[':
		// A target may hold spaces, with or without angle brackets, and pairs of parentheses.
		const pattern Pattern = `^\[[^\]]{0,200}\]\(\s*(?:<([^>]*)>|((?:[^()]|\([^()]*\))*?))(?:\s+["'][^)]*)?\s*\)`
		if link := pattern.Groups(text[:min(len(text), 600)]); link != nil {
			return Term{Text: link[1] + link[2], Form: Link}, len(link[0])
		}
	case '<':
		if strings.HasPrefix(text, "<!--") {
			comment, _, _ := strings.Cut(text, "-->")
			return Term{}, min(len(comment)+len("-->"), len(text))
		}
	}
	return Term{}, 0
}

// shape returns a sentence's Shape and Terms.
func shape(text string, line int) (string, []Term) {
	var out strings.Builder
	var terms []Term
	for at := 0; at < len(text); {
		term, width := opaque(text[at:])
		if width == 0 && (at == 0 || !inToken(text[at-1])) {
			term, width = bare(text[at:])
			// The tail of /an/absolute/path or a URL is no path in the project.
			if at > 0 && text[at-1] == '/' && strings.Contains(term.Text, "/") {
				term, width = Term{}, 0
			}
		}
		if term.Text != "" {
			term.Line = line
			terms = append(terms, term)
			out.WriteString(Mark)
		}
		if width == 0 {
			var r rune
			r, width = utf8.DecodeRuneInString(text[at:])
			writeShape(&out, r)
		}
		line += strings.Count(text[at:at+width], "\n")
		at += width
	}
	return strings.Trim(closeUp(strings.Fields(out.String())), ".!? "), terms
}

func writeShape(out *strings.Builder, r rune) {
	switch folded := foldRune(r); {
	case r == '、':
		out.WriteByte('/')
	case r == '❌' || r == '🚫' || r == '⛔':
		out.WriteString(" never ")
	case r == '✅' && strings.Contains(out.String(), " never "):
		out.WriteString("; use ")
	case r == '—' || r == '–' || r == '→':
		out.WriteString(" - ")
	case folded == ',' || folded == ';' || folded == ':':
		out.WriteString(string(folded) + " ")
	case folded == '*' || folded == '_' || folded == '"' || r == markRune || r > 0x2000 && !unicode.IsLetter(r) && folded == r:
	default:
		out.WriteRune(unicode.ToLower(folded))
	}
}

// closeUp joins words, with no space between Chinese ones: a line may wrap in
// the middle of a Chinese word.
func closeUp(words []string) string {
	var out strings.Builder
	var last rune
	for i, word := range words {
		if first, _ := utf8.DecodeRuneInString(word); i > 0 && (!isHan(last) || !isHan(first)) {
			out.WriteByte(' ')
		}
		out.WriteString(word)
		last, _ = utf8.DecodeLastRuneInString(word)
	}
	return out.String()
}

func inToken(b byte) bool { return isAlnum(b) || b == '.' || b == '-' || b == '_' || b == '@' }

// The package managers that are known by name.
const (
	NodeManagers   Words = "npm|yarn|pnpm|bun"
	pythonManagers Words = "pip|uv|poetry|pipenv"
	Managers             = NodeManagers + "|" + pythonManagers
)

// bare measures a tool, command or path that was written with no backticks.
func bare(text string) (term Term, width int) {
	for width < len(text) && (inToken(text[width]) || text[width] == '/') {
		width++
	}
	token := strings.TrimRight(text[:width], "._-")
	first, _, _ := strings.Cut(strings.ToLower(token), "/")
	switch {
	case token == "" || token[0] == '/' || token[0] == '_':
		return Term{}, 0
	case Managers.Has(first) || first == "git":
		const command Pattern = `^(?:git (?:push|reset|commit|rebase|stash|clean|add)(?: --?[\w-]+)+|` +
			`(?:npm|yarn|pnpm|bun) run ([\w-]+(?::[\w-]+)*)|(?:npm|yarn|pnpm|bun|pip) (?:install|ci|add|publish|test|lint|build|dev))\b`
		const noScript Words = "scripts|commands|the|a|an|to|for|with|in|on|or|and|is|as|it|instead"
		if whole := command.Groups(text[:min(len(text), 100)]); whole != nil && !noScript.Has(whole[1]) {
			return Term{Text: whole[0], Form: Bare}, len(whole[0])
		}
		if first != "git" {
			return Term{Text: first, Form: Bare}, len(first)
		}
	case token == "console.log" || token == ".env", strings.Contains(token, "/") && Pattern(`/$|/[\w.-]+\.[a-z]{1,5}$`).In(token):
		return Term{Text: token, Form: Bare}, len(token)
	}
	return Term{}, 0
}
