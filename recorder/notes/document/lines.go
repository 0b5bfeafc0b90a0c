package document

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Kind is the part that a line plays.
type Kind int

// The kinds of line.
const (
	Blank Kind = iota
	Prose
	Heading
	Item
	// Code is in a fenced block, or is one of its fences.
	Code
	// Unseen is not shown to a reader: comments, front matter and rules.
	Unseen
)

// Box is the state of a list item's check box.
type Box int

// The states of a box.
const (
	NoBox Box = iota
	Unticked
	Ticked
)

// Line is one line of a Markdown text.
type Line struct {
	// Number counts from 1, and Offset is where Raw starts in the text.
	Number, Offset int
	// Raw is the line without its ending.
	Raw string
	// Text is [Line.Plain] without indent, heading marks, bullet and box.
	Text string
	Kind Kind
	// Level is a heading's, from 1.
	Level  int
	Indent int
	Box    Box
	// Closes is set on the last line of a fenced block.
	Closes bool
}

// Plain is Raw without the colour codes of text that was copied from a terminal.
func (l *Line) Plain() string {
	if strings.IndexByte(l.Raw, ansi.ESC) < 0 {
		return l.Raw
	}
	return ansi.Strip(l.Raw)
}

// Lines splits a text, whatever its line endings, and says what each line is.
func Lines(text string) []Line {
	lines := split(text)
	start := frontMatterEnd(lines)
	for i := range start {
		lines[i].Kind = Unseen
	}
	var open fence
	var inComment bool
	for i := start; i < len(lines); i++ {
		line := &lines[i]
		switch {
		case open.depth > 0:
			line.Kind = Code
			line.Closes = open.take(line.Text)
		case inComment || strings.HasPrefix(line.Text, "<!--"):
			line.Kind, inComment = Unseen, !strings.Contains(line.Text, "-->")
		case opensFence(line.Text) != "":
			line.Kind, open = Code, newFence(line.Text)
		case isRule(line.Text):
			line.Kind = Unseen
			underline(lines[:i], line.Text)
		default:
			line.classify()
		}
	}
	return lines
}

func split(text string) []Line {
	lines := make([]Line, 0, strings.Count(text, "\n")+1)
	rest := strings.TrimPrefix(text, byteOrderMark)
	offset := len(text) - len(rest)
	// Markdown also lets a lone CR end a line. One byte for another keeps the offsets.
	if strings.Count(rest, "\r") > strings.Count(rest, "\r\n") {
		rest = strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(rest)
	}
	for whole := range strings.Lines(rest) {
		line := Line{Number: len(lines) + 1, Offset: offset, Raw: strings.TrimRight(whole, "\r\n")}
		plain := line.Plain()
		margin := plain[:len(plain)-len(strings.TrimLeft(plain, " \t\u3000"))]
		line.Text, line.Indent = strings.TrimSpace(plain), len(margin)+3*strings.Count(margin, "\t")
		lines = append(lines, line)
		offset += len(whole)
	}
	return lines
}

// fence is a fenced block that is being read.
type fence struct {
	marks string
	// nests is set for a sample of Markdown. People put blocks inside one without
	// making its own fence longer.
	nests bool
	depth int
}

func newFence(text string) fence {
	marks := opensFence(text)
	language := strings.ToLower(strings.TrimSpace(text[len(marks):]))
	return fence{marks, language == "md" || language == "markdown", 1}
}

func (f *fence) take(text string) (closes bool) {
	switch {
	case !strings.HasPrefix(text, f.marks):
	case strings.Trim(text, f.marks[:1]) == "":
		f.depth--
	case f.nests && opensFence(text) != "":
		f.depth++
	}
	return f.depth == 0
}

func opensFence(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if strings.Contains(info, "`") {
		return ""
	}
	return text[:len(text)-len(info)]
}

func isRule(text string) bool {
	return len(text) >= 3 && strings.IndexByte("-=*_", text[0]) >= 0 && strings.Trim(text, text[:1]+" ") == ""
}

// underline makes a heading of a lone line that a rule stands under. People
// also put a rule right below a labelled line, and mean no heading by it.
func underline(before []Line, rule string) {
	last := len(before) - 1
	level := strings.IndexByte("=-", rule[0]) + 1
	if last < 0 || level == 0 || before[last].Kind != Prose || last > 0 && before[last-1].Kind != Blank {
		return
	}
	if _, _, labelled := Label(before[last].Text); !labelled || startsWithDate(before[last].Text) {
		before[last].Kind, before[last].Level = Heading, level
	}
}

func (l *Line) classify() {
	if l.Text == "" {
		return
	}
	l.Kind = Prose
	title := strings.TrimLeft(l.Text, "#")
	// The space after the marks is often left out. After a single one, that may be #123 or #tag.
	if level := len(l.Text) - len(title); level >= 1 && level <= 6 && l.Indent < 4 &&
		(title == "" || title[0] == ' ' || title[0] == '\t' || title[0] >= 0x80 || level > 1 || startsWithYear(title)) {
		l.Kind, l.Level, l.Text = Heading, level, strings.TrimSpace(title)
		if open := strings.TrimRight(l.Text, "#"); strings.HasSuffix(open, " ") {
			l.Text = strings.TrimSpace(open)
		}
	} else if rest, ok := cutBullet(l.Text); ok {
		l.Kind = Item
		l.Box, l.Text = cutBox(rest)
	}
}

func startsWithYear(text string) bool {
	_, rest := number(text)
	dated := strings.HasPrefix(rest, "年") || len(rest) > 1 && strings.ContainsAny(rest[:1], "-/.") && isDigit(rest[1])
	return dated && len(text)-len(rest) == 4
}

func cutBullet(text string) (string, bool) {
	rest := strings.TrimLeft(text, "0123456789")
	marks := []string{"-", "*", "+", "•"}
	if len(rest) < len(text) {
		if after, ok := strings.CutPrefix(rest, "、"); ok {
			return strings.TrimSpace(after), true
		}
		marks = []string{".", ")"}
	}
	for _, mark := range marks {
		if after, ok := strings.CutPrefix(rest, mark); ok {
			if trimmed := strings.TrimSpace(after); after == "" || trimmed != after {
				return trimmed, true
			}
		}
	}
	return "", false
}

func cutBox(text string) (Box, string) {
	rest, opens := strings.CutPrefix(text, "[")
	mark, rest, closes := strings.Cut(rest, "]")
	if opens && closes && !strings.HasPrefix(rest, "(") {
		switch strings.TrimSpace(mark) {
		case "x", "X", "✓", "✔", "√":
			return Ticked, strings.TrimSpace(rest)
		case "", "-", "~", "/", "!", "?", ">":
			return Unticked, strings.TrimSpace(rest)
		}
	}
	return NoBox, text
}

// Join returns what a reader sees of some lines, as they were written.
func Join(lines []Line) string {
	var out strings.Builder
	for _, line := range lines {
		if line.Kind != Unseen {
			out.WriteString(line.Plain())
			out.WriteByte('\n')
		}
	}
	return Clean(out.String())
}
