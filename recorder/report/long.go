package report

import (
	"cmp"
	"slices"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/recorder"
	"guard/recorder/report/internal/deed"
)

// A task is long at longFactor times its kind's usual, and longMargin more.
const (
	longFactor = 3
	longMargin = 2 * time.Minute
	minPeers   = 2
	// Among manyPeers or more, it must also be in the longest twentieth.
	manyPeers = 20
	// maxLongTasks bounds the list, for each of which events are read.
	maxLongTasks = 20
)

// durations holds the times that each group's finished tasks took, in order.
type durations map[peerGroup][]time.Duration

// peerGroup is the tasks of a kind, or those of them that changed files: a quick answer is no measure for work.
type peerGroup struct {
	kind         recorder.Kind
	changedFiles bool
}

func peersOf(t *task) peerGroup { return peerGroup{t.Kind, !t.ChangedNothing()} }

func durationsOf(tasks []*task) durations {
	byKind := durations{}
	for _, t := range tasks {
		for _, group := range slices.Compact([]peerGroup{{kind: t.Kind}, peersOf(t)}) {
			if d := t.Worked(); d > 0 {
				byKind[group] = append(byKind[group], d)
			}
		}
	}
	for _, times := range byKind {
		slices.Sort(times)
	}
	return byKind
}

// usual returns the median of the other tasks of t's kind. In a small sample, a
// long task would otherwise raise the very mark that it is held to.
func (d durations) usual(t *task) (median time.Duration, peers int) {
	times := d[peersOf(t)]
	own, found := slices.BinarySearch(times, t.Worked())
	if peers = len(times) - 1; !found || peers < minPeers {
		return 0, 0
	}
	peer := func(i int) time.Duration {
		if i >= own {
			i++
		}
		return times[i]
	}
	return peer((peers-1)/2)/2 + peer(peers/2)/2, peers
}

func (d durations) long(tasks []*task) []*task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		usual, peers := d.usual(t)
		if peers == 0 || t.Worked()/longFactor < usual || t.Worked()-usual < longMargin {
			return true
		}
		// Real tasks vary so much that one in five takes three times the median.
		return peers >= manyPeers && t.Worked() < d[peersOf(t)][peers-peers/manyPeers]
	})
}

func (b *builder) addLongTasks() error {
	r, times := b.report, durationsOf(b.all)
	long := times.long(b.now)
	r.LongTasks, r.Totals.LongTasks, r.Before.LongTasks = []LongTask{}, len(long), len(times.long(b.before))
	excess := func(t *task) time.Duration {
		usual, _ := times.usual(t)
		return t.Worked() - usual
	}
	slices.SortStableFunc(long, func(a, b *task) int { return cmp.Compare(excess(b), excess(a)) })
	for _, t := range first(long, maxLongTasks) {
		events, err := b.actions(t)
		if err != nil {
			return err
		}
		usual, peers := times.usual(t)
		r.LongTasks = append(r.LongTasks, LongTask{
			TaskRef: t.ref(), Kind: t.Kind, Result: t.Result, WorkedMS: t.Worked().Milliseconds(),
			UsualMS: usual.Milliseconds(), Peers: peers, SmallSample: peers < smallGroup, Repeated: repeated(t, events),
		})
	}
	return nil
}

// actions returns the commands and edits of a task that went ahead, each once.
func (b *builder) actions(t *task) ([]recorder.Event, error) {
	if t.Imported {
		return nil, nil
	}
	events, err := recorder.Collect(b.store.Events(recorder.Filter{Task: t.ID}))
	// What a hook has seen, the shell interceptor sees again.
	hooked := slices.ContainsFunc(events,
		func(e recorder.Event) bool { return e.Interceptor == interceptors.Hook && e.Op == interceptors.Run })
	return slices.DeleteFunc(events, func(e recorder.Event) bool {
		return e.Op == "" || e.Refused() || e.Interceptor == interceptors.Audit || hooked && e.Interceptor == interceptors.Shell
	}), err
}

func repeated(t *task, events []recorder.Event) []Repeat {
	seen := counter{}
	for _, e := range events {
		if e.Op != interceptors.Run {
			// An agent rewrites its own plans and notes all the time.
			if files.Contains(t.Root, e.Path) {
				seen[t.describe(e)] += max(e.Count, 1)
			}
			continue
		}
		for _, c := range deed.Commands(e.Command()) {
			if !isPlumbing(c.Program) && !answersByStatus(c.Program) {
				seen[deed.Name(c)] += max(e.Count, 1)
			}
		}
	}
	for _, h := range t.hits {
		seen["rule "+h.Rule]++
	}
	return seen.top(4, 2)
}

// describe returns an action's command line, or what it did to which file.
func (t *task) describe(e recorder.Event) string {
	if e.Op == interceptors.Run {
		return e.Command()
	}
	path, inside := files.Within(t.Root, e.Path)
	if !inside {
		path = e.Path
	}
	if e.Op == interceptors.Delete {
		return "delete " + path
	}
	return "edit " + path
}

// isPlumbing reports whether a program only serves another in its line.
func isPlumbing(program string) bool {
	return slices.Contains([]string{"cd", "pwd", "echo", "printf", "true", ":", "set", "export", "test", "[", "head", "tail", "tee",
		"sort", "uniq", "wc", "cut", "tr", "sh", "bash", "zsh"}, program)
}
