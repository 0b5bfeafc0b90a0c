package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"guard/interceptors/hints"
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
	if hint := hints.Of(err); hint != "" {
		remark("hint: " + hint)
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
