package database

import (
	"cmp"
	"database/sql"
	"errors"
)

// Tx is a transaction that keeps its first fault. It runs no statement after that, since SQLite may
// have rolled back already, and [Transact] returns the fault. Each query is prepared once.
type Tx struct {
	tx       *sql.Tx
	prepared map[string]*sql.Stmt
	err      error
}

// Transact runs change in a transaction.
func Transact(db *sql.DB, change func(*Tx)) error {
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	t := &Tx{tx: tx, prepared: map[string]*sql.Stmt{}}
	change(t)
	if t.err != nil {
		// SQLite has already rolled back after most faults.
		_ = tx.Rollback()
		return t.err
	}
	return tx.Commit()
}

// Durably is Transact with a commit that also survives a loss of power. It needs a
// db that is limited to one connection.
func Durably(db *sql.DB, change func(*Tx)) error {
	if _, err := db.Exec("PRAGMA synchronous = FULL"); err != nil {
		return err
	}
	if err := Transact(db, change); err != nil {
		return err
	}
	_, err := db.Exec("PRAGMA synchronous = NORMAL")
	return err
}

// Fail makes err the transaction's fault, unless it has one.
func (t *Tx) Fail(err error) { t.err = cmp.Or(t.err, err) }

// Failed reports whether the transaction will be rolled back.
func (t *Tx) Failed() bool { return t.err != nil }

// prepare reports whether a query may run.
func (t *Tx) prepare(query string) bool {
	if t.err == nil && t.prepared[query] == nil {
		t.prepared[query], t.err = t.tx.Prepare(query)
	}
	return t.err == nil
}

// Exec runs a statement.
func (t *Tx) Exec(query string, args ...any) {
	if t.prepare(query) {
		_, t.err = t.prepared[query].Exec(args...)
	}
}

// Query returns rows, whose faults the caller must pass to [Tx.Fail].
func (t *Tx) Query(query string, args ...any) (*sql.Rows, error) {
	if !t.prepare(query) {
		return nil, t.err
	}
	return t.prepared[query].Query(args...)
}

// Get scans a query's first row into columns, and reports whether there was one.
func (t *Tx) Get(columns []any, query string, args ...any) bool {
	if !t.prepare(query) {
		return false
	}
	err := t.prepared[query].QueryRow(args...).Scan(columns...)
	if !errors.Is(err, sql.ErrNoRows) {
		t.err = err
	}
	return err == nil
}
