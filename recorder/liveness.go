package recorder

import (
	"os"
	"path/filepath"

	"guard/interceptors/files/flock"
)

// holdLock marks a session as running until release is called or the process
// dies. A process id would not do: ids are reused, and a reader in a sandbox
// sees other ones.
func (d dataDir) holdLock(session string) (release func(), err error) {
	path := d.lock(session)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	f, err := flock.Open(path, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	return func() {
		os.Remove(path)
		f.Close()
	}, nil
}

// running reports whether the session's supervisor is still there.
func (d dataDir) running(session string) bool { return flock.Held(d.lock(session)) }

func (d dataDir) state(s Session) State {
	switch {
	case s.Exit != nil && !s.Exit.CutOff:
		return Ended
	case s.Exit == nil && d.running(s.ID):
		return Live
	}
	return CutOff
}
