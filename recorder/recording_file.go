package recorder

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/klauspost/compress/gzip"

	"guard/recorder/cast"
	"guard/recorder/redact"
)

// maxRecording caps a recording's compressed size.
const maxRecording = 64 << 20

// recordingFile is made at the first output, so a silent session leaves none.
type recordingFile struct {
	path    string
	header  cast.Header
	secrets redact.Redactor

	file   *os.File
	zipped *gzip.Writer
	frames cast.Writer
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
	f.err = f.frames.Write(pieces)
	if size, _ := f.file.Seek(0, io.SeekCurrent); size > maxRecording && len(pieces) > 0 {
		notice := cast.Piece{At: pieces[len(pieces)-1].At, Code: cast.Output, Data: []byte("\r\n[guard: the recording reached its size limit]\r\n")}
		f.err, last = cmp.Or(f.err, f.frames.Write([]cast.Piece{notice})), true
	}
	if !last && f.err == nil {
		f.err = f.zipped.Flush()
	}
	if f.closed = last || f.err != nil; f.closed {
		f.err = cmp.Or(f.err, f.frames.Flush(), f.zipped.Close(), f.file.Close())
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
	if f.file, err = os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err != nil {
		return err
	}
	f.zipped, _ = gzip.NewWriterLevel(f.file, gzip.BestSpeed)
	f.frames = cast.Writer{To: f.zipped, Secrets: f.secrets}
	return cast.WriteHeader(f.zipped, f.header)
}
