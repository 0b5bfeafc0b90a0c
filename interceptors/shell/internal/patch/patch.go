// Package patch reads Codex's apply_patch envelopes and unified diffs.
package patch

import (
	"slices"
	"strings"
)

// File is what a patch does to one file.
type File struct {
	// Old is "" for a file that is added, and New for one that is deleted.
	Old, New string
	// Copy is set where Old stays in place.
	Copy bool
	// Opaque is set where the new text is not given as lines.
	Opaque bool
	Hunks  []Hunk
}

// Hunk replaces one run of lines.
type Hunk struct {
	// After is a line that comes before the run, if one is named.
	After    string
	Old, New []string
	// Line is where the run is said to start, from 1; 0 if that is not said.
	Line int
	// AtEnd is set where the run ends the file.
	AtEnd bool
}

func (h *Hunk) add(line string) {
	mark, text := byte(' '), ""
	if line != "" {
		mark, text = line[0], line[1:]
	}
	if mark != '+' {
		h.Old = append(h.Old, text)
	}
	if mark != '-' {
		h.New = append(h.New, text)
	}
}

// Reversed returns the change that undoes f.
func (f File) Reversed() File {
	f.Old, f.New, f.Hunks = f.New, f.Old, slices.Clone(f.Hunks)
	for i, h := range f.Hunks {
		f.Hunks[i].Old, f.Hunks[i].New = h.New, h.Old
	}
	return f
}

// maxComparisons bounds the search for a file's hunks.
const maxComparisons = 5_000_000

// Apply returns the file's new text, and whether every hunk found its place.
func (f File) Apply(old string) (string, bool) {
	lines := splitLines(old)
	var out []string
	budget := maxComparisons
	for _, h := range f.Hunks {
		from := 0
		if h.After != "" {
			if from = seek(lines, []string{h.After}, 0, &budget) + 1; from == 0 {
				return "", false
			}
		}
		at := h.place(lines, from, len(out), &budget)
		if at < 0 {
			return "", false
		}
		out = append(append(out, lines[:at]...), h.New...)
		lines = lines[at+len(h.Old):]
	}
	if out = append(out, lines...); len(out) == 0 {
		return "", !f.Opaque
	}
	return strings.Join(out, "\n") + "\n", !f.Opaque
}

// place finds the hunk in lines, which is what is left after done lines.
func (h Hunk) place(lines []string, from, done int, budget *int) int {
	switch {
	case len(h.Old) == 0 && h.Line > 0:
		return min(max(h.Line-1-done, 0), len(lines))
	case len(h.Old) == 0:
		return len(lines)
	case h.AtEnd:
		from = max(from, len(lines)-len(h.Old))
	case h.Line > done:
		if at := seek(lines, h.Old, h.Line-1-done, budget); at >= 0 {
			return at
		}
	}
	return seek(lines, h.Old, from, budget)
}

// seek finds a run of lines exactly or, failing that, but for white space.
func seek(lines, run []string, from int, budget *int) int {
	for _, trim := range []func(string) string{func(s string) string { return s }, strings.TrimSpace} {
		for at := from; at <= len(lines)-len(run) && *budget > 0; at++ {
			if slices.EqualFunc(lines[at:at+len(run)], run, func(a, b string) bool { *budget--; return trim(a) == trim(b) }) {
				return at
			}
		}
	}
	return -1
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}
