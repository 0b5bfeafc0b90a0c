package session

import (
	"encoding/json"
	"sync"

	"guard/proxy/briefing"
)

// receipt is the launch's receipt, with what has been handed over since.
type receipt struct {
	// mu is held while it is stored, so that an older receipt never replaces a newer.
	mu      sync.Mutex
	current briefing.Receipt
}

func (r *receipt) encode() json.RawMessage {
	encoded, _ := json.Marshal(r.current) // Strings and numbers cannot fail.
	return encoded
}

func (r *receipt) replace(with briefing.Receipt, store func(json.RawMessage)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current = with
	store(r.encode())
}

// recordHanded stores the files that a reply carries to a reader. It does not
// wait for the session's end, which a session that is cut off never reaches.
func (s *Session) recordHanded(m *member, reader string) {
	items, changed := m.briefing.Handed(reader), false
	s.receipt.mu.Lock()
	defer s.receipt.mu.Unlock()
	for _, item := range items {
		// The receipt bears the name of the launched agent.
		if m.id != "" {
			item.Why += " (" + m.agent.Name + ")"
		}
		changed = s.receipt.current.Amend(item) || changed
	}
	if changed {
		s.record.SetReceipt(s.receipt.encode())
	}
}
