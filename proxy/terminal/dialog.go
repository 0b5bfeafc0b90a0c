package terminal

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"guard/proxy/terminal/internal/escape"
)

// maxTyped bounds the reason for a no, in bytes.
const maxTyped = 2000

// dialog is one question, and what has been typed at it.
type dialog struct {
	Question
	id       int
	deadline time.Time

	// listening is false until the keyboard has been quiet, so that what was
	// being typed for the agent is not taken as an answer.
	listening bool
	typed     string
	// puzzled is set once a line has been entered that is no answer.
	puzzled bool
	scroll  int
	// answer is Nobody until there is one.
	answer Answer
	reason string
}

func (d *dialog) press(token escape.Token) {
	switch {
	case d.answer != Nobody:
	case token.Kind == escape.Interrupt:
		d.answer = No
	case token.Kind == escape.Up:
		d.scroll--
	case token.Kind == escape.Down:
		d.scroll++
	case !d.listening:
	case token.Kind == escape.Text && len(d.typed) < maxTyped:
		d.typed += token.Typed()
	case token.Kind == escape.Erase:
		_, size := utf8.DecodeLastRuneInString(d.typed)
		d.typed = d.typed[:len(d.typed)-size]
	case token.Kind == escape.Enter:
		d.enter()
	}
}

func (d *dialog) enter() {
	line := strings.ToLower(strings.TrimRightFunc(d.typed, unicode.IsSpace))
	// Only the bare letter takes a reason: many a message for the agent starts with "no".
	first, _, _ := strings.Cut(strings.ReplaceAll(line, "\u3000", " "), " ")
	switch {
	case line == "y", line == "yes":
		d.answer = Yes
	case line == "a", line == "always":
		d.answer = Always
	case d.ProjectCovers != "" && (line == "p" || line == "project"):
		d.answer = Project
	case line == "no":
		d.answer = No
	case first == "n":
		d.answer, d.reason = No, strings.TrimSpace(strings.ToValidUTF8(d.typed[1:], ""))
	default:
		// Someone is typing or pasting without looking, and more may follow.
		d.pause()
		d.puzzled = true
	}
}

// pause forgets what was typed, and waits for quiet again.
func (d *dialog) pause() { d.listening, d.typed = false, "" }
