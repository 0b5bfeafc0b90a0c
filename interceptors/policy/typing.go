package policy

import (
	"fmt"
	"os/exec"
	"strings"
	"unicode"
	"unicode/utf8"
)

// retype returns text as it would have been typed, before a word processor, a web page or a
// Chinese keyboard had it, and the first character that differs.
func retype(text string) (plain string, odd rune) {
	var out strings.Builder
	for i, r := range text {
		typed := typedFor(r)
		// One long dash before a word is what became of two hyphens.
		if word, _, _ := strings.Cut(text[i+utf8.RuneLen(r):], " "); typed == "-" && (r == '–' || r == '—') &&
			strings.HasSuffix(text[:i], " ") && len(word) > 2 && word[0] != '-' {
			typed = "--"
		}
		if out.WriteString(typed); odd == 0 && typed != string(r) {
			odd = r
		}
	}
	return out.String(), odd
}

func typedFor(r rune) string {
	switch {
	case r == '`', unicode.Is(unicode.Cf, r):
		return ""
	case r < utf8.RuneSelf:
	case r >= '！' && r <= '～':
		return string(r - '！' + '!')
	case unicode.Is(unicode.Pd, r) || r == '−':
		return "-"
	case r == '‘' || r == '’':
		return "'"
	case unicode.Is(unicode.Quotation_Mark, r):
		return `"`
	case unicode.IsSpace(r):
		return " "
	case r == '…':
		return "**"
	}
	return string(r)
}

// typed is [reader.filled] for a name that is compared letter by letter.
func (r *reader) typed(n *node) string {
	text := r.filled(n)
	r.checkTyping(n, text)
	return text
}

func (r *reader) checkTyping(n *node, text string) {
	if r.layer == Builtin {
		return
	}
	if plain, odd := retype(text); odd != 0 {
		r.warn(n, fmt.Sprintf("%q %s: write %q", text, hasOdd(odd), plain))
	}
}

func hasOdd(r rune) string {
	return fmt.Sprintf("has the character %#U, as pasted from a document, and matches only that", r)
}

// checkProgram finds a pattern that starts as a sentence or a terminal's line does.
func (r *reader) checkProgram(n *node, program string) {
	lower := strings.ToLower(program)
	if r.layer == Builtin || lower == program && program != "$" {
		return
	}
	if program == "$" {
		r.warn(n, fmt.Sprintf("%q starts with a shell's prompt, and never matches: write %q", n.text, strings.TrimLeft(n.text, "$ ")))
		return
	}
	// Rscript is a program's real name, so it takes another to show a slip.
	_, asWritten := exec.LookPath(program)
	if _, lowered := exec.LookPath(lower); asWritten != nil && (lowered == nil || program == strings.ToUpper(program) && len(program) > 1) {
		r.warn(n, fmt.Sprintf("%q never matches %s, since case matters: write %q", n.text, lower, strings.Replace(n.text, program, lower, 1)))
	}
}
