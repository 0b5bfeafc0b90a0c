package process

import (
	"slices"

	"guard/interceptors"
)

// Tree is a process and its descendants. It is made at the exec, before the
// Process exists, and settles on the first one that fits. Its owner locks it.
type Tree struct {
	parent *interceptors.Process
	argv   []string
	root   *interceptors.Process
}

// NewTree returns the tree that an exec is about to start.
func NewTree(exec interceptors.Action) *Tree { return &Tree{parent: exec.Caller, argv: exec.Argv} }

// Started reports whether the tree's first process has been seen.
func (t *Tree) Started() bool { return t.root != nil }

// Holds reports whether an action comes from inside the tree, or is the very
// exec that the tree was made at.
func (t *Tree) Holds(action interceptors.Action) bool {
	for p := action.Caller; p != nil; p = p.Parent {
		if t.root == nil && p.Parent == t.parent && slices.Equal(p.Argv, t.argv) {
			t.root = p
		}
		if p == t.root {
			return true
		}
	}
	return len(action.Argv) > 0 && len(t.argv) > 0 && &action.Argv[0] == &t.argv[0]
}
