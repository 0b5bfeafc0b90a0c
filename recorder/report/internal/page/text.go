package page

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"guard/interceptors/wording"

	"github.com/charmbracelet/x/ansi"
)

// screen is a terminal page in the making.
type screen struct {
	strings.Builder
	columns int
	color   bool
}

// Text draws the page for a terminal. No line is wider than columns, except one
// of TOML, which would not load if it were broken.
func (p Page) Text(columns int, color bool) string {
	s := &screen{columns: min(max(columns, 60), 100), color: color}
	s.wrap("", "", bold, p.Kicker+": "+p.Title)
	s.wrap("", "", Faint, wording.Join(", ", p.Period, p.Against))
	if len(p.Notes) > 0 {
		s.line("")
	}
	for _, note := range p.Notes {
		s.wrap("", "", Plain, note)
	}
	s.figures(p.Figures)
	if len(p.Advice) > 0 {
		s.heading(adviceTitle)
	}
	for i, advice := range p.Advice {
		s.advice(i+1, advice)
	}
	for _, section := range p.Urgent {
		s.section(section)
	}
	s.chart(p.Trend)
	for _, section := range p.Sections {
		s.section(section)
	}
	return s.String()
}

const adviceTitle = "Suggestions"

// bold is a tone that only a terminal has.
const bold Tone = "bold"

func (s *screen) paint(tone Tone, text string) string {
	code := map[Tone]string{bold: "1", Faint: "2", Bad: "31", Good: "32", Warn: "33", Accent: "36"}[tone]
	if !s.color || code == "" || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (s *screen) line(text string) { s.WriteString(strings.TrimRight(text, " ") + "\n") }

// wrap writes text after lead, and its later lines after hang.
func (s *screen) wrap(lead, hang string, tone Tone, text string) {
	for _, row := range fold(wording.Line(text), s.columns-max(ansi.StringWidth(lead), ansi.StringWidth(hang))) {
		s.line(lead + s.paint(tone, row))
		lead = hang
	}
}

// fold breaks text at spaces, and inside a word only where it is wider than a
// line, as Chinese is. ansi.Wrap also breaks at hyphens, which splits flags and ids.
func fold(text string, columns int) []string {
	var rows []string
	for word := range strings.FieldsSeq(text) {
		last := len(rows) - 1
		switch {
		case last >= 0 && ansi.StringWidth(rows[last])+1+ansi.StringWidth(word) <= columns:
			rows[last] += " " + word
		case last >= 0 && ansi.StringWidth(word) > columns:
			rows = append(rows[:last], strings.Split(ansi.Hardwrap(rows[last]+" "+word, columns, true), "\n")...)
		default:
			rows = append(rows, strings.Split(ansi.Hardwrap(word, columns, true), "\n")...)
		}
	}
	return rows
}

func gap(text string, columns int) string {
	return strings.Repeat(" ", max(0, columns-ansi.StringWidth(text)))
}

func pad(text string, columns int) string { return text + gap(text, columns) }

func (s *screen) heading(title string) {
	s.line("")
	s.line(s.paint(bold, title) + " " + s.paint(Faint, strings.Repeat("─", s.columns-len(title)-1)))
}

func (s *screen) change(c Change) string {
	if c.Text == "" {
		return ""
	}
	return pad(s.paint(c.Tone, c.Arrow), 2) + s.paint(Faint, c.Text)
}

func (s *screen) figures(figures []Figure) {
	const width = 39
	if len(figures) > 0 {
		s.line("")
	}
	for across := range slices.Chunk(figures, s.columns/width) {
		row := ""
		for _, f := range across {
			row += pad("  "+pad(f.Label, 15)+gap(f.Value, 7)+s.paint(bold, f.Value)+" "+s.change(f.Change), width)
		}
		s.line(row)
	}
}

// chart labels every other column, from the last, since a label is wider than a column.
func (s *screen) chart(chart Chart) {
	if len(chart.Columns) == 0 {
		return
	}
	const levels = 3
	width, blocks := (s.columns-4)/len(chart.Columns), []rune(" ▁▂▃▄▅▆▇█")
	s.heading(chart.Title)
	for level := levels - 1; level >= 0; level-- {
		row := "  "
		for _, column := range chart.Columns {
			eighths := int(math.Ceil(8*levels*column.Height)) - 8*level
			row += s.paint(column.Tone, strings.Repeat(string(blocks[min(max(eighths, 0), 8)]), width-1)) + " "
		}
		s.line(row)
	}
	labels, values := "  ", "  "
	for i, column := range chart.Columns {
		if values += pad(column.Value, width); (len(chart.Columns)-i)%2 == 1 {
			labels = pad(labels, 2+i*width) + column.Label
		}
	}
	s.line(values)
	s.line(s.paint(Faint, labels))
	s.wrap("  ", "  ", Faint, chart.Foot)
}

// cells shares out a bar's columns. Whatever is there at all gets one.
func cells(bar []Segment, columns int) []int {
	counts := make([]int, len(bar))
	sum, used := 0.0, 0
	for i, segment := range bar {
		if sum += segment.Length; segment.Length > 0 {
			counts[i] = min(max(1, int(math.Round(sum*float64(columns)))-used), columns-used)
			used += counts[i]
		}
	}
	return counts
}

func (s *screen) bar(bar []Segment, columns int) string {
	text, used := "", 0
	for i, n := range cells(bar, columns) {
		text, used = text+s.paint(bar[i].Tone, strings.Repeat("■", n)), used+n
	}
	return text + s.paint(Faint, strings.Repeat("·", columns-used))
}

func (s *screen) section(section Section) {
	s.heading(section.Title)
	s.wrap("  ", "  ", Plain, section.Lead)
	label, bar, value := s.columns*11/40, s.columns/5, 5
	if section.Tasks {
		value = 7
		label = s.columns - bar - value - 4
	}
	for _, row := range section.Rows {
		text := "  " + pad(row.label(label), label) + " " + s.bar(row.Bar, bar) + " " + gap(row.Value, value) + s.paint(bold, row.Value)
		if !section.Tasks {
			text += " " + s.change(row.Change)
		}
		detail := row.Detail
		aside, padded := wording.Line(wording.Join(", ", row.Aside, row.Tag)), pad(text, label+bar+value+len("     ^ was 100%"))+" "
		if detail == "" && ansi.StringWidth(padded+aside) <= s.columns {
			text = padded + s.paint(Faint, aside)
		} else {
			detail = wording.Join(" · ", detail, aside)
		}
		s.line(text)
		s.wrap("    ", "    ", Faint, detail)
		s.wrap("    ", "    ", Faint, row.Origin)
	}
	s.wrap("  ", "  ", Faint, section.Foot)
}

// label cuts a path at its start, since its end says more.
func (r Row) label(columns int) string {
	text := wording.Line(r.Label)
	if !r.Code || !strings.Contains(text, "/") || ansi.StringWidth(text) <= columns {
		return wording.Clip(text, columns)
	}
	cut := ansi.TruncateLeft(text, ansi.StringWidth(text)-columns+1, "…")
	if ansi.StringWidth(cut) > columns {
		// The cut fell inside a wide character.
		return ansi.TruncateLeft(text, ansi.StringWidth(text)-columns+2, "…")
	}
	return cut
}

func (s *screen) advice(number int, a Advice) {
	const inset = "     "
	if number > 1 {
		s.line("")
	}
	title := a.Title
	if a.Tag != "" {
		title += " (" + a.Tag + ")"
	}
	s.wrap(s.paint(a.Tone, fmt.Sprintf("%3d. ", number)), inset, bold, title)
	for _, evidence := range a.Evidence {
		s.wrap(inset, inset, Plain, evidence)
	}
	if a.Old != "" {
		s.wrap(inset, inset, Faint, "It now reads: "+a.Old)
	}
	s.wrap(inset, inset, Faint, a.Where)
	if a.Language != "toml" {
		// With this hang, the lines paste into Markdown as one item.
		s.wrap(inset+"  ", inset+"    ", Good, a.Code)
		return
	}
	for row := range strings.Lines(a.Code) {
		s.line(inset + "  " + s.paint(Good, wording.Printable(strings.TrimSuffix(row, "\n"))))
	}
}
