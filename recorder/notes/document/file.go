// Package document reads and edits the Markdown files that people keep in a
// project. It works line by line, so that an edit can leave every other byte as
// it was, and so that a hook call pays for no Markdown parser's start-up.
package document

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
)

// Size limits, in bytes.
const (
	// MaxInstructions is for files that a model is given whole.
	MaxInstructions = 256 << 10
	// MaxNotes is for memory and plans, of which a model is given a part.
	MaxNotes = 4 << 20
)

const byteOrderMark = "\uFEFF"

// File is a file as it was read. After a fault it holds what could be learned.
type File struct {
	// Path is absolute, and Real is Path with its links followed.
	Path, Real string
	// Name is for people: from the project root, from ~/ or absolute.
	Name string
	// Text is the file's bytes, with any byte-order mark and CRLF.
	Text string
	Size int
	// Modified is in nanoseconds since 1970.
	Modified int64
}

// Body returns the text without a byte-order mark, CRs or blank ends.
func (f File) Body() string { return Clean(f.Text) }

// Clean takes the byte-order mark, CRs and blank ends off a text.
func Clean(text string) string {
	text = strings.ReplaceAll(strings.TrimPrefix(text, byteOrderMark), "\r\n", "\n")
	return strings.TrimRight(strings.TrimLeft(text, "\n"), " \t\r\n")
}

// CountLines counts a last line that has no newline too.
func CountLines(text string) int {
	n := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		n++
	}
	return n
}

// Fault says why a file that exists cannot be used.
type Fault struct {
	Name string
	// Cause reads on from the file's name: "is not UTF-8".
	Cause string
	// Line is where the text goes wrong, if it does.
	Line int
	// Outside is the target of a link that needs trust.
	Outside string
	// Err is the system's error, where there was one.
	Err error
}

func (f *Fault) Error() string { return f.Name + " " + f.Cause }
func (f *Fault) Unwrap() error { return f.Err }

// Reader reads files on behalf of a project.
type Reader struct{ Project git.Project }

// Name returns a path as people are shown it.
func (r Reader) Name(path string) string {
	if rest, ok := files.Within(r.Project.Root, path); ok {
		return rest
	}
	if rest, ok := files.Within(files.Home(), path); ok {
		return "~/" + rest
	}
	return path
}

// Absent reports whether Read found nothing at all at a path.
func Absent(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// Read returns a regular UTF-8 file of at most limit bytes. A file of the
// project that links out of it must be trusted. Any error but an [Absent] one
// is a [*Fault].
func (r Reader) Read(path string, limit int) (File, error) {
	file := File{Path: path, Name: r.Name(path)}
	info, err := os.Stat(path)
	if err != nil {
		return file, file.unreachable(err)
	}
	if !info.Mode().IsRegular() {
		return file, file.fault("is " + describe(info.Mode()) + ", not a file")
	}
	file.Size, file.Modified = int(info.Size()), info.ModTime().UnixNano()
	if file.Real, err = filepath.EvalSymlinks(path); err != nil {
		return file, file.unreachable(err)
	}
	if file.Size > limit {
		return file, file.fault(fmt.Sprintf("is %d bytes, past guard's limit of %d KiB", file.Size, limit>>10))
	}
	data, err := files.Read(path)
	if err != nil {
		return file, file.unreachable(err)
	}
	file.Text, file.Size = string(data), len(data)
	if err := r.contain(file); err != nil {
		return file, err
	}
	if line := firstBadLine(file.Text); line > 0 {
		return file, &Fault{Name: file.Name, Line: line, Cause: fmt.Sprintf("is not UTF-8 (line %d); save it as UTF-8", line)}
	}
	return file, nil
}

// contain keeps a cloned repository from sending the user's own files to a
// model, or having them edited, by linking to them.
func (r Reader) contain(file File) error {
	if !files.Contains(r.Project.Root, file.Path) {
		return nil
	}
	_, inside := files.Within(r.Project.Root, file.Real)
	_, inGit := files.Within(r.Project.CommonDir, file.Real)
	if files.Contains(r.Project.CommonDir, r.Project.Root) {
		inGit = false
	}
	if inside && !inGit || policy.LinkTrusted(r.Project, file.Real) {
		return nil
	}
	cause := "is a link out of the project, to " + file.Real + ", and is not read until you run guard trust"
	return &Fault{Name: file.Name, Cause: cause, Outside: file.Real}
}

func (f File) fault(cause string) error { return &Fault{Name: f.Name, Cause: cause} }

func (f File) unreachable(err error) error {
	switch {
	case errors.Is(err, syscall.ELOOP):
		return &Fault{Name: f.Name, Cause: "is a link loop", Err: syscall.ELOOP}
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		if target, err := os.Readlink(f.Path); err == nil {
			return f.fault("is a link to " + target + ", which does not exist")
		}
		return fs.ErrNotExist
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return &Fault{Name: f.Name, Cause: "cannot be read: " + err.Error(), Err: err}
}

func describe(mode fs.FileMode) string {
	switch {
	case mode.IsDir():
		return "a folder"
	case mode&fs.ModeNamedPipe != 0:
		return "a FIFO"
	case mode&fs.ModeSocket != 0:
		return "a socket"
	}
	return "a device"
}

// firstBadLine also counts a NUL: UTF-16 without a mark is otherwise valid.
func firstBadLine(text string) int {
	bad := func(s string) bool { return !utf8.ValidString(s) || strings.Contains(s, "\x00") }
	if !bad(text) {
		return 0
	}
	number := 0
	for line := range strings.Lines(text) {
		if number++; bad(line) {
			break
		}
	}
	return number
}
