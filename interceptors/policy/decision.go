package policy

import "slices"

// Decision is what a rule wants done with an action that it matches.
type Decision string

// The decisions, from the mildest to the strictest.
const (
	Allow Decision = "allow"
	Warn  Decision = "warn"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// Stops reports whether the action may not go ahead as it stands.
func (d Decision) Stops() bool { return d == Ask || d == Deny }

// Stricter reports whether d outranks other.
func (d Decision) Stricter(other Decision) bool { return d.rank() > other.rank() }

func (d Decision) rank() int { return slices.Index([]Decision{Warn, Ask, Deny}, d) }
