package recorder

import (
	"database/sql"
	"fmt"
	"strings"

	"guard/recorder/internal/database"
)

// Mark is a person's word on a task. A field left at zero changes nothing.
type Mark struct {
	Result       Result
	Kind         Kind
	Intervention *bool
}

// Check says what is wrong with a mark, if anything.
func (m Mark) Check() error {
	switch {
	case m.Result != "" && !m.Result.Valid():
		return fmt.Errorf("the result %q is none of success, partial, failed and unknown", m.Result)
	case m.Kind != "" && !m.Kind.Valid():
		return fmt.Errorf("the kind %q is none of fix, feature, refactor, test, docs, review and other", m.Kind)
	}
	return nil
}

// Mark corrects a task. No later evidence changes what was marked.
func (s *Store) Mark(task string, m Mark) error {
	if err := m.Check(); err != nil {
		return err
	}
	return s.update(func(tx *database.Tx) { putMark(tx, task, m) })
}

func putMark(tx *database.Tx, task string, m Mark) {
	var result sql.Null[string]
	var intervention sql.Null[bool]
	if !tx.Get([]any{&result, &intervention}, `UPDATE tasks SET marked_result = coalesce(nullif(?1, ''), marked_result),
		marked_kind = coalesce(nullif(?2, ''), marked_kind), kind = coalesce(nullif(?2, ''), kind),
		marked_intervention = coalesce(?3, marked_intervention) WHERE id = ?4 RETURNING marked_result, marked_intervention`,
		m.Result, m.Kind, m.Intervention, task) {
		tx.Fail(sql.ErrNoRows)
	}
	var said []string
	if result.Valid {
		said = append(said, "as "+result.V)
	}
	if intervention.Valid && intervention.V {
		said = append(said, "with an intervention")
	} else if intervention.Valid {
		said = append(said, "with no intervention")
	}
	if len(said) > 0 {
		addEvidence(tx, task, Evidence{Fact: Marked, Text: "a person marked it " + strings.Join(said, ", ")})
	}
}
