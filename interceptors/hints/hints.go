// Package hints lets an error say what the user could try. Any error with a method Hint() string does so.
package hints

import "errors"

type hinter interface {
	error
	Hint() string
}

type hinted struct {
	error
	hint string
}

func (e hinted) Hint() string  { return e.hint }
func (e hinted) Unwrap() error { return e.error }

// Add returns err with a hint.
func Add(err error, hint string) error { return hinted{err, hint} }

// Of returns the outermost hint in err, or "".
func Of(err error) string {
	if h, ok := errors.AsType[hinter](err); ok {
		return h.Hint()
	}
	return ""
}
