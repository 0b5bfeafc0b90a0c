package recorder

import "guard/recorder/internal/database"

// Log is one of an agent's own logs, as an import of history last saw it.
type Log struct {
	Path string
	// Stamp changes whenever the log does.
	Stamp string
	// Read is set where its tasks are in the record, or were left out for good.
	Read bool
	LogHead
}

// LogHead is what the start of a log says.
type LogHead struct {
	Conversation string `json:"conversation"`
	// Parent is the conversation that started a subagent, where the log tells.
	Subagent bool   `json:"subagent,omitempty"`
	Parent   string `json:"parent,omitempty"`
	// Dir only stands in for the working directory where Unplaced is set.
	Dir      string `json:"dir"`
	Unplaced bool   `json:"unplaced,omitempty"`
	// Commit was checked out at the time.
	Commit string `json:"commit,omitempty"`
}

// Logs returns an agent's known logs, by path.
func (im *PastImport) Logs(agent string) (map[string]Log, error) {
	logs := map[string]Log{}
	scan := scanInto(func(l *Log) []any { return []any{&l.Path, &l.Stamp, &l.Read, asJSON(&l.LogHead)} })
	for l, err := range read(im.store, scan, `SELECT path, stamp, is_read, head FROM logs WHERE agent = ?`, agent) {
		if err != nil {
			return nil, err
		}
		logs[l.Path] = l
	}
	return logs, nil
}

// NoteLogs remembers the heads of logs that are new or have changed, and forgets the logs that are gone.
func (im *PastImport) NoteLogs(agent string, fresh []Log, gone []string) error {
	if len(fresh)+len(gone) == 0 {
		return nil
	}
	return im.store.update(func(tx *database.Tx) {
		tx.Exec(`DELETE FROM logs WHERE agent = ? AND path IN (SELECT value FROM json_each(?))`, agent, jsonList(gone))
		putLogs(tx, agent, fresh, false)
	})
}

func putLogs(tx *database.Tx, agent string, logs []Log, isRead bool) {
	for _, l := range logs {
		tx.Exec(`INSERT OR REPLACE INTO logs (agent, path, stamp, is_read, head) VALUES (?, ?, ?, ?, ?)`,
			agent, l.Path, l.Stamp, isRead, asJSON(&l.LogHead))
	}
}
