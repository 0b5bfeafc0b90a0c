package briefing

import (
	"slices"
	"strings"

	"guard/recorder/notes/document"
)

// Receipt says what reached the model and what did not. The record keeps it as
// JSON, so its fields are a stored format.
type Receipt struct {
	Agent string `json:"agent"`
	// Budget is how many bytes of the chain the agent loads by itself, and is
	// set only for agents that have such a limit.
	Budget *int   `json:"budget,omitempty"`
	Items  []Item `json:"items"`
}

// Amend takes in an item from [Briefing.Handed], and reports whether that was
// news. A file counts once, however many readers get it.
func (r *Receipt) Amend(item Item) bool {
	if slices.ContainsFunc(r.Items, func(i Item) bool { return i == item || i.Path == item.Path && i.Status == Added }) {
		return false
	}
	// The copy leaves the briefing's own receipt as it was at the start.
	r.Items = slices.DeleteFunc(slices.Clone(r.Items), func(i Item) bool { return i.Path == item.Path && i.Status == OnDemand })
	r.Items = append(r.Items, item)
	return true
}

// Item is one file, a part of one, or a passage that guard writes.
type Item struct {
	// Path is from the project root, from ~/ or absolute. A passage that guard
	// writes has the path of its source.
	Path   string `json:"path"`
	Kind   Kind   `json:"kind"`
	Status Status `json:"status"`
	Bytes  int    `json:"bytes"`
	Lines  int    `json:"lines"`
	Why    string `json:"why,omitempty"`
	// Target is set for a link out of the project that is not trusted.
	Target string `json:"target,omitempty"`
}

// Kind is what an item holds.
type Kind string

// The kinds of item.
const (
	KindChain        Kind = "chain"
	KindAgentFile    Kind = "agent-file"
	KindImport       Kind = "import"
	KindContext      Kind = "context"
	KindInstructions Kind = "instructions"
	KindSkill        Kind = "skill"
	KindRules        Kind = "rules"
	KindRole         Kind = "role"
	KindMemory       Kind = "memory"
	KindProfile      Kind = "profile"
	KindPlan         Kind = "plan"
)

// Status is what became of an item.
type Status string

// The statuses. The first four reach the model.
const (
	// Loaded is read by the agent itself.
	Loaded Status = "loaded"
	// Added is given by guard at the start, or was given on demand in a session.
	Added Status = "added"
	// Cut is past the agent's budget, and so given by guard.
	Cut Status = "cut"
	// OnDemand is given by guard when the agent works on matching files.
	OnDemand Status = "on-demand"
	// Hidden lost to another file in its folder.
	Hidden Status = "hidden"
	// Misnamed has a name that is nearly right.
	Misnamed Status = "misnamed"
	// Skipped is blank, unreadable or not trusted.
	Skipped Status = "skipped"
)

func itemFor(file document.File, kind Kind, status Status, why string) Item {
	return Item{Path: file.Name, Kind: kind, Status: status, Bytes: file.Size, Lines: document.CountLines(file.Text), Why: why}
}

func faultItem(file document.File, kind Kind, fault *document.Fault) Item {
	item := itemFor(file, kind, Skipped, strings.TrimPrefix(fault.Cause, "is "))
	item.Target = fault.Outside
	return item
}
