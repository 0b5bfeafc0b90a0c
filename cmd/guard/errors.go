package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"guard/interceptors/wording"
)

// statusError is the status of any error that names no other.
const statusError = 2

// exitError ends guard with a chosen status. With no cause, nothing is printed:
// the command has already given its result.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }
func (e exitError) Unwrap() error { return e.cause }

// failIf gives the status 1 to a command whose result says what is wrong.
func failIf(failed bool) error {
	if failed {
		return exitError{status: 1}
	}
	return nil
}

// hinter is an error that knows what the user could try. Any package may
// return one.
type hinter interface {
	error
	Hint() string
}

type hintError struct {
	error
	hint string
}

func (e hintError) Hint() string  { return e.hint }
func (e hintError) Unwrap() error { return e.error }

func withHint(err error, hint string) error { return hintError{err, hint} }

// report prints err and returns the status to exit with.
func report(err error) int {
	if err == nil {
		return 0
	}
	status := statusError
	if exit, ok := errors.AsType[exitError](err); ok {
		if status = exit.status; exit.cause == nil {
			return status
		}
	}
	remark("error: " + err.Error())
	if h, ok := errors.AsType[hinter](err); ok && h.Hint() != "" {
		remark("hint: " + h.Hint())
	}
	return status
}

func warn(texts ...string) {
	for _, text := range texts {
		remark("warning: " + text)
	}
}

// remark writes to stderr, where all that is not a command's result goes.
func remark(text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(os.Stderr, "guard: "+wording.Printable(strings.TrimSuffix(line, "\n")))
	}
}
