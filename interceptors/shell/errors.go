package shell

import "fmt"

// The limits of one analysis.
const (
	maxLineBytes  = 1 << 20
	maxValueBytes = 64 << 20
	maxNesting    = 100
	maxBraceWords = 10_000
	maxWalked     = 200_000
	maxSteps      = 200_000
)

// SyntaxError is returned for text that no supported shell can parse.
type SyntaxError struct{ Err error }

func (e *SyntaxError) Error() string { return "cannot parse the command: " + e.Err.Error() }

// Unwrap returns the parser's error, which has the position.
func (e *SyntaxError) Unwrap() error { return e.Err }

// LimitError is returned for a line that is too much to analyse.
type LimitError struct {
	// What is the thing counted, such as "levels of nesting".
	What  string
	Limit int
}

func (e *LimitError) Error() string {
	return fmt.Sprintf("the command is past guard's limit of %d %s", e.Limit, e.What)
}
