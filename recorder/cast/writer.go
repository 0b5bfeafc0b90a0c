package cast

import (
	"bytes"
	"io"
	"slices"
	"time"
	"unicode/utf8"

	"guard/recorder/redact"
)

const (
	// context is how much earlier output is read again to find a secret's start.
	context = 4 << 10
	// window is how much output is searched at once.
	window = 256 << 10
)

// Piece is a frame that has not been written yet.
type Piece struct {
	At   time.Duration
	Code Code
	Data []byte
}

// Writer writes frames with secrets masked. Secrets and characters straddle
// reads, so it holds back the last word until more output or Flush ends it.
type Writer struct {
	To      io.Writer
	Secrets redact.Redactor

	// text holds output from written-context on; held holds its frames from written on.
	text    []byte
	written int
	held    []heldFrame
}

type heldFrame struct {
	Frame
	// end is where an Output frame ends in text.
	end int
}

// Write takes the next pieces, in order.
func (w *Writer) Write(pieces []Piece) error {
	for _, p := range pieces {
		f := heldFrame{Frame: Frame{At: p.At, Code: p.Code}}
		if p.Code == Output {
			w.text = append(w.text, p.Data...)
		} else {
			f.Data = string(p.Data)
		}
		f.end = len(w.text)
		if w.held = append(w.held, f); len(w.text) > window {
			if err := w.release(w.lastWord()); err != nil {
				return err
			}
		}
	}
	return w.release(w.lastWord())
}

// Flush writes what was held back.
func (w *Writer) Flush() error { return w.release(len(w.text)) }

func (w *Writer) lastWord() int {
	from := max(w.written, len(w.text)-context)
	return max(w.written, w.characterAt(from+bytes.LastIndexAny(w.text[from:], " \r\n")+1))
}

// characterAt moves a place in text back to the start of its character.
func (w *Writer) characterAt(at int) int {
	for back := 0; back < utf8.UTFMax && at-back >= 0 && at < len(w.text); back++ {
		if utf8.RuneStart(w.text[at-back]) {
			return at - back
		}
	}
	return at
}

// release writes the frames, and the part of a frame, that lie before limit.
func (w *Writer) release(limit int) error {
	masked, done := mask(w.text, w.Secrets), 0
	for _, f := range w.held {
		if end := w.characterAt(min(f.end, limit)); f.Code == Output && end > w.written {
			f.Data, w.written = string(masked[w.written:end]), end
		}
		if f.Data != "" {
			if err := WriteFrame(w.To, f.Frame); err != nil {
				return err
			}
		}
		if f.end > limit {
			break
		}
		done++
	}
	spent := max(0, w.written-context)
	w.text, w.written, w.held = slices.Delete(w.text, 0, spent), w.written-spent, slices.Delete(w.held, 0, done)
	for i := range w.held {
		w.held[i].end -= spent
	}
	return nil
}
