package recorder

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// holdLock marks a session as running until release is called or the process
// dies. A process id would not do: ids are reused, and a reader in a sandbox
// sees other ones.
func (d dataDir) holdLock(session string) (release func(), err error) {
	path := d.lock(session)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		f.Close()
		return nil, err
	}
	return func() {
		os.Remove(path)
		f.Close()
	}, nil
}

// running reports whether the session's supervisor is still there.
func (d dataDir) running(session string) bool { return isLocked(d.lock(session)) }

func isLocked(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	return errors.Is(syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func (d dataDir) state(s Session) State {
	switch {
	case s.Exit != nil && !s.Exit.CutOff:
		return Ended
	case s.Exit == nil && d.running(s.ID):
		return Live
	}
	return CutOff
}
