package terminal

import (
	"strings"
	"time"

	"guard/proxy/terminal/internal/escape"
)

// maxTyped is longer than any answer, so a longer line can never become one.
const maxTyped = 12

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
		d.typed += string(token.Char)
	case token.Kind == escape.Erase:
		d.typed = d.typed[:max(0, len(d.typed)-1)]
	case token.Kind == escape.Enter:
		d.enter()
	}
}

func (d *dialog) enter() {
	switch strings.ToLower(d.typed) {
	case "y", "yes":
		d.answer = Yes
	case "a", "always":
		d.answer = Always
	case "n", "no":
		d.answer = No
	default:
		// Someone is typing or pasting without looking, and more may follow.
		d.pause()
		d.puzzled = true
	}
}

// pause forgets what was typed, and waits for quiet again.
func (d *dialog) pause() { d.listening, d.typed = false, "" }
