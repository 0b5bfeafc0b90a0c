// Package profile reads and adds to the short file of a person's habits, which
// lies in their own configuration and holds in every project.
package profile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/notes/document"
)

// MaxBytes keeps it short, since every agent is given all of it.
const MaxBytes = 4000

// Path returns where the file lies.
func Path() string { return filepath.Join(files.Config(), "profile.md") }

// Read returns the file's text; "" where there is none.
func Read() (string, error) {
	file, err := document.Reader{}.Read(Path(), document.MaxInstructions)
	if document.Absent(err) {
		return "", nil
	}
	return file.Body(), err
}

// Habits returns the list items of a profile's text.
func Habits(text string) (habits []string) {
	for _, line := range document.Lines(text) {
		if line.Kind == document.Item {
			habits = append(habits, line.Text)
		}
	}
	return habits
}

// Add appends a habit, or puts it in the place of the one that it supersedes.
func Add(project git.Project, habit, supersedes string) error {
	if err := os.MkdirAll(files.Config(), 0o700); err != nil {
		return err
	}
	return document.Reader{Project: project}.Edit(Path(), func(file document.File) (string, error) {
		text := with(file.Text, habit, supersedes)
		if len(text) > MaxBytes && len(text) > len(file.Text) {
			return "", fmt.Errorf("%s would pass %d bytes; take out what no longer matters", file.Name, MaxBytes)
		}
		return text, nil
	})
}

func with(text, habit, supersedes string) string {
	for _, line := range document.Lines(text) {
		if line.Kind == document.Item && supersedes != "" && document.Gist(line.Text) == document.Gist(supersedes) {
			return text[:line.Offset] + strings.Replace(line.Plain(), line.Text, habit, 1) + text[line.Offset+len(line.Raw):]
		}
	}
	return document.AppendItem(text, "", habit)
}
