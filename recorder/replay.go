package recorder

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"strconv"
	"time"

	"github.com/klauspost/compress/gzip"

	"guard/interceptors/files"
	"guard/interceptors/hints"
	"guard/interceptors/wording"
	"guard/recorder/cast"
)

// Replay is a session's recording, opened to be played or written out once.
type Replay struct {
	// Cols and Rows are the terminal's size at the start.
	Cols, Rows int
	// Refusals holds the session's refusals, in order.
	Refusals []Event

	file   *os.File
	header cast.Header
	frames iter.Seq[cast.Frame]
}

// Replay opens a session's recording.
func (s *Store) Replay(session Session) (*Replay, error) {
	clauses, args := Filter{Session: session.ID}.clauses("session", "e.verdict <> 'allow' AND e.refused", ", e.seq")
	refusals, err := Collect(read(s, scanEvent, selectEvents+clauses, args...))
	if err != nil {
		return nil, err
	}
	s.dir.scrubAbandoned()
	path := s.dir.recording(session.ID)
	unfinished := session.State != Ended || files.Exists(s.dir.unscrubbed(session.ID))
	r, err := openRecording(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, hints.Add(fmt.Errorf("session %s has no recording", ShortID(session.ID)),
			"only output to a terminal is recorded, and recordings expire; guard show has the rest")
	} else if err != nil {
		return nil, err
	}
	if unfinished {
		if err := r.scrubInMemory(runsIn(path, knownNow(session.Root))); err != nil {
			r.Close()
			return nil, err
		}
	}
	r.Refusals, r.header.Title = refusals, wording.Printable(session.Title)
	return r, nil
}

func openRecording(path string) (*Replay, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Replay{file: file}
	if err := r.read(file); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.Cols, r.Rows = r.header.Width, r.header.Height
	return r, nil
}

func (r *Replay) read(zipped io.Reader) error {
	unzipped, err := gzip.NewReader(zipped)
	if err == nil {
		r.header, r.frames, err = cast.Read(unzipped)
	}
	return err
}

// Close lets go of the recording.
func (r *Replay) Close() error { return r.file.Close() }

// marked yields the frames with a marker at each refusal.
func (r *Replay) marked(yield func(cast.Frame) bool) {
	left, start, last := r.Refusals, time.Unix(r.header.Timestamp, 0), time.Duration(0)
	mark := func(until time.Duration) bool {
		for ; len(left) > 0 && left[0].Time.Sub(start) <= until; left = left[1:] {
			label := "refused"
			if hits := left[0].Hits(); len(hits) > 0 {
				label = wording.Printable(hits[0].Rule + ": " + hits[0].Subject)
			}
			if last = max(last, left[0].Time.Sub(start)); !yield(cast.Frame{At: last, Code: cast.Marker, Data: label}) {
				return false
			}
		}
		return true
	}
	for f := range r.frames {
		if f.Code == cast.Clock {
			ms, _ := strconv.ParseInt(f.Data, 10, 64)
			start = time.UnixMilli(ms).Add(-f.At)
			continue
		}
		if !mark(f.At) {
			return
		}
		if last = max(last, f.At); !yield(cast.Frame{At: last, Code: f.Code, Data: f.Data}) {
			return
		}
	}
	mark(1<<63 - 1)
}

// WriteCast writes the recording as asciicast version 2, with a marker at each refusal.
func (r *Replay) WriteCast(to io.Writer) error {
	out := bufio.NewWriter(to)
	if err := cast.WriteHeader(out, r.header); err != nil {
		return err
	}
	for f := range r.marked {
		if err := cast.WriteFrame(out, f); err != nil {
			return err
		}
	}
	return out.Flush()
}

// aftermath is how long the agent is given to show a refusal.
const aftermath = time.Second

// WriteText writes the recording as plain text. With refusal at n, counted from
// 1, it stops just after that refusal.
func (r *Replay) WriteText(to io.Writer, refusal int) error {
	return cast.Text(to, r.header, func(yield func(cast.Frame) bool) {
		seen, until := 0, time.Duration(1<<63-1)
		for f := range r.marked {
			if f.At > until || !yield(f) {
				return
			}
			if f.Code == cast.Marker {
				if seen++; seen == refusal {
					until = f.At + aftermath
				}
			}
		}
	})
}

// Playing says how to play a recording.
type Playing struct {
	// Speed must be above 0.
	Speed float64
	// IdleLimit shortens longer pauses; 0 keeps them.
	IdleLimit time.Duration
	// Refusal, counted from 1, is where to start: all before it is drawn at once.
	Refusal int
}

// Play draws the recording on a terminal, in time, until it ends or ctx does.
func (r *Replay) Play(ctx context.Context, to io.Writer, how Playing) error {
	var drawing cast.Drawing
	alternate := false
	defer func() {
		// The recording may end anywhere. Leaving the alternate screen moves the
		// cursor, as does resetting the margins, so each is done with care.
		if alternate {
			_, _ = io.WriteString(to, "\x1b[?1049l")
		}
		_, _ = io.WriteString(to, "\x1b[?2026l\x1b7\x1b[r\x1b8\x1b[0m\x1b(B\x1b[?7h\x1b[?25h")
	}()
	skip, last, due := how.Refusal, time.Duration(0), time.Now()
	for f := range r.marked {
		pause := f.At - last
		if last = f.At; how.IdleLimit > 0 {
			pause = min(pause, how.IdleLimit)
		}
		if skip > 0 {
			due = time.Now()
		} else {
			due = due.Add(time.Duration(float64(pause) / how.Speed))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Until(due)):
		}
		switch f.Code {
		case cast.Marker:
			skip--
		case cast.Output:
			output := drawing.Filter(f.Data)
			alternate = cast.OnAlternate(alternate, output)
			if _, err := to.Write(output); err != nil {
				return err
			}
		}
	}
	return nil
}
