// Package flock locks files and folders between processes. The kernel lets go of a
// lock however its process ends, so it cannot go stale as a pid file does.
package flock

import (
	"errors"
	"os"
	"syscall"
)

// Open opens a path with the flags of [os.OpenFile], and waits until it has the only
// lock on it. The lock lasts until the file is closed. A new file is the user's alone.
func Open(path string, flags int) (*os.File, error) { return open(path, flags, syscall.LOCK_EX) }

// Try is [Open] without the wait. It returns no file where another has the lock.
func Try(path string, flags int) (*os.File, error) {
	file, err := open(path, flags, syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return nil, nil
	}
	return file, err
}

func open(path string, flags, how int) (*os.File, error) {
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), how); err != nil {
		file.Close()
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return file, nil
}

// Create is [Open] for a new file that stands for its process, which may append to it.
func Create(path string) (*os.File, error) {
	return Open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL|os.O_APPEND)
}

// Lock is [Open] for a caller that needs only the lock.
func Lock(path string, flags int) (unlock func(), err error) {
	file, err := Open(path, flags)
	if err != nil {
		return nil, err
	}
	return func() { file.Close() }, nil
}

// Held reports whether some process has locked the file at path.
func Held(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}
