package plan

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"guard/interceptors/checksum"
	"guard/recorder/notes/document"
)

// Check is one line under Verification: a command, or a person's word.
type Check struct {
	Line int `json:"line"`
	// Text is the line as it stands, less its bullet.
	Text string `json:"text"`
	// Command is "" for a person's word.
	Command string  `json:"command,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Date and Tree say when guard ran the command, and on which files.
	Date string `json:"date,omitempty"`
	Tree string `json:"tree,omitempty"`

	// The bytes of the file from start to end hold guard's result, or would.
	start, end int
	// block is set for commands in a fenced block.
	block bool
}

// Unrun reports whether an open check holds code that guard does not take for
// a command, though its writer may have meant it as one.
func (c Check) Unrun() bool {
	return c.Command == "" && c.Outcome != Pass && (c.block || strings.Contains(c.Text, "`"))
}

// Outcome is where a check stands.
type Outcome string

// The outcomes.
const (
	Pass Outcome = "pass"
	Fail Outcome = "fail"
	// Pending is a command that guard has not run as it now stands, or a
	// person's word that is not a pass.
	Pending Outcome = "pending"
)

const resultMark = " — "

// result is what guard writes after a command. The digest of the command keeps
// a pass from outliving an edit to its line.
func (c Check) result() string {
	return fmt.Sprintf("%s%s (%s, tree %s, cmd %s)", resultMark, c.Outcome, c.Date, c.Tree, checksum.Of(c.Command)[:4])
}

func readChecks(lines []document.Line) []Check {
	checks := []Check{}
	// An item nested under a command is a note on it, unless it has a label.
	commandIndent := -1
	for i, line := range lines {
		if opensScript(line) {
			checks = append(checks, Check{Line: line.Number, Text: "commands in a fenced block", Outcome: Pending, block: true})
		}
		if line.Kind != document.Item && line.Kind != document.Prose || line.Text == "" {
			continue
		}
		check := Check{Line: line.Number, Text: line.Text, Outcome: Pending}
		if check.readCommand(line) {
			checks, commandIndent = append(checks, check), line.Indent
			continue
		}
		_, value, labelled := document.Label(line.Text)
		switch {
		case line.Kind == document.Prose && !isBareWord(line) && !isTableRow(lines[i:]):
		case commandIndent >= 0 && line.Indent >= commandIndent+2 && !labelled && line.Box == document.NoBox:
		case value == "" && line.Box == document.NoBox && slices.ContainsFunc(children(lines[i:]), isItem):
			commandIndent = -1
		default:
			if check.Text = wrapped(lines[i:]); passes(check.Text, line.Box) {
				check.Outcome = Pass
			}
			checks = append(checks, check)
		}
	}
	return checks
}

// opensScript is true of the first fence of a block of shell that stands by
// itself. Passing over it would let a plan close with its tests never run. A
// block that is indented under an item is a note on that item.
func opensScript(line document.Line) bool {
	language := strings.TrimLeft(line.Text, "`~")
	return line.Kind == document.Code && line.Indent < 2 && language != line.Text &&
		slices.Contains([]string{"sh", "bash", "zsh", "shell"}, strings.ToLower(strings.TrimSpace(language)))
}

func isItem(line document.Line) bool { return line.Kind == document.Item }

// isBareWord is true of "mobile: pending" with no bullet, but not of a remark.
func isBareWord(line document.Line) bool {
	label, value, _ := document.Label(line.Text)
	remark := slices.Contains([]string{"note", "notes", "注", "注意", "备注", "说明"}, document.Key(label)) || len(strings.Fields(label)) > 3
	return line.Indent < 2 && value != "" && (isStatus(value) || !remark)
}

// isTableRow is true of a table's rows below its head.
func isTableRow(lines []document.Line) bool {
	rule := func(l document.Line) bool { return l.Text != "" && strings.Trim(l.Text, "|-: ") == "" }
	return strings.HasPrefix(lines[0].Text, "|") && !rule(lines[0]) && (len(lines) == 1 || !rule(lines[1]))
}

// readCommand accepts "label: `command`", "Run `command`" and a command alone.
// Code that stands in a sentence is only being mentioned, and is never run.
func (c *Check) readCommand(line document.Line) bool {
	text := line.Text
	c.end = line.Offset + len(strings.TrimRightFunc(line.Raw, unicode.IsSpace))
	c.start = c.end
	var written Check
	var suffix string
	if at := strings.LastIndex(text, resultMark); at >= 0 {
		words := strings.FieldsFunc(text[at+len(resultMark):], func(r rune) bool { return strings.ContainsRune(" (),", r) })
		if len(words) == 6 && words[2] == "tree" && words[4] == "cmd" {
			written = Check{Outcome: Outcome(words[0]), Date: words[1], Tree: words[3]}
			text, suffix = text[:at], text[at:]
		} else if isBareStatus(text[at+len(resultMark):]) && strings.HasSuffix(text[:at], "`") {
			// A word typed in the result's place would otherwise stand beside it, and may say the opposite.
			text, suffix = text[:at], text[at:]
		}
	}
	before, command, after := codeSpan(text)
	if command == "" || isBareStatus(command) || !introduces(before) || !concludes(after) {
		return false
	}
	c.Command, written.Command = command, command
	if at := strings.LastIndex(line.Raw, resultMark); suffix != "" && at >= 0 {
		c.start = line.Offset + at
	}
	if suffix == written.result() && (written.Outcome == Pass || written.Outcome == Fail) {
		c.Outcome, c.Date, c.Tree = written.Outcome, written.Date, written.Tree
	}
	return true
}

func codeSpan(text string) (before, code, after string) {
	at := strings.IndexByte(text, '`')
	if at < 0 {
		return text, "", ""
	}
	rest := strings.TrimLeft(text[at:], "`")
	code, after, closed := strings.Cut(rest, text[at:len(text)-len(rest)])
	if !closed {
		return text, "", ""
	}
	return text[:at], strings.TrimSpace(code), after
}

func introduces(before string) bool {
	if at := strings.LastIndexAny(before, ":："); at >= 0 {
		before = before[at:]
	}
	return !strings.Contains(before, "|") && slices.Contains([]string{"", "run", "运行", "执行"}, document.Key(before))
}

func concludes(after string) bool {
	after = strings.TrimSpace(after)
	remark := strings.TrimLeft(after, "(（—–-→#")
	return !strings.Contains(after, "`") && (document.Key(after) == "" || remark != after || isStatus(after))
}
