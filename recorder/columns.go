package recorder

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"iter"
	"strings"
	"time"

	"guard/recorder/internal/database"
)

// moment is a column of Unix milliseconds.
type moment struct{ time *time.Time }

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

func fromMillis(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

func (m moment) Scan(column any) error {
	ms, _ := column.(int64)
	*m.time = fromMillis(ms)
	return nil
}

// jsonColumn is a column of JSON text, which is "" for nil.
type jsonColumn[T any] struct{ value *T }

func asJSON[T any](value *T) jsonColumn[T] { return jsonColumn[T]{value} }

func (c jsonColumn[T]) Value() (driver.Value, error) {
	var text strings.Builder
	out := json.NewEncoder(&text)
	// Searches match against this text.
	out.SetEscapeHTML(false)
	if err := out.Encode(c.value); err != nil || text.String() == "null\n" {
		return "", err
	}
	return strings.TrimSuffix(text.String(), "\n"), nil
}

func (c jsonColumn[T]) Scan(column any) error {
	if text, _ := column.(string); text != "" {
		return json.Unmarshal([]byte(text), c.value)
	}
	return nil
}

// jsonList is an argument for json_each, which takes no "".
func jsonList(texts []string) string {
	list, _ := json.Marshal(append([]string{}, texts...))
	return string(list)
}

// stream runs a query and yields its rows; an error is the last thing yielded.
func stream[T any](q database.Querier, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		rows, err := q.Query(query, args...)
		if err != nil {
			yield(none, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			if value, err := scan(rows); !yield(value, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(none, err)
		}
	}
}

// read is stream with errors that name the store.
func read[T any](s *Store, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for value, err := range stream(s.db, scan, query, args...) {
			if !yield(value, s.dir.fault(err)) {
				return
			}
		}
	}
}

// Collect gathers what a query yields. The list is never nil.
func Collect[T any](rows iter.Seq2[T, error]) ([]T, error) {
	all := []T{}
	for value, err := range rows {
		if err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, nil
}

// first returns a query's first row, and whether it has one.
func first[T any](rows iter.Seq2[T, error]) (value T, found bool, err error) {
	for value, err := range rows {
		return value, err == nil, err
	}
	return value, false, nil
}

// grouped gathers a query's rows by their first column. fields says where the other columns go.
func grouped[T any](s *Store, fields func(*T) []any, query string, args ...any) (map[string][]T, error) {
	var key string
	groups := map[string][]T{}
	for value, err := range read(s, scanInto(func(v *T) []any { return append([]any{&key}, fields(v)...) }), query, args...) {
		if err != nil {
			return nil, err
		}
		groups[key] = append(groups[key], value)
	}
	return groups, nil
}

// scanInto returns the scanner that puts a row's columns into these fields of a new value.
func scanInto[T any](fields func(*T) []any) func(*sql.Rows) (T, error) {
	return func(rows *sql.Rows) (value T, err error) {
		err = rows.Scan(fields(&value)...)
		return value, err
	}
}

func scanOne[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// marks returns the placeholders for a list of columns.
func marks(columns string) string { return "?" + strings.Repeat(", ?", strings.Count(columns, ",")) }
