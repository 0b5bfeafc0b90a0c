package patch

import (
	"errors"
	"fmt"
	"strings"
)

// ParseEnvelope reads the text between "*** Begin Patch" and "*** End Patch".
// It accepts more than Codex does, so that no patch that Codex would apply goes
// unjudged.
func ParseEnvelope(text string) ([]File, error) {
	var files []File
	begun, updating := false, false
	for n, line := range splitLines(text) {
		line = strings.TrimSuffix(line, "\r")
		// In an update, a line that starts with a space is context, whatever follows.
		header := strings.TrimSpace(line)
		if updating && len(files[len(files)-1].Hunks) > 0 {
			header = strings.TrimRight(line, " \t")
		}
		keyword, name, _ := strings.Cut(header, ": ")
		name = strings.TrimSpace(name)
		switch {
		case !begun:
			begun = header == "*** Begin Patch"
		case header == "*** End Patch":
			updating = false
		case keyword == "*** Add File":
			files, updating = append(files, File{New: name, Hunks: []Hunk{{}}}), false
		case keyword == "*** Delete File":
			files, updating = append(files, File{Old: name}), false
		case keyword == "*** Update File":
			files, updating = append(files, File{Old: name, New: name}), true
		case updating && keyword == "*** Move to":
			files[len(files)-1].New = name
		case updating:
			if !files[len(files)-1].update(line) {
				return nil, fmt.Errorf("patch line %d: a hunk's line must start with a space, + or -", n+1)
			}
		case strings.HasPrefix(line, "+") && len(files) > 0 && files[len(files)-1].Old == "":
			files[len(files)-1].Hunks[0].add(line)
		}
	}
	if !begun {
		return nil, errors.New(`the patch has no "*** Begin Patch" line`)
	}
	return files, nil
}

// update reads one line of an update, and reports whether it is well formed.
func (f *File) update(line string) bool {
	if after, ok := strings.CutPrefix(line, "@@"); ok {
		f.Hunks = append(f.Hunks, Hunk{After: strings.TrimSpace(after)})
		if last := len(f.Hunks) - 2; last >= 0 && f.Hunks[last].Old == nil && f.Hunks[last].New == nil {
			// Of several @@ lines in a row, the last is nearest.
			f.Hunks = append(f.Hunks[:last], f.Hunks[last+1])
		}
		return true
	}
	if len(f.Hunks) == 0 {
		if line == "" {
			return true
		}
		f.Hunks = []Hunk{{}}
	}
	hunk := &f.Hunks[len(f.Hunks)-1]
	switch {
	case strings.TrimSpace(line) == "*** End of File":
		hunk.AtEnd = true
	case line == "" || strings.IndexByte(" +-", line[0]) >= 0:
		hunk.add(line)
	default:
		return false
	}
	return true
}
