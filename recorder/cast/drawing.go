// Package cast writes and reads terminal recordings: asciicast version 2, in gzip.
package cast

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	// largestCount is what a screen could use. A repeat count in the millions would keep a terminal busy for minutes.
	largestCount = 999
	mostParams   = 30
)

// Drawing keeps the part of a program's output that only draws. A query would
// have the viewer's terminal type its answer into their shell, and other
// sequences set the clipboard or change what the keyboard sends.
type Drawing struct {
	parser *ansi.Parser
	kept   []byte
}

// Filter returns what may be shown of the next piece of output.
func (d *Drawing) Filter(output string) []byte {
	if d.parser == nil {
		d.parser = ansi.NewParser()
		d.parser.SetHandler(ansi.Handler{
			Print: d.character, Execute: func(b byte) { d.character(rune(b)) }, HandleEsc: d.escape, HandleCsi: d.control,
		})
	}
	d.kept = nil
	for i := range len(output) {
		d.parser.Advance(output[i])
	}
	return d.kept
}

// character drops ENQ, which is a query, and whatever could begin a sequence.
func (d *Drawing) character(r rune) {
	if r != ansi.ENQ && r != ansi.ESC && (r < ansi.PAD || r > ansi.APC) {
		d.kept = utf8.AppendRune(d.kept, r)
	}
}

func (d *Drawing) escape(cmd ansi.Cmd) {
	switch set := cmd.Intermediate(); {
	case set == '(' || set == ')':
		d.kept = append(d.kept, ansi.ESC, set, cmd.Final())
	case set == 0 && strings.IndexByte("78DEHMc", cmd.Final()) >= 0:
		d.kept = append(d.kept, ansi.ESC, cmd.Final())
	}
}

func (d *Drawing) control(cmd ansi.Cmd, params ansi.Params) {
	switch prefix, final := cmd.Prefix(), cmd.Final(); {
	case cmd.Intermediate() != 0:
	case prefix == '?' && (final == 'h' || final == 'l'):
		for _, mode := range params {
			if slices.Contains([]int{6, 7, 25, 47, 1047, 1048, 1049, 2026}, mode.Param(0)) {
				d.kept = fmt.Appendf(d.kept, "\x1b[?%d%c", mode.Param(0), final)
			}
		}
	case prefix == 0 && strings.IndexByte("@ABCDEFGHIJKLMPSTXZ`abdefgmrsu", final) >= 0:
		d.kept = append(d.kept, ansi.ESC, '[')
		for i, p := range params[:min(len(params), mostParams)] {
			if i > 0 && params[i-1].HasMore() {
				d.kept = append(d.kept, ':')
			} else if i > 0 {
				d.kept = append(d.kept, ';')
			}
			if n := p.Param(-1); n >= 0 {
				d.kept = strconv.AppendInt(d.kept, int64(min(n, largestCount)), 10)
			}
		}
		d.kept = append(d.kept, final)
	}
}

// OnAlternate reports whether the alternate screen shows after filtered output,
// given whether it did before.
func OnAlternate(before bool, output []byte) bool {
	entered, left := bytes.LastIndex(output, []byte("\x1b[?1049h")), bytes.LastIndex(output, []byte("\x1b[?1049l"))
	return entered > left || before && left < 0
}
