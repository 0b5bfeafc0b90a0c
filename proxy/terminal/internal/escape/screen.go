// Package escape follows the escape sequences that pass between an agent and a
// terminal, in both directions, without changing them.
package escape

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b

	// maxParams bounds what is kept of one sequence.
	maxParams = 96
)

type state uint8

const (
	ground state = iota
	escaped
	intermediate
	control
	inString
	// The rest occur in input only.
	stringEnding
	shifted
	mouseBytes
	pasting
)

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
func (m Modes) BracketedPaste() bool {
	for i, mode := range switches {
		if mode == 2004 {
			return m.on[i]
		}
	}
	return false
}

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
	state  state
	params []byte
	// tail is the end of the output, in which a character may be unfinished.
	tail [utf8.UTFMax]byte
}

// Follow takes in the next piece of output.
func (s *Screen) Follow(data []byte) {
	for _, b := range data[max(0, len(data)-len(s.tail)):] {
		s.tail = [...]byte{s.tail[1], s.tail[2], s.tail[3], b}
	}
	for i := 0; i < len(data); i++ {
		if s.state == ground {
			next := bytes.IndexByte(data[i:], esc)
			if next < 0 {
				return
			}
			i += next
		}
		s.step(data[i])
	}
}

// AtRest reports whether other output could be put in here: outside any
// sequence, character or synchronized update.
func (s *Screen) AtRest() bool {
	if s.state != ground || s.synchronized {
		return false
	}
	for i := len(s.tail) - 1; i >= 0; i-- {
		if utf8.RuneStart(s.tail[i]) {
			return utf8.FullRune(s.tail[i:])
		}
	}
	return true
}

func (s *Screen) step(b byte) {
	switch {
	case b == esc:
		s.state = escaped
	case b == can || b == sub, s.state == inString && b == bel:
		s.state = ground
	case b < ' ' || s.state == inString:
	case s.state == escaped:
		s.afterEscape(b)
	case s.state == intermediate && b >= '0':
		s.state = ground
	case s.state == control && b >= '@':
		s.state = ground
		s.dispatch(b)
	case s.state == control && len(s.params) < maxParams:
		s.params = append(s.params, b)
	}
}

func (s *Screen) afterEscape(b byte) {
	s.state = ground
	switch {
	case b == '[':
		s.state, s.params = control, s.params[:0]
	case opensString(b):
		s.state = inString
	case b < '0':
		s.state = intermediate
	case b == '=' || b == '>':
		s.keypad = b == '='
	case b == 'c':
		s.Modes = Modes{}
	}
}

func opensString(b byte) bool { return strings.IndexByte("]P_^X", b) >= 0 }

func (s *Screen) dispatch(final byte) {
	prefix, params := splitPrefix(s.params)
	screen := min(s.Alternate, 1)
	switch {
	case prefix == '?' && (final == 'h' || final == 'l'):
		for field := range bytes.SplitSeq(params, []byte(";")) {
			s.set(number(field), final == 'h')
		}
	case prefix == 0 && final == 'r' && !bytes.Contains(params, []byte("$")):
		s.Top, s.Bottom = param(params, 0, 0), param(params, 1, 0)
	case prefix == '>' && final == 'u':
		s.kitty[screen]++
	case prefix == '<' && final == 'u':
		s.kitty[screen] = max(0, s.kitty[screen]-max(1, number(params)))
	case prefix == '>' && final == 'm' && number(params) == 4:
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
	for i := range switches {
		if switches[i] == mode {
			s.on[i] = on
		}
	}
}

func splitPrefix(params []byte) (prefix byte, rest []byte) {
	if len(params) > 0 && params[0] >= '<' {
		return params[0], params[1:]
	}
	return 0, params
}

// param returns one number of a sequence, where ";" parts fields and ":" their
// parts. One that is missing is zero.
func param(params []byte, field, part int) int {
	for range field {
		_, params, _ = bytes.Cut(params, []byte(";"))
	}
	params, _, _ = bytes.Cut(params, []byte(";"))
	for range part {
		_, params, _ = bytes.Cut(params, []byte(":"))
	}
	return number(params)
}

func number(text []byte) int {
	n := 0
	for _, b := range text {
		if b < '0' || b > '9' || n > 1<<24 {
			break
		}
		n = n*10 + int(b-'0')
	}
	return n
}
