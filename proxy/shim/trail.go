package shim

import (
	"encoding/json"
	"fmt"
	"hash/fnv"
	"os"
	"os/exec"
	"slices"
	"strings"

	"guard/interceptors/environ"
	"guard/interceptors/files"
)

const (
	trailVariable = "GUARD_SHIM_TRAIL"
	// maxDepth is far more than agents nest, and ends a loop within a second.
	maxDepth = 12
)

// trail is what one pass through a shim tells the next. A version manager with
// no version of a tool falls back to PATH, where it finds guard's shim again.
type trail struct {
	Name  string   `json:"name"`
	Tried []string `json:"tried"`
	Depth int      `json:"depth"`
	// Count and Digest describe the launch without showing its arguments.
	Count  int    `json:"count"`
	Digest uint64 `json:"digest"`
	// Probe means that any call of Name is a bounce.
	Probe bool `json:"probe,omitempty"`
}

func readTrail(env []string) trail {
	var t trail
	if text := environ.Get(env, trailVariable); text == "" || json.Unmarshal([]byte(text), &t) != nil {
		return trail{}
	}
	return t
}

// follow returns the trail for a new call. An agent inherits the variable too,
// so only a call that carries the last launch's arguments is a bounce.
func (t trail) follow(name string, args []string) (next trail, bounced bool) {
	next = trail{Name: name, Depth: t.Depth + 1}
	if t.Name != name || !t.Probe && !t.carriedBy(args) {
		return next, false
	}
	next.Tried = t.Tried
	return next, true
}

// carriedBy allows for a wrapper that puts flags of its own around the arguments.
func (t trail) carriedBy(args []string) bool {
	if t.Count <= 0 {
		return len(args) == 0 && digest(nil) == t.Digest
	}
	for start := 0; start+t.Count <= len(args); start++ {
		if digest(args[start:start+t.Count]) == t.Digest {
			return true
		}
	}
	return false
}

func (t trail) tried(path string) bool {
	return slices.ContainsFunc(t.Tried, func(tried string) bool { return files.Same(tried, path) })
}

func (t trail) putIn(env []string) []string {
	env = slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		return strings.HasPrefix(entry, trailVariable+"=")
	})
	text, _ := json.Marshal(t)
	return append(env, trailVariable+"="+string(text))
}

func digest(args []string) uint64 {
	sum := fnv.New64a()
	dir, _ := os.Getwd()
	for _, word := range append([]string{dir}, args...) {
		sum.Write(append([]byte(word), 0))
	}
	return sum.Sum64()
}

type loopError struct{ name string }

func (e loopError) Error() string {
	return fmt.Sprintf("%s: no real program found: it came back to guard's shim %d times", e.name, maxDepth)
}

func (e loopError) Unwrap() error { return exec.ErrNotFound }

func (e loopError) Hint() string {
	return "a wrapper or version manager on PATH calls " + e.name + " by name again; guard shim list shows which"
}
