package lint

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// drawnEntry is a line in a drawing of folders.
type drawnEntry struct {
	column int
	name   string
	gone   bool
}

// drawings checks the trees and lists of files in fenced blocks. Many are only
// sketches, so an entry counts only if git once had it.
func (r *fileScan) drawings() {
	const entry prose.Pattern = `^([\s│|]*(?:[├└+\x60|][─-]+ *)?)([\pL\d_.(<{$@*:[]\S*)(?:\s*$|\s+(?:#|//|[-—–←→(（]|<-)|\s\s)`
	var open []drawnEntry
	for _, line := range document.Lines(r.file.Text) {
		if line.Kind != document.Code || line.Closes {
			open = nil
			continue
		}
		match := entry.Groups(line.Plain())
		if match == nil {
			continue
		}
		e := drawnEntry{column: utf8.RuneCountInString(match[1]), name: match[2]}
		open = slices.DeleteFunc(open, func(outer drawnEntry) bool { return outer.column >= e.column })
		if len(open) > 0 {
			// What is under a lost folder is the same fault.
			outer := open[len(open)-1]
			e.name, e.gone = strings.TrimSuffix(outer.name, "/")+"/"+e.name, outer.gone
		}
		if !e.gone && !r.found(path.Clean(e.name)) {
			r.possiblePath(e.name, line.Number)
			// The top line is often the name of the project's own folder.
			if e.gone = e.column > 0 || strings.Contains(strings.Trim(e.name, "./"), "/"); !e.gone {
				e.name = "."
			}
		}
		open = append(open, e)
	}
}
