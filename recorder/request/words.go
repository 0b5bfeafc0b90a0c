package request

import (
	"slices"
	"strings"

	"guard/recorder/notes/prose"
)

const (
	// A run of more lines than shortRun is output, unless it reads as sentences or a
	// list. One of more than longRun is output in any case, as is a line past longestLine.
	shortRun, longRun = 5, 20
	longestLine       = 2000
	// mostTyped is more than anybody types. Of a longer prompt, only the two ends are read.
	mostTyped = 16 << 10
)

// OwnWords returns what the person wrote in a prompt: no fenced or quoted block,
// no part that an agent or editor added in tags, and no run of output. It reads
// the text once, and what it returns is short.
func OwnWords(prompt string) string {
	prompt = strings.TrimLeft(prompt, "\ufeff \r\n")
	if FromHook(prompt) {
		return ""
	}
	var r sifter
	for line := range strings.SplitSeq(prompt, "\n") {
		if line == "" {
			r.endRun()
		} else {
			r.take(strings.TrimRight(line, " \r"))
		}
	}
	r.endRun()
	if r.size > mostTyped {
		r.kept = slices.DeleteFunc([]string{r.kept[0], r.last}, func(text string) bool { return len(text) > mostTyped/2 })
	}
	return strings.Join(r.kept, "\n\n")
}

// sifter keeps the paragraphs of a prompt that a person typed.
type sifter struct {
	kept []string
	last string
	size int
	// run holds the open paragraph's lines, up to one more than longRun.
	run []string
	// closer ends the fenced or tagged block that is open.
	closer string
}

func (r *sifter) take(line string) {
	text := strings.TrimSpace(line)
	if r.closer != "" {
		if strings.HasPrefix(text, r.closer) || strings.HasSuffix(text, r.closer) {
			r.closer = ""
		}
		return
	}
	before, closer := opensBlock(text)
	if closer != "" {
		line, text = before, before
	}
	if text != "" && len(r.run) <= longRun {
		r.run = append(r.run, line)
	}
	if text == "" || closer != "" {
		r.endRun()
	}
	r.closer = closer
}

// opensBlock returns what will close the block that a line opens, and the text before it.
func opensBlock(line string) (before, closer string) {
	if len(line) < len("```") {
		return "", ""
	}
	for _, fence := range [...]string{"```", "~~~", `"""`} {
		if before, rest, found := strings.Cut(line, fence); found {
			if after := strings.TrimLeft(rest, fence[:1]); !strings.Contains(after, fence) {
				return before, fence + rest[:len(rest)-len(after)]
			}
		}
	}
	end := strings.IndexAny(line, " >")
	if !strings.HasPrefix(line, "<") || end < 2 || line[1] == '/' || line[1] == '!' || strings.HasSuffix(line, "/>") {
		return "", ""
	}
	if closer = "</" + line[1:end] + ">"; strings.Contains(line, closer) {
		return "", ""
	}
	return "", closer
}

func (r *sifter) endRun() {
	run := r.run
	if len(run) == 0 {
		return
	}
	r.run = r.run[:0]
	if len(run) > longRun || len(run) > shortRun && !readsAsProse(run) {
		// The line that introduces a paste is the person's.
		if run = run[:1]; !endsIn(run[0], ":?") {
			return
		}
	}
	if run = slices.DeleteFunc(run, isPasted); len(run) == 0 {
		return
	}
	r.last = strings.Join(run, "\n")
	if r.size <= mostTyped {
		r.kept = append(r.kept, r.last)
	}
	r.size += len(r.last)
}

func readsAsProse(run []string) bool {
	typed := 0
	for _, line := range run {
		if isItem(line) || endsIn(line, ".?!:") {
			typed++
		}
	}
	return 2*typed > len(run)
}

func endsIn(line, marks string) bool {
	end := prose.Fold(strings.ToValidUTF8(line[max(0, len(line)-3):], ""))
	return end != "" && strings.Contains(marks, end[len(end)-1:])
}

func isItem(line string) bool {
	text := strings.TrimSpace(line)
	if rest := strings.TrimLeft(text, "0123456789"); rest != text {
		return strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ") || strings.HasPrefix(rest, "、")
	}
	return strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ")
}

// isPasted reports whether a line is quoted, in tags, a shell's, or indented as code is.
func isPasted(line string) bool {
	text := strings.TrimSpace(line)
	indented := strings.HasPrefix(line, "    ") || line[0] == '\t'
	return len(line) > longestLine || text[0] == '>' || text[0] == '<' || strings.HasPrefix(text, "$ ") || indented && !isItem(text)
}

// FromHook reports whether a message is a hook's words, which some agents give back as the user's.
func FromHook(message string) bool {
	return strings.HasPrefix(message, "guard:") || strings.HasPrefix(message, "Stop hook feedback")
}
