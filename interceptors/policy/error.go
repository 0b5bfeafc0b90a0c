package policy

import (
	"fmt"
	"strings"
)

// Error is a fault in a policy file.
type Error struct {
	File string
	// Line and Column count from 1. They are 0 where the whole file is at fault.
	Line, Column int
	Message      string
	hint         string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Hint says what to try.
func (e *Error) Hint() string { return e.hint }

// suggest returns a hint for a word that is none of the known ones.
func suggest(word string, known []string, otherwise string) string {
	best, least := "", len(word)/3+1
	for _, candidate := range known {
		if d := distance(strings.ToLower(word), candidate); d < least || d == least && best == "" {
			best, least = candidate, d
		}
	}
	if best == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// distance is the Levenshtein distance between two words.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
