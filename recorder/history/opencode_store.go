package history

import (
	"cmp"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // opencode's database

	"guard/interceptors/files"
	"guard/recorder"
	"guard/recorder/internal/database"
)

// queryOpencode reads the database, and calls visit each time that it has scanned a row into the fields.
// The database holds credentials too: only session, message and part are asked for.
func queryOpencode(path string, fields []any, visit func(), query string, args ...any) error {
	options := "mode=ro&_pragma=busy_timeout(5000)"
	// With no journal, nobody has it open, and even a reader would leave journals beside it.
	if !files.Exists(path + "-wal") {
		options = "mode=ro&immutable=1"
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: options}).String())
	if err != nil {
		return err
	}
	defer db.Close()
	return database.EachRow(db, fields, visit, query, args...)
}

// opencodeSessions lists a database's sessions, each as PATH#ID.
func opencodeSessions(store log) (logs []log, err error) {
	var s opencodeSession
	var updated, parts, lastMessage, lastPart, allParts int64
	take := func() {
		l := recorder.Log{Path: store.Path + "#" + s.ID, Stamp: fmt.Sprint(updated, parts, lastMessage, lastPart), LogHead: s.head()}
		logs, allParts = append(logs, log{Log: l, size: parts, order: s.Time.Created}), allParts+parts
	}
	// Parts are most of the file, and only a session's latest can still change.
	err = queryOpencode(store.Path, []any{&s.ID, &s.ParentID, &s.Directory, &s.Time.Created, &updated, &parts, &lastMessage, &lastPart},
		take, `SELECT id, coalesce(parent_id, ''), directory, time_created, time_updated,
		(SELECT count(*) FROM part WHERE session_id = s.id),
		coalesce((SELECT time_updated FROM message WHERE session_id = s.id ORDER BY time_created DESC LIMIT 1), 0),
		coalesce((SELECT time_updated FROM part WHERE session_id = s.id ORDER BY rowid DESC LIMIT 1), 0) FROM session s`)
	for i := range logs {
		logs[i].size *= store.size / max(1, allParts)
	}
	return logs, err
}

func opencodeRows(path, session string, visit func(opencodeSession, *opencodeMessage)) error {
	var s opencodeSession
	var id string
	var message, partText []byte
	var damage error
	m := &opencodeMessage{}
	take := func() {
		var part opencodePart
		fault := decode(partText, &part)
		if id != m.ID {
			visit(s, m)
			m = &opencodeMessage{}
			fault, m.ID = cmp.Or(fault, decode(message, m)), id
		}
		if m.parts = append(m.parts, part); fault != nil && damage == nil {
			damage = fmt.Errorf("the message %s is not JSON", id)
		}
	}
	err := queryOpencode(path, []any{&s.Time.Created, &id, &partText, &message}, take, `SELECT s.time_created, m.id, coalesce(p.data, '{}'),
		iif(p.id IS NULL OR p.id = (SELECT min(id) FROM part WHERE message_id = m.id), m.data, '')
		FROM session s JOIN message m ON m.session_id = s.id LEFT JOIN part p ON p.message_id = m.id
		WHERE s.id = ? ORDER BY m.time_created, m.id, p.id`, session)
	visit(s, m)
	return cmp.Or(err, damage)
}

// opencodeTree lists the sessions that are files, and that no database has taken over.
func opencodeTree(home string, migrated map[string]bool, damaged func(string, error)) (logs []log) {
	for _, l := range logsIn(home, "storage/session/*/*.json", damaged) {
		id := strings.TrimSuffix(filepath.Base(l.Path), ".json")
		if migrated[id] {
			continue
		}
		if messages, err := os.Stat(filepath.Join(home, "storage/message", id)); err == nil {
			l.Stamp += fmt.Sprint(" ", messages.ModTime().UnixNano())
		}
		logs = append(logs, l)
	}
	return logs
}

func opencodeFiles(path string, visit func(opencodeSession, *opencodeMessage)) error {
	s, damage := readDocument[opencodeSession](path)
	storage := filepath.Join(path, "../../..")
	messages := readFolder[opencodeMessage](filepath.Join(storage, "message", filepath.Base(s.ID)), &damage)
	slices.SortStableFunc(messages, func(a, b opencodeMessage) int { return cmp.Compare(a.Time.Created, b.Time.Created) })
	for _, m := range messages {
		m.parts = readFolder[opencodePart](filepath.Join(storage, "part", filepath.Base(m.ID)), &damage)
		visit(s, &m)
	}
	return damage
}

// readFolder decodes a folder's files in the order of their names, and notes the first that is damaged.
func readFolder[T any](dir string, damage *error) (values []T) {
	note := func(path string, err error) { *damage = cmp.Or(*damage, fmt.Errorf("%s: %s", path, reason(err))) }
	for _, file := range logsIn(dir, "*.json", note) {
		if value, err := readDocument[T](file.Path); err != nil {
			note(file.Path, err)
		} else {
			values = append(values, value)
		}
	}
	return values
}
