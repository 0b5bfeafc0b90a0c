package document

import "slices"

// AppendItem adds a list item at the end of the section with this heading, which it makes if need
// be, or at the end of the text for "". Every byte that was there stays.
func AppendItem(text, heading, item string) string {
	newline, lines := Newline(text), Lines(text)
	start := slices.IndexFunc(lines, func(l Line) bool { return l.Kind == Heading && heading != "" && l.Text == heading })
	if next := slices.IndexFunc(lines[start+1:], func(l Line) bool { return l.Kind == Heading }); start >= 0 && next >= 0 {
		lines = lines[:start+1+next]
	}
	for len(lines) > 0 && lines[len(lines)-1].Kind == Blank {
		lines = lines[:len(lines)-1]
	}
	added := "- " + OneLine(item)
	opens := heading != "" && start < 0
	if opens {
		added = "## " + heading + newline + newline + added
	}
	if len(lines) == 0 {
		return text + added + newline
	}
	last := lines[len(lines)-1]
	if opens || last.Kind != Item && last.Indent == 0 {
		added = newline + added
	}
	end := last.Offset + len(last.Raw)
	if end == len(text) {
		text += newline
	}
	return text[:end] + newline + added + text[end:]
}
