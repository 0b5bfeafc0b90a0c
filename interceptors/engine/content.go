package engine

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"guard/interceptors"
	"guard/interceptors/shell"
)

const (
	// maxRead is the largest file whose text is judged.
	maxRead = 8 << 20
	// linesShown is how many offending lines a refusal quotes.
	linesShown = 3
)

// readText returns "" for a file that is absent, and false for one that is not
// to be read: a pipe would hang, and a huge file is not source.
func readText(path string) (string, bool) {
	info, err := os.Stat(path)
	if err != nil {
		return "", true
	}
	if !info.Mode().IsRegular() || info.Size() > maxRead {
		return "", false
	}
	text, err := os.ReadFile(path)
	return string(text), err == nil
}

// texts returns a file's text before and after a change, where both are known.
func (j *judgement) texts(c *change) (before, after string, known bool) {
	switch {
	case c.unknown || c.to != "":
		return "", "", false
	case c.op == interceptors.Delete:
	case c.content != nil:
		after = *c.content
	case c.from != "" && exists(c.from):
		if after, known = readText(c.from); !known {
			return "", "", false
		}
	default:
		return "", "", false
	}
	before, known = j.textBefore(c)
	return before, after, known
}

// textBefore returns what a file held before the action.
func (j *judgement) textBefore(c *change) (string, bool) {
	if j.past() {
		return *cmp.Or(j.action.Before, new("")), true
	}
	return readText(c.path)
}

// changesNothing reports whether a write leaves a file as it is, as a search and
// replace over the whole project does with most. A line that names the file or
// its folder means to change it, and is judged by that.
func (j *judgement) changesNothing(c *change) bool {
	if c.op != interceptors.Modify || j.past() {
		return false
	}
	if !j.syscall() {
		named := func(name string) bool { return strings.Contains(j.action.Line, name) }
		if c.cmd == nil || c.cmd.Program != "sed" || slices.ContainsFunc(strings.Split(j.display(c.place), "/"), named) {
			return false
		}
	}
	before, after, known := j.texts(c)
	return known && before == after
}

func (j *judgement) contentFinding(r *rule, c *change) finding {
	if c.from != "" && c.op == interceptors.Create && c.content == nil {
		// A file that only changes its name brings nothing new.
		if source := j.at(*c, c.from); source.entry.Tracked && r.reaches(&source) {
			if text, _ := readText(c.from); len(onlyIn(text, "", r.Adds, "")) > 0 {
				j.leave(interceptors.MovedContent, c.path, text)
			}
			return finding{}
		}
	}
	before, after, known := j.texts(c)
	if text, moved := j.ledger.trace(interceptors.MovedContent, c.path); moved && j.past() && before == "" {
		before = text
	}
	if r.builtin() && (!known || before == after) {
		before, after = substitutions(c.cmd)
	}
	lines := append(onlyIn(after, before, r.Adds, "adds: "), onlyIn(before, after, r.Removes, "removes: ")...)
	return finding{holds: len(lines) > 0, detail: strings.Join(lines[:min(len(lines), linesShown)], "\n")}
}

var substitution = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bs/((?:[^/\\]|\\.)*)/((?:[^/\\]|\\.)*)/|\bs\|([^|]*)\|([^|]*)\|`)
})

// substitutions returns what a sed or perl command looks for and what it puts
// there, a line each. That shows what it is for where its result cannot be
// worked out.
func substitutions(cmd *shell.Command) (sought, put string) {
	if cmd == nil || cmd.Program != "sed" && cmd.Program != "perl" {
		return "", ""
	}
	plain := strings.NewReplacer(`\1`, "it", `$1`, "it", `&`, "it", `\b`, "", `\`, "")
	for _, arg := range cmd.Args {
		for _, parts := range substitution().FindAllStringSubmatch(arg.Text, -1) {
			sought += plain.Replace(parts[1]+parts[3]) + "\n"
			put += plain.Replace(parts[2]+parts[4]) + "\n"
		}
	}
	return sought, put
}

// onlyIn returns the matching lines that text has and other lacks. A line that
// was only moved or formatted is in both.
func onlyIn(text, other string, pattern *regexp.Regexp, label string) []string {
	if pattern == nil {
		return nil
	}
	matches := func(line string) bool { return pattern.MatchString(strings.TrimRight(line, "\r\n")) }
	spare := map[string]int{}
	for line := range strings.Lines(other) {
		if matches(line) {
			spare[unformatted(line)]++
		}
	}
	var found []string
	for line := range strings.Lines(text) {
		if !matches(line) {
			continue
		}
		bare := unformatted(line)
		if spare[bare]--; spare[bare] < 0 {
			found = append(found, label+interceptors.Shorten(strings.TrimSpace(line)))
		}
	}
	return found
}

// unformatted drops the characters that formatters add, remove and swap.
func unformatted(line string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\r\n'\";,", r) {
			return -1
		}
		return r
	}, line)
}
