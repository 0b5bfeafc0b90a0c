package recorder

import (
	"strings"
	"unicode/utf8"

	"guard/recorder/internal/database"
)

const (
	// indexBatch is how many tasks are indexed at once, which is as long as a session waits for the store.
	indexBatch = 1000
	// mostCandidates is where going through the tasks, newest first, is likely to reach a search's limit sooner.
	mostCandidates = 5000
)

// indexTasks enters the tasks that are new or have changed. Where it cannot, a search reads them itself.
func (s *Store) indexTasks() {
	if !s.hasUnindexed(0) {
		return
	}
	writable, ok := openBriefly()
	if !ok {
		return
	}
	defer writable.Close()
	for writable.update(indexSome) == nil && writable.hasUnindexed(indexBatch/10) { //nolint:revive // the condition does the work
	}
}

func (s *Store) hasUnindexed(beyond int) (has bool) {
	_ = s.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM unindexed LIMIT 1 OFFSET ?)`, beyond).Scan(&has)
	return has
}

func indexSome(tx *database.Tx) {
	var last int64
	tx.Get([]any{&last}, `SELECT coalesce(max(id), 0) FROM search_entries`)
	tx.Exec(`INSERT INTO search_entries (task) SELECT task FROM unindexed LIMIT ?`, indexBatch)
	tx.Exec(`INSERT INTO search_index (rowid, words) SELECT e.id, (SELECT group_concat(value, char(10)) FROM (`+searched+`))
		FROM search_entries e CROSS JOIN tasks t ON t.id = e.task WHERE e.id > ?`, last)
	tx.Exec(`DELETE FROM unindexed WHERE task IN (SELECT task FROM search_entries WHERE id > ?)`, last)
}

// candidates returns the tasks that may hold all the words, and false where the index does not narrow them down.
func (s *Store) candidates(words []string) ([]string, bool) {
	var trigrams []string
	for _, word := range words {
		for runes := []rune(word); len(runes) >= 3 && utf8.ValidString(word); runes = runes[1:] {
			trigrams = append(trigrams, `"`+strings.ReplaceAll(string(runes[:3]), `"`, `""`)+`"`)
		}
	}
	if len(trigrams) == 0 {
		return nil, false
	}
	s.indexTasks()
	tasks, err := Collect(read(s, scanOne[string], `SELECT task FROM unindexed UNION ALL
		SELECT e.task FROM search_index CROSS JOIN search_entries e ON e.id = search_index.rowid WHERE search_index MATCH ? LIMIT ?`,
		strings.Join(trigrams, " "), mostCandidates))
	return tasks, err == nil && len(tasks) < mostCandidates
}

// forgetIndex leaves nothing of pruned tasks' words behind. The next search enters the rest again.
func (s *Store) forgetIndex() error {
	return s.exec(`INSERT INTO search_index (search_index) VALUES ('delete-all'); DELETE FROM search_entries;
		DELETE FROM unindexed; INSERT INTO unindexed SELECT id FROM tasks`)
}
