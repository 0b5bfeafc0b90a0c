package lint

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// branch is an entry in a drawing of folders.
type branch struct {
	column int
	name   string
	gone   bool
}

// drawings checks the trees and lists of files in fenced blocks. Many are only
// sketches, so an entry counts only if git once had it.
func (r *reader) drawings() {
	const entry prose.Pattern = `^([\s│|]*(?:[├└+\x60|][─-]+ *)?)([\pL\d_.][\pL\d_./-]*)(?:\s*$|\s+(?:#|//|[-—–←→(（]|<-)|\s\s)`
	// What is under an entry such as (group)/ or <name>/ cannot be placed.
	const other prose.Pattern = `^([\s│|]*(?:[├└+\x60|][─-]+ *)?)([\pL\d_.(<{$@*:[]\S*)`
	var open []branch
	lines := document.Lines(r.file.Text)
	for i, line := range lines {
		if line.Kind != document.Code || line.Closes {
			open = nil
			continue
		}
		match := entry.Groups(line.Raw)
		unread := match == nil
		if unread {
			if match = other.Groups(line.Raw); match == nil {
				continue
			}
		}
		b := branch{column: utf8.RuneCountInString(match[1]), name: match[2], gone: unread}
		open = slices.DeleteFunc(open, func(outer branch) bool { return outer.column >= b.column })
		if len(open) > 0 {
			outer := open[len(open)-1]
			b.name, b.gone = strings.TrimSuffix(outer.name, "/")+"/"+b.name, b.gone || outer.gone
		}
		if !b.gone && !r.found(path.Clean(b.name)) {
			// What is under a lost folder is the same fault.
			b.gone = true
			// The top line is often the name of the project's own folder.
			top := len(open) == 0 && b.column == 0
			if (!top || !r.drawsOwnFolder(lines[i+1:])) && r.drawnAsIs(line) {
				r.suspect(prose.Term{Text: b.name, Line: line.Number}, false)
			}
			if top && !strings.Contains(strings.Trim(b.name, "./"), "/") {
				b.name, b.gone = ".", false
			}
		}
		open = append(open, b)
	}
}

// drawsOwnFolder reports whether the branches that lines start with hold
// something that lies beside the file.
func (r *reader) drawsOwnFolder(lines []document.Line) bool {
	for _, line := range lines {
		if !prose.Pattern(`^[\s│├└]`).In(line.Raw) {
			break
		}
		if match := prose.Pattern(`^[├└]─+ *([\w.-]+)`).Groups(line.Raw); match != nil && r.tree.Exists(path.Join(r.file.Dir, match[1])) {
			return true
		}
	}
	return false
}

// drawnAsIs reports whether a line of a drawing shows the project as it is now.
func (r *reader) drawnAsIs(line document.Line) bool {
	after, _ := slices.BinarySearchFunc(r.file.Sentences, line.Number+1, func(s *prose.Sentence, number int) int { return s.Line - number })
	_, comment, _ := strings.Cut(line.Text, " #")
	r.at(&prose.Sentence{Line: line.Number, Text: line.Text, Comment: comment, Shape: prose.Mark, Fenced: true}, 0)
	if after > 0 {
		above := r.file.Sentences[after-1]
		if r.sentence.Lead, r.sentence.Section = above, above.Section; above.Fenced {
			r.sentence.Lead = above.Lead
		}
	}
	const prescribes prose.Words = "organize|organise|should|colocate*|co-locate*|recommended|suggested|建议|推荐"
	return r.real() && !prescribes.In(r.sentence.Context())
}
