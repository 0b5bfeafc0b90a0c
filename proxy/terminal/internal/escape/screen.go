// Package escape follows the escape sequences that pass between an agent and a
// terminal, in both directions, without changing them.
package escape

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// newParser returns a parser that keeps next to nothing of a string, such as a title or an image.
func newParser() *ansi.Parser {
	p := new(ansi.Parser)
	p.SetParamsSize(parser.MaxParamsSize)
	p.SetDataSize(1)
	return p
}

// switches are the private modes that are off in a shell: application cursor
// keys, mouse and focus reports, bracketed paste, theme and size reports.
var switches = [...]int{1, 9, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2031, 2048}

// Modes is what a program has changed in the terminal, and not changed back.
type Modes struct {
	// Alternate is the mode by which it entered the alternate screen, or zero.
	Alternate    int
	CursorHidden bool
	// Top and Bottom are the scrolling margins, both zero where there are none.
	Top, Bottom int

	on           [len(switches)]bool
	synchronized bool
	keypad       bool
	otherKeys    bool
	// kitty counts pushed keyboard modes on the main and the alternate screen.
	kitty [2]int
}

// BracketedPaste reports whether the terminal marks pastes.
func (m Modes) BracketedPaste() bool { return m.on[slices.Index(switches[:], 2004)] }

// Undo returns what puts the terminal back as a shell expects it.
func (m Modes) Undo() string {
	if m == (Modes{}) {
		return ""
	}
	var out strings.Builder
	add := func(when bool, text string) {
		if when {
			out.WriteString(text)
		}
	}
	add(m.synchronized, "\x1b[?2026l")
	add(m.Top+m.Bottom > 0, "\x1b7\x1b[r\x1b8")
	add(m.Alternate != 0 && m.kitty[1] > 0, fmt.Sprintf("\x1b[<%du", m.kitty[1]))
	add(m.Alternate != 0, fmt.Sprintf("\x1b[?%dl", m.Alternate))
	add(m.kitty[0] > 0, fmt.Sprintf("\x1b[<%du", m.kitty[0]))
	for i, mode := range switches {
		add(m.on[i], fmt.Sprintf("\x1b[?%dl", mode))
	}
	add(m.keypad, "\x1b>")
	add(m.otherKeys, "\x1b[>4m")
	add(m.CursorHidden, "\x1b[?25h")
	return out.String() + "\x1b[0m"
}

// Screen follows a program's output. The zero value is ready for use.
type Screen struct {
	Modes
	// Title is the last that the program gave the window in one piece of output.
	Title  string
	parser *ansi.Parser
	// tail is the end of the output, in which a character may be unfinished.
	tail [utf8.UTFMax]byte
}

// Follow takes in the next piece of output.
func (s *Screen) Follow(data []byte) {
	for _, b := range data[max(0, len(data)-len(s.tail)):] {
		s.tail = [...]byte{s.tail[1], s.tail[2], s.tail[3], b}
	}
	if s.parser == nil {
		s.parser = newParser()
		s.parser.SetHandler(ansi.Handler{HandleCsi: s.control, HandleEsc: s.escape})
	}
	for i := 0; i < len(data); i++ {
		// Text changes no mode, and most output is text.
		if s.parser.State() == parser.GroundState {
			next := bytes.IndexByte(data[i:], ansi.ESC)
			if next < 0 {
				return
			}
			i += next
			if n := drawingLength(data[i:]); n > 0 {
				i += n - 1
				continue
			}
			s.noteTitle(data[i:])
		}
		s.parser.Advance(data[i])
	}
}

// noteTitle reads a title at the start of data. The parser cannot: it takes some
// bytes of UTF-8 for the end of a string.
func (s *Screen) noteTitle(data []byte) {
	const start, longest = len("\x1b]0;"), 1024
	if bytes.HasPrefix(data, []byte("\x1b]0;")) || bytes.HasPrefix(data, []byte("\x1b]2;")) {
		title := data[start:min(len(data), longest)]
		if end := bytes.IndexAny(title, "\a\x1b"); end >= 0 {
			s.Title = string(title[:end])
		}
	}
}

// drawingLength returns the length of a whole colour change or cursor move at the start of
// data, or 0. These change no mode either, and parsing them makes Follow four times slower.
func drawingLength(data []byte) int {
	n := 2
	for n < len(data) && '0' <= data[n] && data[n] <= ';' {
		n++
	}
	if n < len(data) && data[1] == '[' && 'A' <= data[n] && data[n] <= 'm' {
		return n + 1
	}
	return 0
}

// AtRest reports whether other output could be put in here: outside any
// sequence, character or synchronized update.
func (s *Screen) AtRest() bool {
	if s.parser != nil && s.parser.State() != parser.GroundState || s.synchronized {
		return false
	}
	for i := len(s.tail) - 1; i >= 0; i-- {
		if utf8.RuneStart(s.tail[i]) {
			return utf8.FullRune(s.tail[i:])
		}
	}
	return true
}

func (s *Screen) escape(cmd ansi.Cmd) {
	switch cmd {
	case '=', '>':
		s.keypad = cmd == '='
	case 'c':
		s.Modes = Modes{}
	}
}

func (s *Screen) control(cmd ansi.Cmd, params ansi.Params) {
	screen := min(s.Alternate, 1)
	switch prefix, final := cmd.Prefix(), cmd.Final(); {
	case cmd.Intermediate() != 0:
	case prefix == '?' && (final == 'h' || final == 'l'):
		for _, mode := range params {
			s.set(mode.Param(0), final == 'h')
		}
	case prefix == 0 && final == 'r':
		s.Top, s.Bottom = param(params, 0, 0), param(params, 1, 0)
	case prefix == '>' && final == 'u':
		s.kitty[screen]++
	case prefix == '<' && final == 'u':
		s.kitty[screen] = max(0, s.kitty[screen]-max(1, param(params, 0, 0)))
	case prefix == '>' && final == 'm' && param(params, 0, 0) == 4:
		s.otherKeys = param(params, 1, 0) > 0
	}
}

func (s *Screen) set(mode int, on bool) {
	switch mode {
	case 25:
		s.CursorHidden = !on
	case 2026:
		s.synchronized = on
	case 47, 1047, 1049:
		s.Alternate, s.kitty[1] = 0, 0
		if on {
			s.Alternate = mode
		}
	}
	if i := slices.Index(switches[:], mode); i >= 0 {
		s.on[i] = on
	}
}

// param returns one number of a sequence, where ";" parts fields and ":" their
// parts. One that is missing is zero.
func param(params ansi.Params, field, part int) int {
	for _, p := range params {
		switch {
		case field == 0 && part == 0:
			return p.Param(0)
		case !p.HasMore():
			field--
		case field == 0:
			part--
		}
	}
	return 0
}
