package recorder

import (
	"database/sql"
	"fmt"
	"strings"
	"time"
)

// Found is one place in the record that holds all the words of a search.
type Found struct {
	// In is prompt, summary, command, file or rule.
	In   string `json:"in"`
	Text string `json:"text"`
	// Task is the id of the task, and Prompt its text.
	Task    string    `json:"id"`
	Prompt  string    `json:"task"`
	Session string    `json:"session"`
	Project string    `json:"project"`
	Time    time.Time `json:"time"`
}

// searched selects the places in a task t that a search looks at.
const searched = `
	SELECT 'prompt' AS place, t.text AS value
	UNION ALL SELECT 'summary', t.summary
	UNION ALL SELECT 'file', path FROM files WHERE task = t.id AND attributed
	UNION ALL SELECT 'command', iif(argv = '', line, (SELECT group_concat(a.value, ' ') FROM json_each(argv) a))
		FROM events WHERE task = t.id AND op = 'run' AND NOT is_inner
	UNION ALL SELECT 'rule', rule || ': ' || (matches ->> '$[0].subject')
		FROM events WHERE task = t.id AND verdict <> 'allow' AND matches <> ''`

// Search finds words in the selected tasks, newest first, up to f.Limit places.
// A word is plain text that may stand anywhere, which is what finds Chinese
// words of any length; the case of ASCII letters does not matter.
func (s *Store) Search(f Filter, words []string) ([]Found, error) {
	limit := f.Limit
	f.Newest, f.Limit = true, 0
	clauses, scope := f.clauses("session", "1", "")
	var args []any
	holds := "1"
	for i, word := range words {
		holds += fmt.Sprintf(` AND value LIKE ?%d ESCAPE '\'`, i+1)
		args = append(args, "%"+strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(word)+"%")
	}
	tasks := "tasks t"
	if ids, narrowed := s.candidates(words); narrowed {
		// The candidates lead, or SQLite would go through the project's tasks for the sake of their order.
		tasks, args = "(SELECT DISTINCT value AS task FROM json_each(?)) c CROSS JOIN tasks t ON t.id = c.task", append(args, jsonList(ids))
	}
	// One pass over the tasks, so that the search ends with its last place.
	query := `SELECT t.id, t.text, t.session, t.project, t.started,
		(SELECT json_group_array(json_object('in', place, 'text', value)) FROM (` + searched + `) WHERE ` + holds + `) FROM ` + tasks + clauses
	all := []Found{}
	for places, err := range read(s, scanFound, query, append(args, scope...)...) {
		if err != nil {
			return nil, err
		}
		if all = append(all, places...); limit > 0 && len(all) >= limit {
			return all[:limit], nil
		}
	}
	return all, nil
}

func scanFound(rows *sql.Rows) ([]Found, error) {
	var task Found
	var places, distinct []Found
	err := rows.Scan(&task.Task, &task.Prompt, &task.Session, &task.Project, moment{&task.Time}, asJSON(&places))
	seen := map[string]bool{}
	for _, p := range places {
		if task.In, task.Text = p.In, p.Text; !seen[p.Text] {
			seen[p.Text], distinct = true, append(distinct, task)
		}
	}
	return distinct, err
}
