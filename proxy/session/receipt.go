package session

import (
	"encoding/json"
	"sync"

	"guard/proxy/briefing"
)

// receipt is the launch's receipt, with what has been handed over since.
type receipt struct {
	mu sync.Mutex
	briefing.Receipt
}

func (r *receipt) encode() json.RawMessage {
	encoded, _ := json.Marshal(r.Receipt) // Strings and numbers cannot fail.
	return encoded
}

// recordHanded stores the files that a reply carries to a reader. It does not
// wait for the session's end, which a session that is cut off never reaches.
func (s *Session) recordHanded(m *member, reader string) {
	items := m.briefing.Handed(reader)
	if len(items) == 0 {
		return
	}
	s.receipt.mu.Lock()
	defer s.receipt.mu.Unlock()
	changed := false
	for _, item := range items {
		// The receipt bears the name of the launched agent.
		if m.id != "" {
			item.Why += " (" + m.agent.Name + ")"
		}
		changed = s.receipt.Amend(item) || changed
	}
	if changed {
		s.record.SetReceipt(s.receipt.encode())
	}
}
