package cast

import (
	"io"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/parser"
)

// runLength is how many of a secret's characters in a row are masked. It is what a uint64 holds.
const runLength = 8

// run is the last characters, a byte for each. Those beyond ASCII share bytes, and eight in a row hardly do by chance.
type run uint64

func (r run) then(c rune) run {
	if c >= utf8.RuneSelf {
		c = utf8.RuneSelf | c%utf8.RuneSelf
	}
	return r<<8 | run(c)
}

// Runs is every stretch of eight characters in some secrets.
type Runs map[run]bool

// NewRuns leaves out white space, as [Runs.Scrub] does.
func NewRuns(secrets []string) Runs {
	runs := Runs{}
	for _, secret := range secrets {
		runs.add(secret)
	}
	return runs
}

func (runs Runs) add(secret string) {
	var last run
	for i, c := range []rune(strings.Join(strings.Fields(secret), "")) {
		if last = last.then(c); i >= runLength-1 {
			runs[last] = true
		}
	}
}

// editedFrame is a frame that a later one may still have masked.
type editedFrame struct {
	Frame
	text []rune
	// number counts from 1.
	number int
}

// trail is the last characters of one strand of text, and where each stands.
type trail struct {
	last   run
	places [runLength]struct {
		frame *editedFrame
		at    int
	}
	count int
}

// add takes the next character, and masks the run that it ends, if that is a secret's.
func (t *trail) add(runs Runs, frame *editedFrame, at int, c rune) (masked bool) {
	place := &t.places[t.count%runLength]
	place.frame, place.at, t.last, t.count = frame, at, t.last.then(c), t.count+1
	if !runs[t.last] {
		return false
	}
	for _, place := range t.places {
		if place.frame != nil {
			place.frame.text[place.at] = '*'
		}
	}
	return true
}

// Scrub writes the frames with a star for each character in a run, whatever escapes and white space
// stand between them. That finds a secret which a program wrapped, or drew key by key. It reports
// whether it masked any.
func (runs Runs) Scrub(w io.Writer, frames iter.Seq[Frame]) (masked bool, err error) {
	// Frames are held until no run can reach them, but a program may send nothing but escapes for hours.
	const mostHeld = 10_000
	// A window's title may come between two typed keys, and may itself hold a secret.
	var drawn, inSequence trail
	var held []*editedFrame
	release := func(before int) {
		for ; len(held) > 0 && held[0].number < before && err == nil; held = held[1:] {
			held[0].Data = string(held[0].text)
			err = WriteFrame(w, held[0].Frame)
		}
	}
	escapes, number := ansi.NewParser(), 0
	for f := range frames {
		number++
		frame := &editedFrame{Frame: f, text: []rune(f.Data), number: number}
		held = append(held, frame)
		for at := 0; f.Code == Output && at < len(frame.text); at++ {
			c := frame.text[at]
			// The parser takes bytes, and to it one letter is as good as another.
			switch action := escapes.Advance(byte(min(c, '~'))); {
			case unicode.IsSpace(c):
			case action == parser.PrintAction:
				masked = drawn.add(runs, frame, at, c) || masked
			case action == parser.PutAction:
				masked = inSequence.add(runs, frame, at, c) || masked
			}
		}
		reach := number
		if oldest := drawn.places[drawn.count%runLength].frame; oldest != nil {
			reach = oldest.number
		} else if drawn.count > 0 {
			reach = 0
		}
		if release(max(min(reach, number-runLength), number-mostHeld)); err != nil {
			return masked, err
		}
	}
	release(number + 1)
	return masked, err
}
