package agents

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"
)

var byteOrderMark = []byte("\uFEFF")

// draft is an edit of a file that has yet to be saved.
type draft struct {
	file          string
	mark          []byte
	before, after []byte
	// empty is the text that stands for no file.
	empty string
}

func draftEdit(file, empty string, edit func([]byte) ([]byte, error)) (draft, error) {
	text, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return draft{}, err
	}
	d := draft{file: file, before: bytes.TrimPrefix(text, byteOrderMark), empty: empty}
	d.mark = text[:len(text)-len(d.before)]
	if len(bytes.TrimSpace(d.before)) == 0 {
		d.before = []byte(empty)
	}
	if d.after, err = edit(d.before); err != nil {
		return d, fmt.Errorf("%s: %s", file, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return d, nil
}

func (d draft) save() error {
	// The file may be a link into the user's dotfiles, and must stay one.
	target := d.file
	if _, err := os.Readlink(d.file); err == nil {
		if target, err = filepath.EvalSymlinks(d.file); err != nil {
			return err
		}
	} else if string(d.after) == d.empty {
		return removeWithFolders(d.file)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(target, slices.Concat(d.mark, d.after), 0o644, renameio.WithExistingPermissions())
}

// removeWithFolders also removes the folders that this leaves empty, below the home.
func removeWithFolders(file string) error {
	if err := os.Remove(file); err != nil {
		return err
	}
	home, _ := os.UserHomeDir()
	// Rmdir, since a folder may be a link, which Remove would take.
	for dir := filepath.Dir(file); strings.HasPrefix(dir, home+"/") && syscall.Rmdir(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return nil
}
