package recorder

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/recorder/cast"
	"guard/recorder/redact"
)

const (
	// Output that comes faster than anyone could read is left out: after
	// floodBurst bytes, all beyond floodRate a second. That bounds the memory and
	// the time that a recording takes, and one flood does not use up its size.
	floodBurst = 4 << 20
	floodRate  = 512 << 10
	// floodTail is kept of the end of a flood, so that the screen ends up right.
	floodTail = 32 << 10

	// saveEvery is the most output, in time, that a crash can lose.
	saveEvery = 200 * time.Millisecond
	// Reads this close together share a frame, up to a size.
	frameTime = 10 * time.Millisecond
	frameSize = 32 << 10
)

// Recording takes a session's terminal output. Its methods never block on the
// disk, and are safe for concurrent use.
type Recording struct {
	start time.Time

	// saving is held while file is written, and is taken before mu.
	saving sync.Mutex
	file   recordingFile

	mu      sync.Mutex
	off     bool
	pieces  []cast.Piece
	queued  int
	due     bool
	size    string
	clock   time.Duration
	allowed float64
	filled  time.Duration
	// skipped counts a flood's bytes since the last save, and tail holds their end.
	skipped int
	tail    []byte
}

// NewRecording begins a session's recording. Where the settings turn recording
// off, it takes output and keeps none.
func NewRecording(session, root string, settings policy.Settings) *Recording {
	r := &Recording{start: time.Now(), off: !settings.RecordOutput, allowed: floodBurst}
	d := dataDir(files.Data())
	r.file = recordingFile{
		path: d.recording(session), mark: d.unscrubbed(session), root: root,
		header:  cast.Header{Version: 2, Width: 80, Height: 24, Timestamp: r.start.Unix()},
		secrets: redact.ForProject(root, os.Environ()),
	}
	r.pieces = []cast.Piece{clockPiece(0, r.start)}
	return r
}

func clockPiece(at time.Duration, now time.Time) cast.Piece {
	return cast.Piece{At: at, Code: cast.Clock, Data: strconv.AppendInt(nil, now.UnixMilli(), 10)}
}

// Output records what the agent wrote. It does not keep data.
func (r *Recording) Output(data []byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.off || len(data) == 0 {
		return
	}
	now := time.Now()
	at := now.Sub(r.start)
	if drift := now.Round(0).Sub(r.start.Round(0)) - at; (drift - r.clock).Abs() > time.Second {
		r.clock, r.pieces = drift, append(r.pieces, clockPiece(at, now))
	}
	if !r.due {
		r.due = true
		time.AfterFunc(saveEvery, func() { _ = r.save(false) })
	}
	r.allowed, r.filled = min(floodBurst, r.allowed+(at-r.filled).Seconds()*floodRate), at
	if r.skipped == 0 && float64(len(data)) <= r.allowed && r.queued < floodBurst {
		r.keep(at, data)
		return
	}
	if r.skipped == 0 {
		// Half a secret would not be recognised.
		end := bytes.IndexByte(data, '\n') + 1
		r.keep(at, data[:end])
		data = data[end:]
	}
	if r.skipped += len(data); len(r.tail) > 2*floodTail {
		r.tail = r.tail[:copy(r.tail, r.tail[len(r.tail)-floodTail:])]
	}
	r.tail = append(r.tail, data...)
}

func (r *Recording) keep(at time.Duration, data []byte) {
	r.allowed, r.queued = r.allowed-float64(len(data)), r.queued+len(data)
	if n := len(r.pieces); n > 0 {
		if last := &r.pieces[n-1]; last.Code == cast.Output && at-last.At < frameTime && len(last.Data) < frameSize {
			last.Data = append(last.Data, data...)
			return
		}
	}
	r.pieces = append(r.pieces, cast.Piece{At: at, Code: cast.Output, Data: bytes.Clone(data)})
}

// endFlood keeps the tail of what was skipped, and says how much is missing.
func (r *Recording) endFlood() {
	at, tail := time.Since(r.start), r.tail
	if len(tail) < r.skipped {
		tail = tail[bytes.IndexByte(tail, '\n')+1:]
		r.keep(at, fmt.Appendf(nil, "\r\n[guard: %d bytes of output were not recorded]\r\n", r.skipped-len(tail)))
	}
	r.keep(at, tail)
	r.skipped, r.tail = 0, r.tail[:0]
}

// Resize records the terminal's size.
func (r *Recording) Resize(cols, rows int) {
	if cols <= 0 || rows <= 0 {
		cols, rows = 80, 24
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if size := fmt.Sprintf("%dx%d", cols, rows); size != r.size && !r.off {
		r.size, r.pieces = size, append(r.pieces, cast.Piece{At: time.Since(r.start), Code: cast.Resize, Data: []byte(size)})
	}
}

func (r *Recording) save(last bool) error {
	r.saving.Lock()
	defer r.saving.Unlock()
	r.mu.Lock()
	if r.skipped > 0 {
		r.endFlood()
	}
	pieces := r.pieces
	r.pieces, r.queued, r.due, r.off = nil, 0, false, r.off || last
	r.mu.Unlock()

	if goesOn := r.file.write(pieces, last); !goesOn {
		r.mu.Lock()
		r.off = true
		r.mu.Unlock()
	}
	return r.file.err
}

// Close writes what is left, masks the secrets that the session has met, and returns the
// fault that stopped the recording. The session's [Recorder] has most likely warned of the same cause.
func (r *Recording) Close(met ...string) error {
	err := r.save(true)
	dataDir(files.Data()).scrubAbandoned()
	if r.file.unmark != nil {
		defer r.file.unmark()
	}
	if r.file.file != nil {
		r.file.secrets.Relearn()
		if err := scrubOrRemove(r.file.path, r.file.shapes.Runs(append(met, r.file.secrets.Known()...))); err != nil {
			return err
		}
	}
	if err != nil {
		return fmt.Errorf("the terminal's output was not recorded in full: %w", err)
	}
	return nil
}
