package terminal

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"guard/proxy/terminal/internal/escape"
)

// placement is where a question is shown.
type placement uint8

const (
	// inline is among other output, where guard does not see the screen.
	inline placement = iota
	// apart is on the alternate screen, which leaves the agent's untouched.
	apart
	// over is on top of an agent that is using the alternate screen itself.
	over
)

// view is a question's place on the user's terminal.
type view struct {
	user      *userTerminal
	placement placement
	// agent is how the agent has set the terminal.
	agent escape.Modes
	// title is the window's, as far as the agent has set it.
	title string
	dumb  bool
	// lines is what is shown, for a window of this layout.
	lines  []string
	layout layout
}

// openView takes the screen from out, which is nil where there is no pty.
func openView(user *userTerminal, out *output, q Question) *view {
	v := &view{user: user, dumb: os.Getenv("TERM") == "dumb"}
	var text string
	if out != nil {
		if !out.hold() && !v.dumb {
			// Cancel the unfinished sequence or frame, which would swallow the question.
			text = "\x18\x1b\\\x1b[?2026l"
		}
		v.agent, v.title = out.screen.Modes, out.screen.Title
	}
	switch {
	case out == nil || v.dumb:
		text += "\r\n"
	case v.agent.Alternate == 0:
		v.placement = apart
		text += "\x1b[?1049h\x1b[0m\x1b(B\x1b[r\x1b[2J\x1b[?25h"
	default:
		v.placement = over
		text += "\x1b7\x1b[0m\x1b(B\x1b[r\x1b[?25h"
	}
	if !v.dumb && !v.agent.BracketedPaste() {
		text += "\x1b[?2004h"
	}
	user.write([]byte(text + callAttention(os.Getenv, q) + "\a"))
	return v
}

func (v *view) palette() palette {
	switch {
	case v.dumb:
		return palette{}
	case os.Getenv("NO_COLOR") != "":
		return palette{title: "1;7", strong: "1"}
	}
	return palette{title: "1;7;33", strong: "1", faint: "2", loss: "33", added: "32", removed: "31"}
}

func (v *view) draw(d *dialog) {
	l := layout{palette: v.palette()}
	l.cols, l.rows = cells(v.user.size())
	if v.placement == inline {
		// The terminal's own scrollback serves for a long question.
		l.rows = math.MaxInt32
	}
	lines := l.panel(d)
	if l == v.layout && slices.Equal(lines, v.lines) {
		return
	}
	var text string
	if v.placement == inline {
		text = v.appended(lines)
	} else {
		text = v.placed(lines, l)
	}
	v.lines, v.layout = lines, l
	v.user.write([]byte(text))
}

func (v *view) appended(lines []string) string {
	if v.lines == nil {
		return strings.Join(lines, "\r\n")
	}
	blank := strings.Repeat(" ", ansi.StringWidth(v.lines[len(v.lines)-1]))
	return "\r" + blank + "\r" + lines[len(lines)-1]
}

func (v *view) placed(lines []string, l layout) string {
	var out strings.Builder
	old := v.lines
	if old != nil && (l != v.layout || len(old) != len(lines)) {
		out.WriteString("\x1b[2J")
		old = nil
	}
	top := v.top(l, lines)
	for i, line := range lines {
		// The last line is always written, which leaves the cursor on it.
		if old == nil || old[i] != line || i == len(lines)-1 {
			fmt.Fprintf(&out, "\x1b[%d;1H\x1b[2K%s", top+i, line)
		}
	}
	return out.String()
}

// top leaves the upper part of an agent's screen in sight.
func (v *view) top(l layout, lines []string) int {
	if v.placement == over {
		return l.rows - len(lines) + 1
	}
	return 1
}

// closing returns what gives the terminal back as the agent had set it.
func (v *view) closing(outcome Answer) string {
	var text string
	if v.agent.Top+v.agent.Bottom > 0 && v.placement != inline {
		text = fmt.Sprintf("\x1b[%d;%dr", v.agent.Top, v.agent.Bottom)
	}
	switch v.placement {
	case inline:
		// The question stays in the scrollback, so its outcome does too.
		text = " (" + outcome.String() + ")\r\n"
	case apart:
		text += "\x1b[?1049l"
	case over:
		text += fmt.Sprintf("\x1b[%d;1H\x1b[J\x1b8", v.top(v.layout, v.lines))
	}
	if v.agent.CursorHidden && v.placement != inline {
		text += "\x1b[?25l"
	}
	if !v.dumb && !v.agent.BracketedPaste() {
		text += "\x1b[?2004l"
	}
	return text + restoreTitle(os.Getenv, v.title)
}
