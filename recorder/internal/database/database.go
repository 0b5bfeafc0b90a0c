// Package database opens guard's SQLite file and brings its schema up to date.
package database

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"guard/interceptors/files"
	"guard/interceptors/files/flock"
)

// Migrations are added, and never edited. The nth leads to user_version n.
//
//go:embed migrations/*.sql
var migrations embed.FS

// ErrNewer is the fault of a store that a later guard has migrated.
var ErrNewer = errors.New("it was written by a newer guard")

func steps() []fs.DirEntry {
	entries, _ := migrations.ReadDir("migrations")
	return entries
}

// connect opens the file. Transactions take the write lock at once, since one
// that began as a reader would fail where it should have waited.
func connect(path, options string) (*sql.DB, int, error) {
	name := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=busy_timeout(120000)&" + options}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, 0, err
	}
	version, err := versionOf(db)
	if err != nil {
		db.Close()
		return nil, 0, err
	}
	return db, version, nil
}

func versionOf(db *sql.DB) (version int, err error) {
	if err = db.QueryRow("PRAGMA user_version").Scan(&version); err == nil && version > len(steps()) {
		err = ErrNewer
	}
	return version, err
}

// Open opens the store for writing, and makes or migrates it where needed. A
// commit survives the death of any process; see [Durably] for more.
func Open(path string) (*sql.DB, error) {
	if err := makePrivate(path); err != nil {
		return nil, err
	}
	if err := checkWritable(path); err != nil {
		return nil, err
	}
	db, version, err := connect(path, "mode=rw&_pragma=synchronous(NORMAL)&_pragma=journal_size_limit(8388608)&_pragma=secure_delete(FAST)")
	if err != nil || version == len(steps()) && !mustLeaveWAL(db, path) {
		return db, err
	}
	if err := migrateAlone(db, path); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// mustLeaveWAL reports whether a store on a network file system is in WAL mode. WAL's
// index is shared memory, so two machines would each have their own, and damage the file.
func mustLeaveWAL(db *sql.DB, path string) bool {
	var mode string
	return files.OnNetwork(path) && db.QueryRow("PRAGMA journal_mode").Scan(&mode) == nil && mode == "wal"
}

// checkWritable comes before SQLite sees the file. It would make journals with
// the file's mode, and they would stay read-only after the user had mended that.
func checkWritable(path string) error { return unix.Access(path, unix.W_OK) }

// makePrivate closes the folder to others and makes the file, whose mode SQLite
// gives to its journals.
func makePrivate(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o077 != 0 {
		// On a read-only disk this fails, and what follows says so better.
		_ = os.Chmod(dir, info.Mode().Perm()&0o700)
	}
	// Never open a file that is there: closing it would drop SQLite's locks.
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return f.Close()
}

// migrateAlone holds a lock of its own, because the switch to WAL does not
// honour the busy timeout.
func migrateAlone(db *sql.DB, path string) error {
	lock, err := flock.Open(path+".lock", os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	defer lock.Close()
	version, err := versionOf(db)
	if err != nil {
		return err
	}
	if err := chooseModes(db, path, version == 0); err != nil {
		return err
	}
	return migrate(db, version)
}

// chooseModes never goes back to WAL: the machine that serves a home folder sees it as local.
func chooseModes(db *sql.DB, path string, isNew bool) error {
	// Only a new file can be told to shrink as rows go. Without that, pruned
	// prompts would stay readable in its free pages.
	_, err := db.Exec("PRAGMA auto_vacuum = FULL")
	switch {
	case err != nil:
	case mustLeaveWAL(db, path):
		// While an older guard has it open this fails, and the next launch tries again.
		_, _ = db.Exec("PRAGMA journal_mode = DELETE")
	case isNew && !files.OnNetwork(path):
		_, err = db.Exec("PRAGMA journal_mode = WAL")
	}
	return err
}

func migrate(db *sql.DB, from int) error {
	for i, step := range steps()[from:] {
		script, err := migrations.ReadFile("migrations/" + step.Name())
		if err != nil {
			return err
		}
		if err := Transact(db, func(tx *Tx) { tx.Exec(fmt.Sprintf("%s\nPRAGMA user_version = %d", script, from+i+1)) }); err != nil {
			return err
		}
	}
	return nil
}

// OpenReadOnly opens the store for reading. One that is not there yet reads as empty.
func OpenReadOnly(path string) (*sql.DB, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return openEmpty()
	}
	const unshared = "mode=ro&immutable=1"
	options := "mode=ro"
	if _, err := os.Stat(path + "-wal"); err != nil && checkWritable(path) != nil {
		options = unshared
	}
	db, version, err := connect(path, options)
	if is(err, codes.SQLITE_CANTOPEN, codes.SQLITE_READONLY) || IsFull(err) {
		// Even a reader must make WAL's index file. Where it cannot, no writer
		// has the store open, so the main file is the whole of it.
		db, version, err = connect(path, unshared)
	}
	if err != nil || version == len(steps()) {
		return db, err
	}
	if db.Close(); version == 0 {
		return openEmpty()
	}
	return Open(path)
}

func openEmpty() (*sql.DB, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return nil, err
	}
	// Each connection would have a database of its own.
	db.SetMaxOpenConns(1)
	return db, migrate(db, 0)
}

// IsDamage reports whether err means that the file is no sound database.
func IsDamage(err error) bool { return is(err, codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB) }

// IsFull reports whether err means that the disk has no room. SQLite calls it an
// I/O error where WAL's index is the file that cannot grow.
func IsFull(err error) bool {
	fault, ok := errors.AsType[*sqlite.Error](err)
	return ok && (fault.Code() == codes.SQLITE_FULL || fault.Code() == codes.SQLITE_IOERR_SHMSIZE)
}

// MayPass reports whether a fault is one of the moment: a full disk or quota, a lock, a server that is away.
func MayPass(err error) bool {
	return is(err, codes.SQLITE_FULL, codes.SQLITE_IOERR, codes.SQLITE_BUSY, codes.SQLITE_CANTOPEN) ||
		errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

func is(err error, primary ...int) bool {
	fault, ok := errors.AsType[*sqlite.Error](err)
	return ok && slices.Contains(primary, fault.Code()&0xff)
}
