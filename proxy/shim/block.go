package shim

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

const (
	blockStart = "# >>> guard shims >>>"
	blockEnd   = "# <<< guard shims <<<"
)

func (s Shell) block() string {
	return blockStart + "\n# Keeps guard's shims first on PATH. guard shim remove --all takes this out.\n" + s.Env() + blockEnd
}

// HasBlock reports whether the start-up file has guard's block, even an old one.
func (s Shell) HasBlock() bool {
	text, _ := os.ReadFile(s.StartupFile())
	return lineAt(string(text), blockStart) >= 0
}

// AddBlock puts guard's block at the end of the start-up file, or renews it where it is.
func (s Shell) AddBlock() error {
	file := s.StartupFile()
	if file == "" {
		return fmt.Errorf("guard knows no start-up file for %s", s)
	}
	old, err := os.ReadFile(file)
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	text := string(old)
	start, end, err := findBlock(file, text)
	switch {
	case err != nil:
		return err
	case start >= 0:
		text = text[:start] + s.block() + text[end:]
	case text == "" || strings.HasSuffix(text, "\n"):
		text += s.block() + "\n"
	default:
		// The file still ends without a newline, so removal can restore it exactly.
		text += "\n" + s.block()
	}
	if text == string(old) {
		return nil
	}
	if err := makeFolder(Dir()); err != nil {
		return err
	}
	if err := addTraces(traces{Created: missing(file), Edited: []string{file}}); err != nil {
		return err
	}
	return rewrite(file, text)
}

func removeBlock(file string) (bool, error) {
	old, _ := os.ReadFile(file)
	text := string(old)
	start, end, err := findBlock(file, text)
	if start < 0 {
		return false, err
	}
	if end == len(text) {
		return true, rewrite(file, strings.TrimSuffix(text[:start], "\n"))
	}
	return true, rewrite(file, text[:start]+text[end+1:])
}

// findBlock returns the block's place without its last newline, or -1.
func findBlock(file, text string) (start, end int, err error) {
	if start = lineAt(text, blockStart); start < 0 {
		return -1, -1, nil
	}
	length := lineAt(text[start:], blockEnd)
	if length < 0 {
		line := strings.Count(text[:start], "\n") + 1
		return -1, -1, fmt.Errorf("%s:%d: guard's block has lost its last line, %q; mend or delete it", file, line, blockEnd)
	}
	return start, start + length + len(blockEnd), nil
}

func lineAt(text, line string) int { return strings.Index("\n"+text+"\n", "\n"+line+"\n") }

// rewrite keeps the file's mode, and any link by which a dotfile manager placed it.
func rewrite(file, text string) error {
	if _, err := os.Lstat(file); err == nil {
		if file, err = filepath.EvalSymlinks(file); err != nil {
			return err
		}
		// A rename would get round a file that was made read-only on purpose.
		if err := unix.Access(file, unix.W_OK); err != nil {
			return &os.PathError{Op: "write", Path: file, Err: err}
		}
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(file, []byte(text), 0o644)
}
