package memory

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/recorder/notes/document"
)

// draft is an entry that is still being read.
type draft struct {
	lines  []document.Line
	title  string
	date   string
	values [fieldCount]string
	has    [fieldCount]bool
	// level is that of the entry's heading, and 0 where it has none.
	level int
	// loose is set where a list item with no label begins the next entry.
	loose   bool
	chinese bool
}

func (d *draft) hasFields() bool { return slices.Contains(d.has[:], true) }

type parser struct {
	entries []Entry
	draft   draft
	// open is the field that an unlabelled line continues; under a label of
	// its own, it takes in whole paragraphs and lists.
	open  field
	block bool
	// dates holds the date of the enclosing heading of each level.
	dates [7]string
	// columns holds the fields of the table that is being read.
	columns []field
}

// Parse returns the entries of a MEMORY.md in the order of the file. An entry
// begins at a heading, a dated list item, a second "Decision:" or a table row.
func Parse(text string) []Entry {
	var p parser
	for _, line := range document.Lines(text) {
		if !strings.HasPrefix(line.Text, "|") {
			p.columns = nil
		}
		switch {
		case line.Kind == document.Heading:
			p.heading(line)
		case line.Kind == document.Prose && p.row(line):
			continue
		case line.Kind == document.Item, line.Kind == document.Prose:
			p.content(line)
		case !p.block:
			p.open = noField
		}
		p.draft.lines = append(p.draft.lines, line)
	}
	p.begin(draft{})
	return p.entries
}

func (p *parser) heading(line document.Line) {
	label, value, labelled := document.Label(unbracket(line.Text))
	if !labelled {
		label = line.Text
	}
	f := fieldNamed(label)
	below := p.draft.level > 0 && line.Level > p.draft.level || p.draft.has[decisionField] && value == ""
	if f != noField && below && !p.draft.has[f] {
		p.set(f, label, value)
		return
	}
	clear(p.dates[line.Level:])
	date, title, _ := cutDate(line.Text)
	p.begin(draft{level: line.Level, date: cmp.Or(date, p.inherited()), loose: date != "" && title == ""})
	p.dates[line.Level] = date
	if f == decisionField && value == "" {
		p.set(f, label, "")
	} else if label, value, _ := document.Label(unbracket(title)); fieldNamed(label) == decisionField {
		p.draft.title, p.draft.chinese = value, !isASCII(document.Key(label))
	} else {
		p.draft.title = title
	}
}

func (p *parser) content(line document.Line) {
	text := line.Text
	top := line.Indent < 2 && !p.block
	if date, rest, leads := cutDate(text); leads && top && (p.draft.level == 0 || !p.draft.hasFields()) {
		p.begin(draft{date: date, loose: true})
		text = rest
	} else if line.Kind == document.Item && top && p.beginsEntry(text) {
		p.begin(draft{date: cmp.Or(date, p.inherited()), loose: true})
		text = rest
	}
	for _, part := range sentence(text) {
		p.part(part, line)
	}
}

// beginsEntry reports whether a list item is the next of a day's decisions.
func (p *parser) beginsEntry(text string) bool {
	label, _, labelled := document.Label(unbracket(text))
	isField := labelled && (fieldNamed(label) != noField || p.draft.hasFields() && utf8.RuneCountInString(label) <= 12)
	return p.draft.loose && !isField && (p.draft.title != "" || p.draft.hasFields())
}

func (p *parser) part(text string, line document.Line) {
	label, value, labelled := document.Label(text)
	if !labelled && strings.HasPrefix(text, "**") {
		label = text
	}
	f := fieldNamed(label)
	switch {
	case f != noField:
		// A field that comes again, or a date after a whole entry, is the next entry's.
		if p.draft.has[f] && (f == decisionField || f == dateField) {
			p.begin(draft{date: p.inherited(), loose: p.draft.loose})
		}
		p.set(f, label, value)
	case labelled && p.draft.hasFields() && line.Indent < 2 && utf8.RuneCountInString(label) <= 24 &&
		(!p.block || value == "" || line.Kind == document.Prose && strings.HasPrefix(text, "**")):
		p.open, p.block = noField, false
	case p.open != noField && (p.block || line.Kind == document.Prose || line.Indent >= 2):
		p.draft.values[p.open] += "\n" + text
	case p.draft.title == "" && !p.draft.has[decisionField]:
		p.draft.title = text
	}
}

func (p *parser) set(f field, label, value string) {
	p.draft.has[f], p.open, p.block = true, f, value == ""
	p.draft.values[f] += "\n" + value
	p.draft.chinese = p.draft.chinese || !isASCII(document.Key(label))
}

// row reads a line of a table that has a column of decisions.
func (p *parser) row(line document.Line) bool {
	if !strings.HasPrefix(line.Text, "|") {
		return false
	}
	cells := strings.Split(strings.Trim(line.Text, "|"), "|")
	if p.columns == nil {
		for _, cell := range cells {
			p.columns = append(p.columns, fieldNamed(cell))
		}
	} else if slices.Contains(p.columns, decisionField) && strings.Trim(line.Text, "|-: ") != "" {
		p.begin(draft{date: p.inherited(), lines: []document.Line{line}})
		for i, cell := range cells[:min(len(cells), len(p.columns))] {
			p.draft.has[p.columns[i]], p.draft.values[p.columns[i]] = true, cell
		}
		p.begin(draft{})
	}
	return slices.Contains(p.columns, decisionField)
}

func (p *parser) inherited() string {
	for _, date := range slices.Backward(p.dates[:]) {
		if date != "" {
			return date
		}
	}
	return ""
}

// begin ends the entry that is being read, and starts the next.
func (p *parser) begin(next draft) {
	if entry, ok := p.draft.entry(); ok {
		p.entries = append(p.entries, entry)
	}
	if next.lines == nil {
		next.lines = p.draft.lines[:0]
	}
	p.draft, p.open, p.block = next, noField, false
}

func (d *draft) entry() (Entry, bool) {
	value := func(f field) string { return document.OneLine(d.values[f]) }
	text := document.Join(d.lines)
	entry := Entry{
		Decision: cmp.Or(value(decisionField), d.title), Why: cmp.Or(value(whyField), value(contextField)),
		Affects: value(affectsField), Files: splitFiles(d.values[filesField]),
		Text: text, rawUntil: value(untilField), chinese: d.chinese,
	}
	written, _, _ := document.FindDate(value(dateField))
	entry.Date = cmp.Or(written, d.date)
	entry.Until, _, _ = document.FindDate(entry.rawUntil)
	entry.Note = entry.Date == "" && !d.has[decisionField] && !d.has[whyField] && !d.has[affectsField]
	entry.Retired = retired(value(statusField)) || withdrawn(d.title, text) || withdrawn(entry.Decision, text)
	if entry.Retired && strings.Count(entry.Decision, strike) == 1 {
		entry.Decision = strike + entry.Decision
	}
	bareHeading := d.level > 0 && !strings.Contains(text, "\n")
	// People keep an empty form in the file, to copy from.
	blankForm := entry.Date == "" && d.hasFields() && strings.Trim(strings.Join(d.values[:], ""), " \n.…") == ""
	if entry.Decision == "" || bareHeading && entry.Note || blankForm {
		return Entry{}, false
	}
	first := slices.IndexFunc(d.lines, func(l document.Line) bool { return l.Kind != document.Blank && l.Kind != document.Unseen })
	entry.Line = d.lines[max(first, 0)].Number
	return entry, true
}

func isASCII(text string) bool { return utf8.RuneCountInString(text) == len(text) }
