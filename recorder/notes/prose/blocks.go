package prose

import (
	"cmp"
	"slices"
	"strings"

	"guard/recorder/notes/document"
)

// Read returns a text's sentences, and the lines of its shell blocks, in order.
func Read(text string) []*Sentence {
	var r reader
	for _, line := range document.Lines(text) {
		r.take(line)
	}
	r.flush()
	return r.sentences
}

// reader joins wrapped lines, and keeps track of what introduces each block.
type reader struct {
	sentences []*Sentence
	pending   []document.Line
	blocks    int
	// headings and items hold those that are open, the outermost first.
	headings, items []opener
	// intro is the last sentence of the paragraph above, if it leads on.
	intro *Sentence
	fence *fence
	// columns holds the cells of the open table's first row.
	columns []string
}

type opener struct {
	depth    int
	sentence *Sentence
}

type fence struct {
	language string
	lead     *Sentence
	// continued is the command whose last line ended in a backslash.
	continued *Sentence
}

const (
	shellLanguages Words = "|sh|bash|shell|zsh|console|shell-session|terminal|fish"
	// People who leave out the full stop still start the next rule with one of these.
	freshStarts Words = "Never|Do not|Don't|Always|Use|Run|Avoid|Prefer|Keep|不要|禁止|严禁|❌|✅"
)

func (r *reader) take(line document.Line) {
	if line.Kind == document.Prose && strings.HasPrefix(line.Text, ">") {
		line.Text = strings.TrimLeft(line.Text, "> ")
	}
	if line.Kind != document.Prose || line.Text == "" || line.Text[0] == '|' || freshStarts.Starts(line.Text) {
		r.flush()
	}
	switch line.Kind {
	case document.Code:
		r.code(line)
	case document.Heading:
		r.heading(line)
	case document.Item, document.Prose:
		if line.Text != "" {
			r.pending = append(r.pending, line)
		}
	}
}

func (r *reader) heading(line document.Line) {
	r.headings, r.items, r.intro = outside(r.headings, line.Level), nil, nil
	title := &Sentence{Line: line.Number, Last: line.Number, Text: line.Text, Section: innermost(r.headings)}
	title.Shape, title.Terms = shape(line.Text, line.Number)
	r.headings = append(r.headings, opener{line.Level, title})
}

func outside(open []opener, depth int) []opener {
	return slices.DeleteFunc(open, func(o opener) bool { return o.depth >= depth })
}

func innermost(open []opener) *Sentence {
	if len(open) == 0 {
		return nil
	}
	return open[len(open)-1].sentence
}

func (r *reader) lead() *Sentence { return cmp.Or(innermost(r.items), r.intro, innermost(r.headings)) }

func (r *reader) flush() {
	if len(r.pending) == 0 {
		return
	}
	first, sentences := r.pending[0], split(r.pending)
	r.pending, r.items = nil, outside(r.items, first.Indent)
	if len(sentences) == 0 {
		return
	}
	r.blocks++
	for _, s := range sentences {
		s.Block, s.Section = r.blocks, innermost(r.headings)
		s.InItem = first.Kind == document.Item
	}
	r.row(sentences[0])
	r.sentences = append(r.sentences, sentences...)
	last := sentences[len(sentences)-1]
	switch {
	case first.Kind == document.Item:
		sentences[0].follow(r.lead())
		r.items = append(r.items, opener{first.Indent, last})
	case len(r.items) > 0:
	case strings.HasSuffix(last.Shape, ":") || len(sentences) == 1 && strings.HasSuffix(last.Text, "**"):
		r.intro = last
	default:
		r.intro = nil
	}
}

// row gives the cells of a "Don't | Do" table the verbs of their columns.
func (r *reader) row(s *Sentence) {
	const against, toward Words = "don't|do not|never|禁止|不要", "do|use|instead|use instead|do instead|改用|使用|应该"
	cells := strings.Split(s.Shape, "|")
	previous := len(r.sentences) - 1
	switch {
	case !strings.HasPrefix(s.Text, "|"):
		r.columns = nil
	case r.columns == nil || r.sentences[previous].Last < s.Line-2:
		r.columns, s.Leads = cells, true
	case len(cells) == len(r.columns) && slices.ContainsFunc(r.columns, against.Starts):
		for i, title := range r.columns {
			if title = strings.TrimSpace(title); against.Strip(title) == "" && title != "" {
				cells[i] = " never" + cells[i]
			} else if toward.Has(title) && strings.HasPrefix(cells[i], " "+Mark) {
				cells[i] = " use" + cells[i]
			}
		}
		s.Shape = strings.Join(cells, "|")
	}
}

func (r *reader) code(line document.Line) {
	if r.fence == nil {
		info := strings.TrimLeft(line.Text, line.Text[:1])
		language, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(info)), " ")
		r.fence = &fence{language: language, lead: r.lead()}
		if r.fence.lead != nil {
			r.fence.lead.Leads = true
		}
		r.blocks++
		return
	}
	f := r.fence
	if line.Closes {
		r.fence, r.intro = nil, nil
		return
	}
	if !shellLanguages.Has(f.language) || line.Text == "" {
		return
	}
	s := f.continued
	if s == nil {
		s = &Sentence{Line: line.Number, Block: r.blocks, Section: innermost(r.headings), Shape: Mark, Fenced: true}
		r.sentences = append(r.sentences, s)
		s.follow(f.lead)
	}
	text, continues := strings.CutSuffix(strings.TrimPrefix(Fold(line.Text), "$ "), `\`)
	s.Text, s.Last, f.continued = s.Text+text, line.Number, nil
	command, _, _ := strings.Cut(" "+s.Text, " #")
	s.Terms = []Term{{Text: strings.TrimSpace(command), Line: s.Line}}
	if continues {
		f.continued = s
	}
}
