package cast

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/charmbracelet/x/vt"
)

// Text writes a recording as plain text: all that scrolled off the screen, and
// the screen itself at the end. Agents redraw, so that takes an emulator. Of a
// full-screen program it gives the screen at each marker, and its last.
func Text(to io.Writer, h Header, frames iter.Seq[Frame]) error {
	t := transcript{out: bufio.NewWriter(to), screen: vt.NewEmulator(bounded(h.Width), bounded(h.Height))}
	var drawing Drawing
	for f := range frames {
		switch f.Code {
		case Output:
			t.draw(drawing.Filter(f.Data))
		case Resize:
			cols, rows := f.Size()
			t.screen.Resize(bounded(cols), bounded(rows))
		case Marker:
			if t.screen.IsAltScreen() {
				t.writeScreen()
			}
		}
	}
	if t.screen.IsAltScreen() {
		t.draw([]byte("\x1b[?1049l"))
	}
	t.writeScreen()
	return t.out.Flush()
}

func bounded(size int) int { return min(max(size, 2), 1000) }

type transcript struct {
	out    *bufio.Writer
	screen *vt.Emulator
	last   string
}

func (t *transcript) draw(output []byte) {
	for len(output) > 0 {
		// Small steps keep the scrollback from overflowing between two looks, and
		// each sequence is looked at before it can erase anything.
		step := output[:min(len(output), 2048)]
		if next := bytes.IndexByte(step[1:], esc); next >= 0 {
			step = step[:1+next]
		}
		if t.screen.IsAltScreen() && leavesAlternate(step) {
			t.writeScreen()
		}
		_, _ = t.screen.Write(step)
		output = output[len(step):]
		if t.screen.ScrollbackLen() > 0 {
			for _, line := range t.screen.Scrollback().Lines() {
				fmt.Fprintln(t.out, strings.TrimRight(line.String(), " "))
			}
			t.screen.ClearScrollback()
		}
	}
}

func leavesAlternate(step []byte) bool {
	return bytes.HasPrefix(step, []byte("\x1b[?1049l")) || bytes.HasPrefix(step, []byte("\x1b[?1047l"))
}

func (t *transcript) writeScreen() {
	text := strings.TrimRight(t.screen.String(), " \r\n")
	if text == t.last || text == "" {
		return
	}
	t.last = text
	for line := range strings.Lines(text) {
		fmt.Fprintln(t.out, strings.TrimRight(line, " \r\n"))
	}
}
