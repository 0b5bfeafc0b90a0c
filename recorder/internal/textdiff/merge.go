package textdiff

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// edit replaces the lines from start up to end of a text.
type edit struct {
	start, end int
	lines      []string
}

func (e edit) equal(other edit) bool {
	return e.start == other.start && e.end == other.end && slices.Equal(e.lines, other.lines)
}

// collides reports whether two edits, e the earlier, touch one line or insert at one place.
func (e edit) collides(later edit) bool {
	return later.start < e.end || e.start == e.end && later.start == later.end && e.start == later.start
}

// Merge applies to base both the changes that made ours and those that made theirs.
// It reports false where they collide, or a text is binary. Unlike git, it joins changes
// to neighbouring lines, such as an import that is added below one that was mended.
func Merge(base, ours, theirs []byte) ([]byte, bool) {
	if IsBinary(base) || IsBinary(ours) || IsBinary(theirs) {
		return nil, false
	}
	lines := split(base)
	all := slices.Concat(edits(lines, split(ours)), edits(lines, split(theirs)))
	slices.SortFunc(all, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	all = slices.CompactFunc(all, edit.equal)
	var merged []string
	at := 0
	for i, e := range all {
		if i > 0 && all[i-1].collides(e) {
			return nil, false
		}
		merged, at = append(append(merged, lines[at:e.start]...), e.lines...), e.end
	}
	return join(append(merged, lines[at:]...)), true
}

func split(text []byte) []string { return slices.Collect(strings.Lines(string(text))) }

// join ends a line that was once the last, and now is not.
func join(lines []string) []byte {
	var text bytes.Buffer
	for i, line := range lines {
		if text.WriteString(line); i+1 < len(lines) && !strings.HasSuffix(line, "\n") {
			text.WriteByte('\n')
		}
	}
	return text.Bytes()
}

// edits returns what turns one text into the other, in order.
func edits(from, to []string) (all []edit) {
	// The library gives only a printed diff, which is plain to read once each line is a number.
	numbers := map[string]int{}
	numbered := func(lines []string) (text []byte) {
		for _, line := range lines {
			if numbers[line] == 0 {
				numbers[line] = len(numbers) + 1
			}
			text = fmt.Appendln(text, numbers[line])
		}
		return text
	}
	var old, next int
	within := false
	for line := range bytes.Lines(Hunks(numbered(from), numbered(to))) {
		if line[0] == '@' {
			var oldCount, nextCount int
			_, _ = fmt.Sscanf(string(line), "@@ -%d,%d +%d,%d", &old, &oldCount, &next, &nextCount)
			old, next, within = old-min(oldCount, 1), next-min(nextCount, 1), false
			continue
		}
		if line[0] == ' ' {
			old, next, within = old+1, next+1, false
			continue
		}
		if !within {
			all, within = append(all, edit{start: old, end: old}), true
		}
		if e := &all[len(all)-1]; line[0] == '-' {
			old, e.end = old+1, old+1
		} else {
			e.lines, next = append(e.lines, to[next]), next+1
		}
	}
	return all
}
