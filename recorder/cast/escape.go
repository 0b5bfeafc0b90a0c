// Package cast writes and reads terminal recordings: asciicast version 2, in gzip.
package cast

import (
	"bytes"
	"slices"
	"strings"
)

const (
	esc = 0x1b
	// longestEscape is where a sequence that never ends is given up on.
	longestEscape = 1 << 20
)

// escapeLength returns the length of the sequence at the start of data, which
// begins with ESC, or 0 where it is not complete.
func escapeLength(data []byte) int {
	if len(data) < 2 {
		return 0
	}
	if strings.IndexByte("]PX^_", data[1]) >= 0 {
		// A string ends at BEL, or at the next ESC, which begins its terminator.
		end := bytes.IndexAny(data[2:], "\a\x1b") + 2
		if end < 2 {
			return 0
		}
		if data[end] == '\a' {
			end++
		}
		return end
	}
	from, last := 1, byte('/')
	if data[1] == '[' {
		from, last = 2, '?'
	}
	for i := from; i < len(data); i++ {
		if data[i] < ' ' || data[i] > '~' {
			return i
		} else if data[i] > last {
			return i + 1
		}
	}
	return 0
}

// Drawing keeps the part of a program's output that only draws. A query would
// have the viewer's terminal type its answer into their shell, and other
// sequences set the clipboard or change what the keyboard sends.
type Drawing struct{ unfinished []byte }

// Filter returns what may be shown of the next piece of output.
func (d *Drawing) Filter(output string) []byte {
	data := append(d.unfinished, output...) //nolint:gocritic // d.unfinished is reset below
	d.unfinished = nil
	var kept []byte
	for len(data) > 0 {
		text, _, _ := bytes.Cut(data, []byte{esc})
		kept, data = append(kept, bytes.Map(dropSteering, text)...), data[len(text):]
		n := escapeLength(data)
		if n == 0 {
			if len(data) < longestEscape {
				d.unfinished = data
			}
			break
		}
		kept, data = append(kept, drawingPart(string(data[:n]))...), data[n:]
	}
	return kept
}

// dropSteering drops ENQ, which is a query, and the one-character forms of escapes.
func dropSteering(r rune) rune {
	if r == 0x05 || 0x80 <= r && r <= 0x9f {
		return -1
	}
	return r
}

func drawingPart(sequence string) string {
	if len(sequence) < 2 {
		return ""
	}
	final := sequence[len(sequence)-1:]
	params, isControl := strings.CutPrefix(sequence[:len(sequence)-1], "\x1b[")
	modes, isMode := strings.CutPrefix(params, "?")
	switch {
	case !isControl && strings.ContainsAny(sequence[1:2], "78DEHMc()"):
		return sequence
	case isControl && isMode && (final == "h" || final == "l"):
		kept := ""
		for mode := range strings.SplitSeq(modes, ";") {
			if slices.Contains([]string{"6", "7", "25", "47", "1047", "1048", "1049", "2026"}, mode) {
				kept += "\x1b[?" + mode + final
			}
		}
		return kept
	case isControl && strings.Trim(params, "0123456789;:") == "" && strings.ContainsAny(final, "@ABCDEFGHIJKLMPSTXZ`abdefgmrsu"):
		return "\x1b[" + withSmallCounts(params) + final
	}
	return ""
}

// withSmallCounts cuts counts down to what a screen could use. A repeat count in
// the millions would keep a terminal busy for minutes.
func withSmallCounts(params string) string {
	numbers := strings.Split(params, ";")
	for i, number := range numbers {
		if len(strings.TrimLeft(number, "0")) > 3 && !strings.Contains(number, ":") {
			numbers[i] = "999"
		}
	}
	return strings.Join(numbers[:min(len(numbers), 30)], ";")
}

// OnAlternate reports whether the alternate screen shows after filtered output,
// given whether it did before.
func OnAlternate(before bool, output []byte) bool {
	entered, left := bytes.LastIndex(output, []byte("\x1b[?1049h")), bytes.LastIndex(output, []byte("\x1b[?1049l"))
	return entered > left || before && left < 0
}
