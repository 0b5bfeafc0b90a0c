package report

import (
	"cmp"
	"maps"
	"slices"

	"guard/interceptors"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/recorder"
	"guard/recorder/report/internal/page"
)

// outcome is what came of a hit.
type outcome string

const (
	stopped  outcome = "stopped"
	approved outcome = "approved"
	covered  outcome = "covered"
	warned   outcome = "warned"
	reported outcome = "reported"
)

func outcomeOf(h recorder.Hit) outcome {
	switch {
	case h.Interceptor == interceptors.Audit:
		return reported
	case h.Decision == policy.Warn:
		return warned
	case h.Answer.Approves() && h.Answer.Given():
		return approved
	case h.Answer.Approves():
		return covered
	}
	return stopped
}

// task is a recorded task, with its hits sorted out.
type task struct {
	recorder.Task
	// hits holds each rule once for each action, where Hits has it for each
	// offending part of a line.
	hits []recorder.Hit
	// stops counts the actions that each rule stopped, and refusals those that any did.
	stops    counter
	refusals int
	attempts []recorder.Attempt
	looks    []recorder.Look
	// actions and diffs are read only for a timeline.
	actions []recorder.Event
	diffs   []page.Diff
}

func newTask(recorded recorder.Task) *task {
	t := &task{Task: recorded, stops: counter{}}
	// The action in hand begins at this place in t.hits.
	from, refused := 0, false
	for i, h := range t.Hits {
		if i > 0 && !sameAction(t.hits[from], h) {
			from, refused = len(t.hits), false
		}
		if slices.ContainsFunc(t.hits[from:], func(other recorder.Hit) bool { return other.Rule == h.Rule }) {
			continue
		}
		if t.hits = append(t.hits, h); outcomeOf(h) != stopped {
			continue
		}
		if t.stops[h.Rule]++; !refused {
			t.refusals, refused = t.refusals+1, true
		}
	}
	return t
}

// sameAction reports whether two hits came from one event.
func sameAction(a, b recorder.Hit) bool {
	if a.Time.IsZero() || !a.Time.Equal(b.Time) || a.Interceptor != b.Interceptor {
		return false
	}
	// The kernel can refuse two calls within the record's millisecond.
	return a.Interceptor == interceptors.Hook || a.Interceptor == interceptors.Shell ||
		a.Interceptor == interceptors.Kernel && a.Rule != b.Rule
}

// firing is all that one rule did in some tasks.
type firing struct {
	Rule
	instead string
	// unwanted counts the subjects that were not let through, welcome those that a person approved, and subjects all.
	unwanted, welcome, subjects counter
	// declined is set where a person said no.
	declined bool
	tasks    []*task
}

// firings returns the rules that fired in the tasks, by id.
func firings(tasks []*task) map[string]*firing {
	byID := map[string]*firing{}
	for _, t := range tasks {
		for _, h := range t.hits {
			if byID[h.Rule] == nil {
				byID[h.Rule] = &firing{Rule: Rule{ID: h.Rule}, unwanted: counter{}, welcome: counter{}, subjects: counter{}}
			}
			byID[h.Rule].add(t, h)
		}
		for id, times := range t.stops {
			byID[id].Retries += times - 1
		}
		for _, h := range t.Hits {
			f := byID[h.Rule]
			if f.subjects[h.Subject]++; outcomeOf(h) == approved {
				f.welcome[h.Subject]++
			} else if outcomeOf(h) != covered {
				f.unwanted[h.Subject]++
			}
		}
	}
	for _, f := range byID {
		f.Subjects = f.subjects.top(3, 1)
	}
	return byID
}

func (f *firing) add(t *task, h recorder.Hit) {
	if f.Hits++; f.Tasks == 0 || f.tasks[f.Tasks-1] != t {
		f.tasks, f.Tasks = append(f.tasks, t), f.Tasks+1
	}
	f.Why, f.Source, f.instead = cmp.Or(h.Why, f.Why), cmp.Or(h.Source, f.Source), cmp.Or(h.Instead, f.instead)
	f.declined = f.declined || h.Answer == recorder.No
	switch outcomeOf(h) {
	case stopped:
		f.Stopped++
	case approved:
		f.Approved++
	case covered:
		f.Covered++
	case warned:
		f.Warned++
	case reported:
		f.Reported++
	}
}

func mostHitsFirst(byID map[string]*firing) []*firing {
	return slices.SortedFunc(maps.Values(byID), func(a, b *firing) int { return cmp.Or(b.Hits-a.Hits, cmp.Compare(a.ID, b.ID)) })
}

// compare returns the rules that fired now, most hits first, with what came of each before.
func compare(now, before map[string]*firing) []*firing {
	for id, f := range now {
		if earlier := before[id]; earlier != nil {
			f.HitsBefore, f.declined = earlier.Hits, f.declined || earlier.declined
		}
	}
	return mostHitsFirst(now)
}

func (b *builder) addRules() {
	r, now, before := b.report, firings(b.now), firings(b.before)
	r.Rules = lists.Map(compare(now, before), func(f *firing) Rule { return f.Rule })
	r.QuietRules, r.Retries = []Rule{}, []Retry{}
	for _, f := range mostHitsFirst(before) {
		if now[f.ID] == nil {
			r.QuietRules = append(r.QuietRules, Rule{ID: f.ID, HitsBefore: f.Hits, Why: f.Why, Source: f.Source, Subjects: []Repeat{}})
		}
	}
	for _, t := range b.now {
		if t.refusals < 2 {
			continue
		}
		for _, f := range mostHitsFirst(firings([]*task{t})) {
			if f.Retries > 0 {
				r.Retries = append(r.Retries, Retry{t.ref(), f.ID, f.Stopped, f.unwanted.top(5, 1)})
			}
		}
	}
	slices.SortStableFunc(r.Retries, func(a, b Retry) int { return b.Attempts - a.Attempts })
}
