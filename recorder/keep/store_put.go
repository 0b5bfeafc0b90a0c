package keep

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"guard/interceptors/files"
)

// KeepFile copies what stands at e.Path, of any size, and returns the entry with its
// version. A secret is sealed, as is anything for which e.Sealed is set. For an
// absent file it does nothing.
func (s Store) KeepFile(e Entry) (Entry, error) {
	sealed := e.Sealed
	e.Time = time.Now()
	v, content := read(e.Path, cmp.Or(e.name(), e.Path))
	v.Sealed = v.Sealed || sealed
	switch e.Version, e.Size = v, v.Size(); {
	case !v.Exists():
		return e, nil
	case v.Skipped != "":
		return e, errors.New("it " + v.Skipped)
	case v.Hash != "":
		return s.KeepContent(e, bytes.NewReader(content))
	case !s.fits(e, false):
		return e, ErrFull
	}
	temp, err := s.clone(e.Path, e.Size)
	if err != nil {
		return e, err
	}
	return s.keepTemp(e, temp)
}

// KeepContent stores content under the type, mode and seal of e's version.
func (s Store) KeepContent(e Entry, content io.Reader) (Entry, error) {
	return s.keepWritten(e, copyOf(content))
}

func (s Store) keepWritten(e Entry, write func(io.Writer) error) (Entry, error) {
	temp, err := s.spool(write)
	if err != nil {
		return e, err
	}
	return s.keepTemp(e, temp)
}

func copyOf(content io.Reader) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := io.Copy(to, content)
		return err
	}
}

// KeepAgain adds an entry for content that the store has, which then lasts as long as that entry.
func (s Store) KeepAgain(e Entry) (Entry, error) {
	e.Time = time.Now()
	if e.Version = s.Resolve(e.Version); !e.Exists() || files.Exists(s.object(e.Version)) {
		return e, s.commit(e, "")
	}
	from, err := s.Open(e.Version)
	if err != nil {
		return e, err
	}
	defer from.Close()
	return s.KeepContent(e, from)
}

func (s Store) keepTemp(e Entry, temp string) (_ Entry, err error) {
	defer os.Remove(temp)
	if e.Hash, e.Size, err = hashFile(temp); err != nil {
		return e, err
	}
	e.Skipped = ""
	return e, s.commit(e, temp)
}

// commit enters e in the journal, and makes the file at from its content unless the store has that.
func (s Store) commit(e Entry, from string) error {
	return s.locked(func(used *int64) error {
		if !e.Exists() {
			return s.note(e)
		}
		object := s.object(e.Version)
		if info, err := os.Stat(object); err == nil {
			e.Size = info.Size()
			return s.note(e)
		} else if from == "" {
			return ErrGone
		}
		if !s.makeRoom(used, e, 0, true) {
			return ErrFull
		}
		if err := os.MkdirAll(filepath.Dir(object), 0o700); err != nil {
			return err
		}
		err := os.Link(from, object)
		// Some file systems have no links. A file outside the store is never moved.
		if err != nil && !isLinked(e.Version) {
			err = os.Rename(from, object)
		}
		if err != nil {
			return err
		}
		*used += e.Size
		return s.note(e)
	})
}

func (s Store) tempName() (string, error) {
	return s.in(tempDir, rand.Text()), os.MkdirAll(s.in(tempDir), 0o700)
}

// spool returns a temporary file with what write gives it.
func (s Store) spool(write func(io.Writer) error) (string, error) {
	temp, err := s.tempName()
	if err != nil {
		return "", err
	}
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	if err := cmp.Or(write(&limited{f, s.diskRoom()}), f.Close()); err != nil {
		os.Remove(temp)
		return "", err
	}
	return temp, nil
}

// limited keeps content of unknown size from filling the disk.
type limited struct {
	to   io.Writer
	left int64
}

func (l *limited) Write(p []byte) (int, error) {
	if l.left -= int64(len(p)); l.left < 0 {
		return 0, ErrFull
	}
	return l.to.Write(p)
}

// clone returns a temporary copy of a file, which shares its blocks where the file system can.
func (s Store) clone(path string, size int64) (string, error) {
	from, err := openPlain(path)
	if err != nil {
		return "", err
	}
	defer from.Close()
	temp, err := s.tempName()
	if err != nil {
		return "", err
	}
	if reflink(from, temp) == nil {
		return temp, nil
	}
	if os.Remove(temp); size > s.diskRoom() {
		return "", ErrFull
	}
	return s.spool(func(to io.Writer) error {
		_, err := io.CopyBuffer(to, struct{ io.Reader }{from}, make([]byte, 1<<20))
		return err
	})
}

// openPlain opens a file that may have become a link or a named pipe since it was looked at.
func openPlain(path string) (*os.File, error) {
	return files.Open(path, syscall.O_NOFOLLOW)
}

func ignoreAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
