package repo

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"guard/recorder/internal/gitread"
)

// maxCommits bounds the commits that are named for one ref.
const maxCommits = 50

// Kind is the part of a repository that a Change is to.
type Kind string

// The kinds, with what a Change's Name, Before and After hold for each.
const (
	// Ref is HEAD, a branch or a tag by its full name, with ids, or "ref: NAME" for HEAD.
	Ref Kind = "ref"
	// Stash is a stash by its id, with its message.
	Stash Kind = "stash"
	// Index is a path from the worktree's top, with entries; "" where nothing is staged.
	Index Kind = "index"
	// Operation is a command such as merge that has stopped half-way, with its name.
	Operation Kind = "operation"
)

// Change is one thing in a repository that differs between two moments.
// Before or After is "" where the thing is not there.
type Change struct {
	Kind          Kind
	Name          string
	Before, After string
	// Position counts the older stashes below a stash.
	Position int
	// Commits holds the commits that were made on a ref, the newest first.
	Commits []string
}

// Sum adds up changes that came one after another, and leaves out what came to nothing.
func Sum(changes []Change) []Change {
	type key struct {
		kind Kind
		name string
	}
	sum := map[key]Change{}
	for _, c := range changes {
		if earlier, ok := sum[key{c.Kind, c.Name}]; ok {
			c.Before, c.Position, c.Commits = earlier.Before, earlier.Position, slices.Concat(c.Commits, earlier.Commits)
		}
		sum[key{c.Kind, c.Name}] = c
	}
	all := slices.SortedFunc(maps.Values(sum), func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), a.Position-b.Position, cmp.Compare(a.Name, b.Name))
	})
	return slices.DeleteFunc(all, func(c Change) bool { return c.Before == c.After })
}

// between returns what differs between two states. Commits count as made here if they are no older than began.
func (r repository) between(from, to *state, began time.Time) []Change {
	before, after := from.refs(), to.refs()
	changes := differences(Ref, before, after)
	for i, c := range changes {
		if c.After != "" && !strings.HasPrefix(c.After, symbolic) && !strings.HasPrefix(c.Name, tags) {
			changes[i].Commits = r.madeSince(c.After, before, began)
		}
	}
	for i, s := range from.stashes {
		changes = append(changes, Change{Kind: Stash, Name: s.ID, Before: label(s), Position: i})
	}
	for i, s := range to.stashes {
		changes = append(changes, Change{Kind: Stash, Name: s.ID, After: label(s), Position: i})
	}
	if from.unfinished == "" && to.unfinished != "" {
		changes = append(changes, Change{Kind: Operation, Name: to.unfinished, After: to.unfinished})
	}
	oldHead, newHead := before.resolve(before[head]), after.resolve(after[head])
	if oldHead != newHead || !from.sameIndex(to) {
		old, errOld := r.stagedIn(from)
		now, errNow := r.stagedIn(to)
		// With one side unknown, all that the other has staged would pass for the task's.
		if errOld == nil && errNow == nil {
			changes = append(changes, differences(Index, old, now)...)
		}
	}
	return Sum(changes)
}

func label(s gitread.Stash) string { return cmp.Or(s.Message, "stash") }

func differences(kind Kind, before, after map[string]string) (changes []Change) {
	for name, value := range before {
		if after[name] != value {
			changes = append(changes, Change{Kind: kind, Name: name, Before: value, After: after[name]})
		}
	}
	for name, value := range after {
		if before[name] == "" {
			changes = append(changes, Change{Kind: kind, Name: name, After: value})
		}
	}
	return changes
}

// madeSince returns the commits up to tip that no earlier ref had. Their age leaves out what was pulled.
func (r repository) madeSince(tip string, earlier refs, began time.Time) []string {
	revisions := []string{tip}
	for _, value := range earlier {
		if id := earlier.resolve(value); id != "" {
			revisions = append(revisions, "^"+id)
		}
	}
	since := "--max-age=" + strconv.FormatInt(began.Unix()-1, 10)
	ids, _ := r.git("rev-list", "--ignore-missing", "--max-count="+strconv.Itoa(maxCommits), since, "--stdin").
		Input(strings.Join(revisions, "\n") + "\n").Lines()
	return ids
}
