package lint

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"guard/recorder/notes/prose"
)

// origin is the lines that a source names. They are 0 where it names a whole file.
type origin struct {
	file        string
	first, last int
}

// parseOrigin fails on a ticket or a person, which nothing here can check.
func parseOrigin(source string) (origin, bool) {
	place := prose.Pattern(`(?i)^([^\s:~][^\s:]*\.md)(?::(\d+)(?:-(\d+))?)?$`).Groups(source)
	if place == nil {
		return origin{}, false
	}
	first, _ := strconv.Atoi(place[2])
	last, _ := strconv.Atoi(cmp.Or(place[3], place[2]))
	return origin{place[1], first, last}, true
}

func (o origin) covers(s *prose.Sentence) bool { return s.Line <= o.last && o.first <= s.Last }

// nearest returns the line of the sentence that lies closest to the origin.
func (o origin) nearest(sentences []*prose.Sentence) int {
	distance := func(s *prose.Sentence) int { return max(s.Line-o.first, o.first-s.Line) }
	return slices.MinFunc(sentences, func(a, b *prose.Sentence) int { return distance(a) - distance(b) }).Line
}

// drift is what is wrong with a source.
type drift struct {
	problem, fix string
	// moved is the right source, where only the line has changed.
	moved string
}

const restore = "point source at the instruction, write that again, or drop the rule"

func (o origin) movedTo(line int) drift {
	source := fmt.Sprintf("%s:%d", o.file, line)
	return drift{fmt.Sprintf("but its instruction is now on line %d", line),
		fmt.Sprintf("write source = %q, or run guard lint --fix", source), source}
}

// mayBeAt is for a likeness too weak to act on unasked.
func (o origin) mayBeAt(line int) drift {
	return drift{problem: fmt.Sprintf("but its instruction may now be on line %d", line),
		fix: fmt.Sprintf(`if so, write source = "%s:%d"`, o.file, line)}
}

// among is certain only where one sentence alone could be the instruction.
func (o origin) among(sentences []*prose.Sentence) drift {
	if len(sentences) == 1 {
		return o.movedTo(sentences[0].Line)
	}
	return o.mayBeAt(o.nearest(sentences))
}

func silent() drift { return drift{problem: "which says nothing about it", fix: restore} }
