package recorder

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"guard/interceptors/files"
	"guard/recorder/internal/database"
	"guard/recorder/keep"
)

// Store is the record of past and live sessions.
type Store struct {
	db  *sql.DB
	dir dataDir
}

// dataDir is the folder that holds the record.
type dataDir string

func (d dataDir) in(names ...string) string       { return filepath.Join(string(d), filepath.Join(names...)) }
func (d dataDir) database() string                { return d.in("guard.db") }
func (d dataDir) lock(session string) string      { return d.in("running", session) }
func (d dataDir) recording(session string) string { return d.in("recordings", session+".cast.gz") }

// kept returns the store of copies, with no limit but the disk's.
func (d dataDir) kept() keep.Store { return keep.Store{Data: string(d), Running: d.running} }

// OpenReadOnly opens the record for reading. It works on a read-only disk, and
// where nothing has been recorded yet.
func OpenReadOnly() (*Store, error) { return open(database.OpenReadOnly) }

// Open opens the record for reading and changing.
func Open() (*Store, error) { return open(database.Open) }

func open(connect func(string) (*sql.DB, error)) (*Store, error) {
	dir := dataDir(files.Data())
	db, err := connect(dir.database())
	if err != nil {
		return nil, dir.fault(err)
	}
	return &Store{db, dir}, nil
}

// Close lets go of the store.
func (s *Store) Close() error { return s.db.Close() }

// update runs change in a transaction.
func (s *Store) update(change func(*database.Tx)) error {
	return s.dir.fault(database.Transact(s.db, change))
}

// exec runs a statement, or several, in a transaction of their own.
func (s *Store) exec(query string, args ...any) error {
	return s.update(func(tx *database.Tx) { tx.Exec(query, args...) })
}

// storeError is a fault of the database, with the name of its file.
type storeError struct {
	path  string
	cause error
}

func (d dataDir) fault(err error) error {
	if _, named := errors.AsType[storeError](err); err == nil || named {
		return err
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok && onPath.Path == d.database() {
		err = onPath.Err
	}
	if database.IsFull(err) {
		err = syscall.ENOSPC
	}
	return storeError{d.database(), err}
}

func (e storeError) Error() string { return fmt.Sprintf("%s: %v", e.path, e.cause) }
func (e storeError) Unwrap() error { return e.cause }

// Hint says what the user could do about it.
func (e storeError) Hint() string {
	switch {
	case errors.Is(e.cause, database.ErrNewer):
		return "upgrade guard; the file is left as it is"
	case errors.Is(e.cause, syscall.ENOSPC):
		return "free some space; guard prune --all --older-than 7d removes old recordings and snapshots"
	case database.IsDamage(e.cause):
		return "the file is left as it is; move it aside to start a new record, or try sqlite3's .recover; guard restore works without it"
	}
	return ""
}
