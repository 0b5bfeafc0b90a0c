// Package execute starts a program's file as a shell would.
//
// The launcher calls it before os initialises, so it may import nothing that needs os, time, strings or bytes.
package execute

import (
	"errors"
	"slices"
	"syscall"
)

// NoInterpreterError is the ENOENT of a program that is there, while its #! line or its loader names a file that is not.
type NoInterpreterError struct{}

func (NoInterpreterError) Error() string { return "its interpreter does not exist" }

func (NoInterpreterError) Unwrap() error { return syscall.ENOENT }

// File runs the program at path through start, which is [syscall.Exec] or starts a child. Text with no #! line goes to sh.
// A binary for another system does not, since sh would run whatever it took for commands there.
func File(path string, argv, env []string, start func(path string, argv, env []string) error) error {
	const shell = "/bin/sh"
	err := start(path, argv, env)
	switch {
	case errors.Is(err, syscall.ENOEXEC) && isText(path):
		return start(shell, slices.Concat([]string{shell, path}, argv[min(1, len(argv)):]), env)
	case errors.Is(err, syscall.ENOENT) && syscall.Stat(path, new(syscall.Stat_t)) == nil:
		return NoInterpreterError{}
	}
	return err
}

// isText is a shell's test for a script without #!: no NUL on the first line.
func isText(path string) bool {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = syscall.Close(fd) }()
	start := make([]byte, 128)
	n, err := syscall.Read(fd, start)
	end := slices.IndexFunc(start[:max(n, 0)], func(b byte) bool { return b == 0 || b == '\n' })
	return err == nil && (end < 0 || start[end] == '\n')
}
