package document

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"guard/interceptors/files/flock"
)

// Lock keeps other guards from editing the project's documents until the
// returned function is called. The lock is on the root folder: a file's own
// would not outlast the rename, and a lock file would litter the project.
func (r Reader) Lock() (unlock func(), err error) {
	return flock.Lock(r.Project.Root, os.O_RDONLY)
}

// Edit replaces a file with what change makes of it, atomically and under the
// lock. A file that is absent is given to change with no Real path. A link
// stays a link, and the file keeps its mode.
func (r Reader) Edit(path string, change func(File) (string, error)) error {
	unlock, err := r.Lock()
	if err != nil {
		return err
	}
	defer unlock()
	file, err := r.Read(path, MaxNotes)
	if err != nil && !Absent(err) {
		return err
	}
	text, err := change(file)
	if err != nil || text == file.Text {
		return err
	}
	target := file.Real
	if target == "" {
		if target, err = r.Place(path); err != nil {
			return err
		}
	}
	if err := renameio.WriteFile(target, []byte(text), 0o666, renameio.WithTempDir(filepath.Dir(target))); err != nil {
		return fmt.Errorf("write %s: %w", file.Name, err)
	}
	return nil
}

// Place makes the folders for a new file, and returns its real path.
func (r Reader) Place(path string) (string, error) {
	existing := filepath.Dir(path)
	resolved, err := filepath.EvalSymlinks(existing)
	for Absent(err) {
		existing = filepath.Dir(existing)
		resolved, err = filepath.EvalSymlinks(existing)
	}
	if err != nil {
		return "", err
	}
	target := filepath.Join(resolved, strings.TrimPrefix(path, existing))
	if err := r.contain(File{Path: path, Real: target, Name: r.Name(path)}); err != nil {
		return "", fmt.Errorf("%s would lie outside the project, in %s", r.Name(path), resolved)
	}
	return target, os.MkdirAll(filepath.Dir(target), 0o777)
}

// Newline returns the ending of a text's last whole line.
func Newline(text string) string {
	if strings.HasSuffix(text[:strings.LastIndexByte(text, '\n')+1], "\r\n") {
		return "\r\n"
	}
	return "\n"
}
