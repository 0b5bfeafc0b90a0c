package history

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/klauspost/compress/zstd"

	"guard/recorder"
	"guard/recorder/history/reported"
)

// maxRecord bounds the memory that one line takes. The longest real ones hold a few images.
const maxRecord = 32 << 20

const byteOrderMark = "\uFEFF"

// logsIn lists the regular files below home that match a pattern.
func logsIn(home, pattern string, damaged func(string, error)) (logs []log) {
	names, _ := doublestar.Glob(reportingFS{os.DirFS(home), home, damaged}, pattern)
	for _, name := range names {
		path := filepath.Join(home, name)
		// Opening a pipe would block.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			changed := info.ModTime().UnixNano()
			logs = append(logs, log{Log: recorder.Log{Path: path, Stamp: fmt.Sprint(info.Size(), changed)}, size: info.Size(),
				order: changed})
		}
	}
	return logs
}

// reportingFS names the folders that a glob may not read, and would pass over in silence.
type reportingFS struct {
	fs.FS
	home    string
	damaged func(string, error)
}

func (r reportingFS) Stat(name string) (fs.FileInfo, error) { return fs.Stat(r.FS, name) }

func (r reportingFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(r.FS, name)
	if errors.Is(err, fs.ErrPermission) {
		r.damaged(filepath.Join(r.home, name), err)
	}
	return entries, err
}

// withText calls use with a file's text, which may be compressed.
func withText(path string, use func(*bufio.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var from io.Reader = file
	if strings.HasSuffix(path, ".zst") {
		unpacked, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return err
		}
		defer unpacked.Close()
		from = unpacked
	}
	text := bufio.NewReaderSize(from, 64<<10)
	if start, _ := text.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = text.Discard(len(byteOrderMark))
	}
	return use(text)
}

// eachRecord decodes a file of JSON lines, for as long as visit returns true. It passes over a record
// of another shape, and a last line that is still being written. Its error names the first damaged line.
func eachRecord[T any](path string, visit func(*T) bool) error {
	return withText(path, func(text *bufio.Reader) error {
		var line []byte
		var damage error
		for number, more := 1, true; more; number++ {
			var err error
			if line, err = nextLine(text, line[:0]); err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			more = err == nil
			var record T
			switch fault := decode(line, &record); {
			case len(bytes.TrimSpace(line)) == 0:
			case fault == nil:
				more = visit(&record) && more
			case damage == nil && len(line) > maxRecord:
				damage = fmt.Errorf("line %d is longer than %d MiB", number, maxRecord>>20)
			case damage == nil && more:
				damage = fmt.Errorf("line %d is not JSON", number)
			}
		}
		return damage
	})
}

// nextLine appends a line to a buffer, but little more than maxRecord of it.
func nextLine(text *bufio.Reader, line []byte) ([]byte, error) {
	for {
		part, err := text.ReadSlice('\n')
		if len(line) <= maxRecord {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// decode fails only for what is not JSON. A value of an unknown shape gives the fields that fit.
func decode[T any](text []byte, into *T) error {
	if fault, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, into)); ok {
		return fault
	}
	return nil
}

// readDocument decodes a small file that is one JSON value.
func readDocument[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	return value, decode(bytes.TrimPrefix(text, []byte(byteOrderMark)), &value)
}

// firstRecord reads up to the record for which found is true. Damage matters only where there is none.
func firstRecord[T any](path string, found func(*T) bool) error {
	met := false
	err := eachRecord(path, func(record *T) bool {
		met = found(record)
		return !met
	})
	if met {
		return nil
	}
	return err
}

func isAccess(err error) bool {
	_, ok := errors.AsType[*fs.PathError](err)
	return ok
}

// reason words an error without the path, which stands beside it.
func reason(err error) string {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return onPath.Err.Error()
	}
	return err.Error()
}

// text is a string, or a list of parts of which some have one.
type text []string

func (t *text) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		*t = text{reported.Lenient[string](raw)}
		return nil
	}
	*t = nil
	for _, part := range reported.Lenient[[]struct{ Text string }](raw) {
		if part.Text != "" {
			*t = append(*t, part.Text)
		}
	}
	return nil
}

func (t text) String() string { return strings.Join(t, "\n") }

// between returns the text from after one mark to before the next.
func between(text, start, end string) (string, bool) {
	_, rest, found := strings.Cut(text, start)
	inner, _, closed := strings.Cut(rest, end)
	return inner, found && closed
}
