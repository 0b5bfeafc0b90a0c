package recall

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// excerptColumns is how much of a line is sure to be shown.
const excerptColumns = 120

// excerpt returns the line that has the most of the words. A heading is passed
// over where there is more, since the passage's title says the same.
func excerpt(text string, terms []string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) > 1 && strings.HasPrefix(lines[0], "#") {
		lines = lines[1:]
	}
	line := strings.TrimSpace(best(lines, terms))
	if ansi.StringWidth(line) <= excerptColumns {
		return line
	}
	// A paragraph is often one line, with the words far along it.
	starts := []string{line}
	for at, r := range line {
		if rest := line[at+len(string(r)):]; strings.ContainsRune("。；，", r) || strings.ContainsRune(".;,|", r) && strings.HasPrefix(rest, " ") {
			starts = append(starts, "…"+strings.TrimSpace(rest))
		}
	}
	return best(starts, terms)
}

// best returns the first of the texts that have the most of the words, those in
// view counting twice.
func best(texts []string, terms []string) (found string) {
	most := -1
	for _, text := range texts {
		if n := termsFound(text, terms) + termsFound(ansi.Truncate(text, excerptColumns, ""), terms); n > most {
			found, most = text, n
		}
	}
	return found
}
