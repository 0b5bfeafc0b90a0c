package session

import (
	"encoding/json"
	"sync"

	"guard/proxy/briefing"
)

// receipt is the launch's receipt, with what has been handed over since.
type receipt struct {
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

// amend adds items, and calls store under the lock, so that an older receipt never replaces a newer.
func (r *receipt) amend(items []briefing.Item, store func(json.RawMessage)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	changed := false
	for _, item := range items {
		changed = r.current.Amend(item) || changed
	}
	if changed {
		store(r.encode())
	}
}

// recordHanded stores the files that a reply carries to a reader. It does not
// wait for the session's end, which a session that is cut off never reaches.
func (s *Session) recordHanded(m *member, reader string) {
	items := m.briefing.Handed(reader)
	// The receipt bears the name of the launched agent.
	if m.id != "" {
		for i := range items {
			items[i].Why += " (" + m.agent.Name + ")"
		}
	}
	s.receipt.amend(items, s.record.SetReceipt)
}
