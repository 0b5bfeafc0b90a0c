// Package memory reads and adds to MEMORY.md, the file in which a project keeps
// its decisions for the sessions that come later.
package memory

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder/notes/document"
)

// FileName is the file's name, in the project's root.
const FileName = "MEMORY.md"

// Entry is one decision, or one passage of notes. Dates are YYYY-MM-DD or "".
type Entry struct {
	Line     int      `json:"line"`
	Date     string   `json:"date"`
	Decision string   `json:"decision"`
	Why      string   `json:"why"`
	Affects  string   `json:"affects"`
	Files    []string `json:"files"`
	// Until is the last day on which the entry holds.
	Until string `json:"until,omitempty"`
	// Retired is set where the entry is struck out or marked as superseded.
	Retired bool `json:"retired,omitempty"`
	// Note is set for a passage with neither a date nor any field.
	Note bool `json:"note,omitempty"`
	// Text is the entry as it was written.
	Text string `json:"text"`

	// rawUntil is the field as written, which may hold no date.
	rawUntil string
	// chinese is set where the fields have Chinese labels.
	chinese bool
}

// Expired reports whether the entry's last day has passed.
func (e Entry) Expired(now time.Time) bool {
	return e.Until != "" && e.Until < now.Format(time.DateOnly)
}

// Live reports whether the entry still holds.
func (e Entry) Live(now time.Time) bool { return !e.Retired && !e.Expired(now) }

// Load returns a project's entries, the newest first. Where the project has no
// such file the error is [io/fs.ErrNotExist].
func Load(project git.Project) ([]Entry, error) {
	file, err := document.Reader{Project: project}.Read(filepath.Join(project.Root, FileName), document.MaxNotes)
	if err != nil {
		return nil, err
	}
	return newestFirst(Parse(file.Text)), nil
}

// newestFirst puts the later of one day's entries first. Undated ones come
// last, and notes after them in the order of the file.
func newestFirst(entries []Entry) []Entry {
	place := func(e Entry) int {
		if e.Note {
			return e.Line
		}
		return -e.Line
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(strings.Compare(b.Date, a.Date), cmp.Compare(place(a), place(b)))
	})
	return entries
}

// Excerpt returns the live entries of a file's text that fit in budget bytes,
// the newest first and as they were written, and counts those shown and left.
func Excerpt(text string, now time.Time, budget int) (excerpt string, shown, left int) {
	var parts []string
	// One long entry must not crowd out all the others.
	longest := budget / 3
	for _, entry := range newestFirst(Parse(text)) {
		if !entry.Live(now) {
			continue
		}
		part := entry.Text
		if len(part) > longest {
			part = fmt.Sprintf("%s (the rest is at %s:%d)", document.Shorten(part, longest), FileName, entry.Line)
		}
		if left > 0 || len(part) > budget {
			left++
			continue
		}
		if own, _, _ := document.FindDate(part); own == "" && entry.Date != "" {
			part = entry.Date + ":\n" + part
		}
		parts, budget = append(parts, part), budget-len(part)-2
	}
	return strings.Join(parts, "\n\n"), len(parts), left
}
