package cast

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strconv"
	"time"
)

// Header is a recording's first line.
type Header struct {
	Version   int    `json:"version"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
	Timestamp int64  `json:"timestamp"`
	Title     string `json:"title,omitempty"`
}

// Code is the kind of a frame.
type Code string

// The kinds of frame.
const (
	Output Code = "o"
	// Resize holds COLSxROWS.
	Resize Code = "r"
	Marker Code = "m"
	// Clock holds the wall clock in Unix milliseconds, by which events find their
	// place. It is guard's own, and is written again after the machine has slept.
	Clock Code = "t"
)

// Frame is one line after the header.
type Frame struct {
	// At is the time since the start, by the monotonic clock.
	At   time.Duration
	Code Code
	Data string
}

// Size returns the columns and rows of a Resize frame.
func (f Frame) Size() (cols, rows int) {
	_, _ = fmt.Sscanf(f.Data, "%dx%d", &cols, &rows)
	return cols, rows
}

// WriteHeader writes a recording's first line.
func WriteHeader(w io.Writer, h Header) error { return json.NewEncoder(w).Encode(h) }

// WriteFrame writes one line. Bytes that are not UTF-8 become U+FFFD.
func WriteFrame(w io.Writer, f Frame) error {
	data, err := json.Marshal(f.Data)
	if err == nil {
		_, err = fmt.Fprintf(w, "[%s, %q, %s]\n", strconv.FormatFloat(f.At.Seconds(), 'f', 3, 64), f.Code, data)
	}
	return err
}

// Read returns a recording's header, and its frames as far as they are whole: a
// crash leaves the last line torn.
func Read(r io.Reader) (Header, iter.Seq[Frame], error) {
	lines := bufio.NewReader(r)
	var h Header
	first, _ := lines.ReadBytes('\n')
	if err := json.Unmarshal(first, &h); err != nil {
		return h, nil, fmt.Errorf("bad header: %w", err)
	}
	return h, func(yield func(Frame) bool) {
		for {
			line, _ := lines.ReadBytes('\n')
			var f Frame
			var seconds float64
			if json.Unmarshal(line, &[]any{&seconds, &f.Code, &f.Data}) != nil {
				return
			}
			if f.At = time.Duration(seconds * float64(time.Second)).Round(time.Millisecond); !yield(f) {
				return
			}
		}
	}, nil
}
