package cast

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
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
	// full is set where a wide character has just filled the line.
	full bool
}

func (t *transcript) draw(output []byte) {
	for len(output) > 0 {
		// Small steps keep the scrollback from overflowing between two looks, and
		// each sequence is looked at before it can erase anything.
		end := min(len(output), 2048)
		for end < len(output) && !utf8.RuneStart(output[end]) {
			end++
		}
		step := output[:end]
		if next := bytes.IndexByte(step[1:], ansi.ESC); next >= 0 {
			step = step[:1+next]
		}
		if t.screen.IsAltScreen() && leavesAlternate(step) {
			t.writeScreen()
		}
		t.write(step)
		output = output[len(step):]
		if t.screen.ScrollbackLen() > 0 {
			for _, line := range t.screen.Scrollback().Lines() {
				fmt.Fprintln(t.out, strings.TrimRight(line.String(), " "))
			}
			t.screen.ClearScrollback()
		}
	}
}

// write wraps wide characters itself. The emulator drops one that meets the last
// column, and writes over one that ends in it.
func (t *transcript) write(output []byte) {
	if !t.full && !bytes.ContainsFunc(output, func(r rune) bool { return r >= firstWide }) {
		_, _ = t.screen.Write(output)
		return
	}
	for len(output) > 0 {
		piece, width, n, _ := ansi.DecodeSequence(output, ansi.NormalState, nil)
		room := t.screen.Width() - t.screen.CursorPosition().X
		if width > 0 && t.full || width > room {
			_, _ = t.screen.Write([]byte("\r\n"))
			room = t.screen.Width()
		}
		if isStyle := bytes.HasPrefix(piece, []byte("\x1b[")) && bytes.HasSuffix(piece, []byte("m")); !isStyle {
			t.full = width > 1 && width == room
		}
		n = max(n, 1)
		_, _ = t.screen.Write(output[:n])
		output = output[n:]
	}
}

// firstWide is the lowest character that takes two columns.
const firstWide = 0x1100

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
