package terminal

import (
	"bytes"
	"os"

	"guard/interceptors/wording"
)

// Status shows what the agent is waiting for, until it is called with "". Over an
// agent that draws its own screen it is the window's title, which spoils nothing,
// and otherwise it is a line.
func (m *Monitor) Status(text string) { m.link.send(message{Kind: status, Text: text}) }

func (f *front) status(text string) {
	switch {
	case f.exit == nil && f.out != nil && (f.out.title.text != "" || f.out.modesTouched()):
		f.pause()
		f.out.setTitle(text)
		f.arrange()
	case text == "" || f.view != nil:
	case f.exit != nil || f.user == nil:
		f.config.Notice(text)
	default:
		f.pause()
		f.user.restore()
		f.config.Notice(text)
		f.arrange()
	}
}

// title is guard's text in the window's title.
type title struct {
	// text is the sequence that sets it, and "" while the title is the agent's.
	text string
	// due waits for a gap between two of the agent's sequences.
	due string
}

// setTitle needs the pump to be stopped.
func (o *output) setTitle(text string) {
	t := &o.title
	switch {
	case !hasWindow(os.Getenv):
	case text != "":
		if t.text == "" {
			t.due += pushTitle
		}
		t.text = setTitle("guard: " + wording.Printable(text))
		t.due += t.text
	case t.text != "":
		t.text, t.due = "", t.due+restoreTitle(os.Getenv, o.screen.Title)
	}
	o.keepTitle(nil)
}

// keepTitle follows the agent's output, which may have set a title of its own: some animate theirs.
func (o *output) keepTitle(shown []byte) {
	t := &o.title
	if t.text != "" && t.due == "" && bytes.Contains(shown, []byte("\x1b]")) {
		t.due = t.text
	}
	if t.due != "" && o.screen.AtRest() {
		o.user.write([]byte(t.due))
		t.due = ""
	}
}
