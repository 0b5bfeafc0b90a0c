package recorder

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/klauspost/compress/gzip"

	"guard/recorder/cast"
	"guard/recorder/redact"
)

// maxRecording caps a recording's compressed size.
const maxRecording = 64 << 20

// recordingFile is made at the first output, so a silent session leaves none.
type recordingFile struct {
	path, mark, root string
	header           cast.Header
	secrets          redact.Redactor

	file   *os.File
	disk   patientWriter
	zipped *gzip.Writer
	frames cast.Writer
	shapes cast.Shapes
	unmark func()
	closed bool
	err    error
}

// write appends pieces so that they can be read after a crash, and reports
// whether it will take more.
func (f *recordingFile) write(pieces []cast.Piece, last bool) bool {
	firstOutput := slices.IndexFunc(pieces, func(p cast.Piece) bool { return p.Code == cast.Output })
	if f.closed || f.file == nil && firstOutput < 0 {
		return false
	}
	if f.file == nil {
		if f.err = f.open(pieces[:firstOutput]); f.err != nil {
			f.closed = true
			return false
		}
	}
	for _, p := range pieces {
		if p.Code == cast.Output {
			f.shapes.Read(p.Data)
		}
	}
	f.err = f.frames.Write(pieces)
	if size, _ := f.file.Seek(0, io.SeekCurrent); size > maxRecording && len(pieces) > 0 {
		notice := cast.Piece{At: pieces[len(pieces)-1].At, Code: cast.Output,
			Data: []byte("\r\n[guard: the recording reached its size limit]\r\n")}
		f.err, last = cmp.Or(f.err, f.frames.Write([]cast.Piece{notice})), true
	}
	if !last && f.err == nil {
		f.err = f.zipped.Flush()
	}
	if f.closed = last || f.err != nil; f.closed {
		f.err = cmp.Or(f.err, f.frames.Flush(), f.zipped.Close(), f.disk.drain(), f.file.Close())
	}
	return !f.closed
}

func (f *recordingFile) open(beforeOutput []cast.Piece) (err error) {
	for _, p := range beforeOutput {
		if p.Code == cast.Resize {
			f.header.Width, f.header.Height = cast.Frame{Data: string(p.Data)}.Size()
		}
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	f.unmark = markUnscrubbed(f.mark, f.root)
	if f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return err
	}
	f.disk.to = f.file
	f.zipped, _ = gzip.NewWriterLevel(&f.disk, gzip.BestSpeed)
	f.frames = cast.Writer{To: f.zipped, Secrets: f.secrets}
	return cast.WriteHeader(f.zipped, f.header)
}

// maxWaiting bounds the compressed output that waits in memory for room on the disk.
const maxWaiting = 8 << 20

// patientWriter holds what a full disk does not take, and offers it again with each write.
type patientWriter struct {
	to      io.Writer
	waiting bytes.Buffer
}

func (w *patientWriter) Write(p []byte) (int, error) {
	w.waiting.Write(p)
	err := w.drain()
	if w.waiting.Len() < maxWaiting && (errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)) {
		err = nil
	}
	return len(p), err
}

func (w *patientWriter) drain() error {
	_, err := w.waiting.WriteTo(w.to)
	return err
}
