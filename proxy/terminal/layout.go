package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
)

const (
	// labelWidth fits the longest verb, with a space on each side.
	labelWidth = 8
	// Below these sizes the panel uses short words and leaves out blank lines.
	roomyCols = 60
	roomyRows = 14
	// From this height each answer has a line of its own.
	tallRows = 20
	// maxCols keeps lines readable in a wide window.
	maxCols = 120
)

// palette holds SGR parameters. The zero value writes plain text.
type palette struct{ title, strong, faint, loss, added, removed string }

func paint(style, text string) string {
	if style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

// layout sets a dialog for one window.
type layout struct {
	palette
	cols, rows int
}

// panel returns at most rows lines, each narrower than cols. The last is the
// line being typed on.
func (l layout) panel(d *dialog) []string {
	head := []string{l.heading(d)}
	foot := []string{l.shortChoices(d), l.answerLine(d)}
	switch {
	case l.rows >= roomyRows:
		head = append(head, "")
		foot = slices.Concat([]string{""}, l.choices(d), []string{l.deadline(d), "", l.answerLine(d)})
	case l.rows < 6:
		head = nil
	}
	lines := slices.Concat(head, l.window(d, max(1, l.rows-len(head)-len(foot))), foot)
	lines = lines[max(0, len(lines)-l.rows):]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, max(1, l.cols-1), "")
	}
	return lines
}

func (l layout) heading(d *dialog) string {
	agent := wording.Printable(cmp.Or(d.Agent, "the agent"))
	text := " guard: " + agent + " needs your approval"
	if ansi.StringWidth(text) >= l.cols {
		text = " guard: approve?"
	}
	if l.title != "" {
		text += strings.Repeat(" ", max(0, l.cols-1-ansi.StringWidth(text)))
	}
	return paint(l.title, text)
}

// window returns the part of the body that fits, and keeps d.scroll in range.
func (l layout) window(d *dialog, room int) []string {
	subject, rule, why := l.subject(d), l.field("Rule", d.Rule, ""), l.field("Why", d.Why, "")
	stakes := slices.Concat(l.list("Loses", d.Loses, l.loss), l.field("Copy", d.Copy, ""), l.list("Files", d.Files, ""))
	body := slices.Concat(subject, rule, why, stakes)
	// Neither a long script nor a long reason may push what is at stake out of sight.
	switch {
	case len(body) <= room:
	case len(subject) > room/2 && len(body)-len(subject) < room-2:
		body = slices.Concat(rule, why, stakes, subject)
	default:
		body = slices.Concat(subject, rule, stakes, why)
	}
	if body = append(body, l.diff(d)...); len(body) <= room {
		d.scroll = 0
		return body
	}
	shown := max(1, room-1)
	d.scroll = min(max(d.scroll, 0), len(body)-shown)
	lines := slices.Clone(body[d.scroll : d.scroll+shown])
	if room > 1 {
		more := fmt.Sprintf(" lines %d-%d of %d; arrow keys scroll", d.scroll+1, d.scroll+shown, len(body))
		if len(more) >= l.cols {
			more = fmt.Sprintf(" %d more: up, down", len(body)-shown)
		}
		lines = append(lines, paint(l.loss, more))
	}
	return lines
}

func (l layout) subject(d *dialog) []string {
	verb := wording.Printable(cmp.Or(d.Verb, "run"))
	return l.field(strings.ToUpper(verb[:1])+verb[1:], d.Subject, l.strong)
}

func (l layout) list(label string, items []string, style string) []string {
	return l.field(label, strings.Join(lists.Map(items, wording.Printable), ", "), style)
}

func (l layout) diff(d *dialog) []string {
	var lines []string
	label := "Diff"
	for line := range strings.Lines(d.Diff) {
		style := l.faint
		switch line[0] {
		case '+':
			style = l.added
		case '-':
			style = l.removed
		}
		line = strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t", "    ")
		lines, label = append(lines, l.field(label, line, style)...), ""
	}
	return lines
}

// field sets text beside its label. Every line of it is indented, so that none
// can pass for another field.
func (l layout) field(label, text, style string) []string {
	indent := max(labelWidth, len(label)+2)
	var lines []string
	for line := range strings.Lines(text) {
		line = wording.Printable(strings.TrimSuffix(line, "\n"))
		for _, part := range wrap(line, max(4, min(l.cols, maxCols)-indent-1)) {
			lines = append(lines, paint(l.faint, fmt.Sprintf(" %-*s", indent-1, label))+paint(style, part))
			label = ""
		}
	}
	return lines
}

// wrap breaks at spaces where it can. Unlike ansi.Wrap it never breaks a word at
// a hyphen, which would part a flag from its dashes.
func wrap(text string, width int) []string {
	var lines []string
	line := ""
	for word := range strings.SplitAfterSeq(text, " ") {
		if line != "" && ansi.StringWidth(line+strings.TrimSuffix(word, " ")) > width {
			lines, line = append(lines, strings.TrimSuffix(line, " ")), ""
		}
		if line += word; ansi.StringWidth(strings.TrimSuffix(line, " ")) > width {
			parts := strings.Split(ansi.Hardwrap(line, width, true), "\n")
			lines, line = append(lines, parts[:len(parts)-1]...), parts[len(parts)-1]
		}
	}
	return append(lines, line)
}

func (l layout) choices(d *dialog) []string {
	if l.cols < roomyCols || l.rows < tallRows {
		return []string{l.shortChoices(d)}
	}
	choice := func(letter, text string) string { return " " + paint(l.strong, letter) + " " + wording.Printable(text) }
	lines := []string{choice("y", "allow "+cmp.Or(d.YesCovers, "once")), choice("a", "allow this rule for the session")}
	if d.ProjectCovers != "" {
		lines = append(lines, choice("p", "always in this project: "+d.ProjectCovers))
	}
	return append(lines, choice("n", "refuse; n REASON tells "+cmp.Or(d.Agent, "the agent")+" why"))
}

func (l layout) shortChoices(d *dialog) string {
	words := []string{"y yes", "a session", "p project", "n no"}
	if l.cols >= roomyCols {
		words = []string{"y allow", "a this session", "p this project", "n [REASON] refuse"}
	}
	var line string
	for _, word := range words {
		if word[0] != 'p' || d.ProjectCovers != "" {
			line += "  " + paint(l.strong, word[:1]) + word[1:]
		}
	}
	return line[1:]
}

func (l layout) deadline(d *dialog) string {
	clock := d.deadline.Local().Format("15:04:05")
	if l.cols < roomyCols {
		return paint(l.faint, " Refused at "+clock)
	}
	return paint(l.faint, " With no answer by "+clock+", guard refuses.")
}

func (l layout) answerLine(d *dialog) string {
	switch {
	case !d.listening && l.cols < roomyCols:
		return paint(l.faint, " One moment... ")
	case !d.listening:
		return paint(l.faint, " Waiting for the keyboard to be quiet... ")
	}
	label := " Answer, then Enter: "
	switch {
	case l.cols < roomyCols:
		label = " Answer, Enter: "
	case d.puzzled && d.ProjectCovers != "":
		label = " Answer y, a, p or n, then Enter: "
	case d.puzzled:
		label = " Answer y, a or n, then Enter: "
	}
	// A long reason scrolls, so that what is being typed stays in sight.
	typed := wording.Printable(strings.ToValidUTF8(d.typed, ""))
	if over := len(label) + ansi.StringWidth(typed) + 2 - l.cols; over > 0 {
		typed = ansi.TruncateLeft(typed, over+1, "…")
	}
	return label + typed
}
