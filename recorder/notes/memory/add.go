package memory

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/notes/document"
	"guard/recorder/redact"
)

// Addition is a decision to record.
type Addition struct {
	Decision, Why, Affects string
	Files                  []string
	// Until is "" or the last day on which the decision holds.
	Until string
}

// Add appends a dated entry to the project's file, which it creates if need be,
// and returns the entry as it now reads. Every byte that was there stays, and
// guards that add at the same time lose nothing.
func Add(project git.Project, addition Addition, now time.Time) (Entry, error) {
	return Supersede(project, "", addition, now)
}

// Supersede is [Add] that also tags each live entry with the older decision as superseded.
func Supersede(project git.Project, older string, addition Addition, now time.Time) (Entry, error) {
	// The file is committed, and goes to every agent.
	secrets := redact.ForProject(project.Root, os.Environ())
	for _, text := range []*string{&addition.Decision, &addition.Why, &addition.Affects} {
		*text = secrets.Text(*text)
	}
	addition.Files = secrets.Args(addition.Files)
	if err := addition.check(); err != nil {
		return Entry{}, err
	}
	var added Entry
	err := document.Reader{Project: project}.Edit(filepath.Join(project.Root, FileName), func(file document.File) (string, error) {
		var err error
		if file.Text, err = retire(file.Text, older); err != nil {
			return "", err
		}
		chinese := slices.ContainsFunc(Parse(file.Text), func(e Entry) bool { return e.chinese })
		head := file.Text + gap(file.Text)
		text := head + strings.Join(addition.lines(now, chinese), document.Newline(file.Text))
		entries := Parse(text)
		if len(entries) == 0 || entries[len(entries)-1].Line <= document.CountLines(head) {
			return "", errors.New(FileName + " ends in a code block or comment that is not closed, which would hide the entry")
		}
		added = entries[len(entries)-1]
		return text, nil
	})
	return added, err
}

func (a *Addition) check() error {
	a.Decision, a.Why, a.Affects = document.OneLine(a.Decision), document.OneLine(a.Why), document.OneLine(a.Affects)
	switch {
	case a.Decision == "":
		return errors.New("the decision is empty")
	case a.Why == "":
		return errors.New("a decision needs its reason (why)")
	case a.Affects == "":
		return errors.New("a decision needs its scope (affects)")
	}
	// One such byte would make the whole file unreadable.
	if all := a.Decision + a.Why + a.Affects + strings.Join(a.Files, ""); strings.ToValidUTF8(all, "") != all ||
		strings.Contains(all, "\x00") {
		return errors.New("the entry is not UTF-8 text")
	}
	if a.Until == "" {
		return nil
	}
	date, before, after := document.FindDate(a.Until)
	if date == "" || strings.TrimSpace(before+after) != "" {
		return fmt.Errorf("until: %q is not a date; write it as YYYY-MM-DD", a.Until)
	}
	a.Until = date
	return nil
}

// gap returns what must stand between a file's text and the next entry.
func gap(text string) string {
	newline := document.Newline(text)
	switch {
	case text == "":
		return "# Project memory" + newline + newline
	case !strings.HasSuffix(text, "\n"):
		return newline + newline
	case !strings.HasSuffix(text, "\n"+newline):
		return newline
	}
	return ""
}

// lines ends with an empty line, which gives the last one its ending.
func (a *Addition) lines(now time.Time, chinese bool) []string {
	labels := []string{"Why: ", "Affects: ", "Files: ", "Until: "}
	if chinese {
		labels = []string{"原因：", "影响：", "相关文件：", "有效期至："}
	}
	var files []string
	for _, name := range a.Files {
		if name = document.OneLine(name); name != "" {
			files = append(files, "`"+name+"`")
		}
	}
	lines := []string{"## " + now.Format(time.DateOnly) + ": " + a.Decision, ""}
	for i, value := range []string{a.Why, a.Affects, strings.Join(files, ", "), a.Until} {
		if value != "" {
			lines = append(lines, "- "+labels[i]+value)
		}
	}
	return append(lines, "")
}
