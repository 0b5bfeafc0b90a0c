package recorder

import (
	"cmp"

	"guard/interceptors"
	"guard/recorder/keep"
)

// File is what one task changed in one file.
type File struct {
	Task string `json:"task"`
	// Path is from the project root.
	Path string `json:"path"`
	// Op is "" on an imported task.
	Op      interceptors.Op `json:"op,omitempty"`
	Added   int             `json:"lines_added"`
	Removed int             `json:"lines_removed"`
	// Attributed is set where an interceptor saw the task write the file. The
	// others changed while it ran, by any hand.
	Attributed bool `json:"attributed"`
	// Inferred is set where that is only because it changed while the agent was at work.
	Inferred bool `json:"inferred,omitempty"`
	// Skipped says why the content was not copied.
	Skipped string `json:"skipped,omitempty"`

	before, after keep.Version
	// shared is set where somebody else's edit may lie between before and after.
	shared bool
	// origin is set where older work was moved here: the hash of what it held then.
	origin string
	// secrets is where those that the session knew by their value lie in the two versions.
	secrets []secretPlace
}

// described fills in what follows from the two versions.
func (f File) described() File {
	f.Op, f.Skipped = opBetween(f.before.Exists(), f.after.Exists()), cmp.Or(f.before.Skipped, f.after.Skipped)
	return f
}

func opBetween(wasThere, isThere bool) interceptors.Op {
	switch {
	case wasThere && isThere:
		return interceptors.Modify
	case wasThere:
		return interceptors.Delete
	case isThere:
		return interceptors.Create
	}
	return ""
}

// then returns the sum of f and a later change to the same file. Where another
// hand changed the file between the two, the sum is marked as shared.
func (f File) then(later File) File {
	later.shared = later.shared || f.shared || !f.after.Same(later.before) && f.after.Skipped == ""
	later.Inferred = later.Inferred || f.Inferred
	later.before, later.origin = f.before, cmp.Or(later.origin, f.origin)
	return later.described()
}
