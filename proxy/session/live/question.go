package live

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"
)

const questionFile = "question.json"

// Question is one that waits for the person's answer.
type Question struct {
	Rule    string    `json:"rule"`
	Subject string    `json:"subject"`
	Since   time.Time `json:"since"`
}

// Await shows a question to other guards until done is called.
func (s *Session) Await(q Question) (done func()) {
	file := filepath.Join(s.Dir, questionFile)
	text, _ := json.Marshal(q)
	_ = os.WriteFile(file, text, 0o600)
	return func() { _ = os.Remove(file) }
}

// Awaited returns the question that is waiting, or nil.
func (s *Session) Awaited() *Question {
	var q Question
	if text, err := os.ReadFile(filepath.Join(s.Dir, questionFile)); err != nil || json.Unmarshal(text, &q) != nil {
		return nil
	}
	return &q
}
