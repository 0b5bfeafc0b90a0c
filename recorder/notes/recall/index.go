package recall

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	_ "modernc.org/sqlite" // the driver

	"guard/interceptors/checksum"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/recorder/internal/database"
	"guard/recorder/notes/document"
	"guard/recorder/notes/memory"
	"guard/recorder/redact"
)

// The index is only a cache of the project's files. A new layout takes a new
// indexFormat, and so a new file, and needs no migration.
const (
	indexFormat = 3
	schema      = `
		CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, version TEXT NOT NULL);
		CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, source, path, line, task, title, text, until, digest);
		CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, model TEXT NOT NULL, vector BLOB NOT NULL);
		CREATE INDEX IF NOT EXISTS passages_by_path ON passages (path);
		CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (title, text, tokenize = 'porter unicode61');
		INSERT INTO words (words, rank) VALUES ('secure-delete', 1);`
)

// currentIndex opens the worktree's index and brings it up to date. In a sandbox
// that may not write it, or where it is damaged, it is built in memory.
func currentIndex(ctx context.Context, project git.Project, versions map[string]version, result *Result) (*sql.DB, error) {
	path := filepath.Join(files.Data(), "recall", fmt.Sprintf("%s-%d.db", checksum.Of(project.Root)[:16], indexFormat))
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file := url.URL{Scheme: "file", Path: path, RawQuery: "_txlock=immediate&_pragma=secure_delete(ON)&_pragma=busy_timeout(60000)"}
	db, err := update(ctx, file.String(), project, versions, result)
	if err != nil {
		_ = os.Remove(path)
		*result = Result{}
		return update(ctx, ":memory:", project, versions, result)
	}
	return db, nil
}

func update(ctx context.Context, name string, project git.Project, versions map[string]version, result *Result) (*sql.DB, error) {
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	// Each connection would have an in-memory database of its own.
	db.SetMaxOpenConns(1)
	tx, err := db.BeginTx(ctx, nil)
	if err == nil {
		if err = reindex(tx, project, versions, result); err == nil {
			err = tx.Commit()
		}
		_ = tx.Rollback()
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func reindex(tx *sql.Tx, project git.Project, versions map[string]version, result *Result) error {
	// The delete changes nothing, but fails now if the file is read-only.
	if _, err := tx.Exec(schema + "DELETE FROM files WHERE 0"); err != nil {
		return err
	}
	indexed, err := indexedVersions(tx)
	if err != nil {
		return err
	}
	for path, old := range indexed {
		if versions[path] != old {
			if _, err := tx.Exec(`DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE path = ?1);
				DELETE FROM passages WHERE path = ?1; DELETE FROM files WHERE path = ?1`, path); err != nil {
				return err
			}
		}
	}
	secrets := redact.ForProject(project.Root, os.Environ())
	for _, path := range slices.Sorted(maps.Keys(versions)) {
		if indexed[path] == versions[path] {
			continue
		}
		file, err := document.Reader{Project: project}.Read(filepath.Join(project.Root, path), document.MaxNotes)
		if err != nil {
			if !document.Absent(err) {
				result.Warnings = append(result.Warnings, err.Error())
			}
			continue
		}
		// A link's version does not follow its target, which is indexed by itself.
		if files.Contains(project.Root, file.Real) && file.Real != file.Path && path != memory.FileName {
			continue
		}
		_, err = tx.Exec("INSERT INTO files VALUES (?, ?)", path, versions[path])
		if err = errors.Join(err, insert(tx, filePassages(path, secrets.Lines(file.Text)))); err != nil {
			return err
		}
		result.Indexed = append(result.Indexed, path)
	}
	if !maps.Equal(indexed, versions) {
		_, err = tx.Exec("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")
	}
	return err
}

func indexedVersions(tx *sql.Tx) (map[string]version, error) {
	var path string
	var v version
	versions := map[string]version{}
	return versions, database.EachRow(tx, []any{&path, &v}, func() { versions[path] = v }, "SELECT path, version FROM files")
}

func insert(tx *sql.Tx, passages []Passage) error {
	for _, p := range passages {
		_, err := tx.Exec("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
			p.Source, p.Path, p.Line, p.Task, p.Title, p.Text, p.until, p.digest())
		if err == nil {
			_, err = tx.Exec("INSERT INTO words (rowid, title, text) VALUES (last_insert_rowid(), ?, ?)", indexText(p.Title), indexText(p.Text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
