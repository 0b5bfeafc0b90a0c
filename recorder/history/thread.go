package history

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/request"
)

// maxProse bounds a prompt or summary in memory. It is well above what the record keeps, so that no secret is cut in two unmasked.
const maxProse = 64 << 10

// noPrompt names work whose prompt the log does not have.
const noPrompt = "(no prompt in the log)"

// thread is what one log tells, as a format's reader builds it.
type thread struct {
	turns []*turn
	// name is a subagent's kind, where the log tells.
	name     string
	calls    map[string]*call
	requests map[string]*modelRequest
	// bills holds sums that the agent gave only for many requests together.
	bills []bill
}

// turn is a prompt and all that follows it.
type turn struct {
	// Turn is "" where the log has no id for it. Answered, Models and Steps are filled in last.
	recorder.PastTask
	// optional is set where the turn is no task unless the model answered, as for /clear.
	optional bool
	// copied is set on what a fork has from its parent.
	copied   bool
	calls    []*call
	requests []*modelRequest
}

// modelRequest is one call of the model.
type modelRequest struct {
	at time.Time
	recorder.ModelUse
}

// prompt begins a turn, unless the words are a hook's.
func (t *thread) prompt(id, words string, at time.Time) *turn {
	if request.FromHook(words) && len(t.turns) > 0 {
		return t.active(at)
	}
	words = wording.Shorten(strings.TrimSpace(words), maxProse)
	t.turns = append(t.turns, &turn{PastTask: recorder.PastTask{Turn: id, Prompt: words, Start: at, End: at}})
	return t.last()
}

// last returns the latest turn. Before the first prompt, that is one that counts only if work follows.
func (t *thread) last() *turn {
	if len(t.turns) == 0 {
		t.turns = []*turn{{optional: true}}
	}
	return t.turns[len(t.turns)-1]
}

// active returns the latest turn, which goes on at least until a time.
func (t *thread) active(at time.Time) *turn {
	current := t.last()
	current.reach(at)
	return current
}

func (t *turn) reach(at time.Time) {
	if t.Start.IsZero() {
		t.Start = at
	}
	if at.After(t.End) {
		t.End = at
	}
}

// resume takes up a finished turn again, as when a background task reports. The pause was no work.
func (t *thread) resume(at time.Time) {
	if current := t.last(); current.How == recorder.Finished && at.After(current.End) {
		current.Waited += at.Sub(current.End)
		current.reach(at)
	}
}

// said takes a message of the model's. One that calls no tool ends the turn.
func (t *thread) said(words string, at time.Time, final bool) {
	current := t.active(at)
	if current.How = ""; final {
		current.How = recorder.Finished
	}
	if strings.TrimSpace(words) != "" {
		current.Summary = wording.Shorten(words, maxProse)
	}
}

// interrupted ends the turn. A rejection that stops the agent is logged as an interrupt too, and counts once.
func (t *thread) interrupted(at time.Time) {
	current := t.active(at)
	lastRequest := current.Start
	if n := len(current.requests); n > 0 {
		lastRequest = current.requests[n-1].at
	}
	if slices.ContainsFunc(current.calls, func(c *call) bool { return c.rejected && !c.end.Before(lastRequest) }) {
		current.How = ""
	} else {
		current.How = recorder.Interrupted
	}
}

// used counts a request once for each id. A reply may be written several times as it grows,
// always with the same input: some gateways give every reply one id.
func (t *thread) used(id string, at time.Time, use recorder.ModelUse) {
	use.Requests = 1
	if known := t.requests[id]; known != nil && (known.Input == use.Input || min(known.Input, use.Input) == 0) {
		if use.Output >= known.Output {
			known.ModelUse = use
		}
		return
	}
	current, next := t.active(at), &modelRequest{at, use}
	current.requests = append(current.requests, next)
	if t.requests == nil {
		t.requests = map[string]*modelRequest{}
	}
	if id != "" {
		t.requests[id] = next
	}
}

// call adds a use of a tool to the latest turn.
func (t *thread) call(id, tool string, at time.Time, steps []step) *call {
	current, c := t.active(at), &call{tool: tool, start: at, end: at, steps: steps}
	current.calls = append(current.calls, c)
	if t.calls == nil {
		t.calls = map[string]*call{}
	}
	t.calls[id] = c
	return c
}

// result returns the call that a result answers, or a spare one where the log does not have it.
func (t *thread) result(id string, at time.Time) *call {
	c := t.calls[id]
	if c == nil {
		return &call{}
	}
	c.end, c.answered = at, true
	return c
}

// merge adds a further log of the same session. Of a turn that both hold, the fuller stays.
func (t *thread) merge(other *thread) {
	earlier := t.turns
	for _, next := range other.turns {
		i := slices.IndexFunc(earlier, func(known *turn) bool { return known.Turn == next.Turn && known.Start.Equal(next.Start) })
		if i < 0 {
			t.turns = append(t.turns, next)
		} else if len(next.requests) >= len(t.turns[i].requests) {
			t.turns[i] = next
		}
	}
	if len(earlier) > 0 {
		slices.SortStableFunc(t.turns, func(a, b *turn) int { return a.Start.Compare(b.Start) })
	}
	t.bills = append(t.bills, other.bills...)
	if t.requests == nil {
		t.requests = other.requests
	}
}

// adopt gives each step of a subagent to the turn in which it was taken.
func (t *thread) adopt(subagent *thread, name string) {
	if len(t.turns) == 0 {
		return
	}
	// A subagent that inherits the conversation starts with a copy of it.
	for id, r := range subagent.requests {
		if known := t.requests[id]; known != nil && known.at.Equal(r.at) {
			r.Requests = 0
		}
	}
	for _, part := range subagent.turns {
		if part.copied {
			continue
		}
		for _, c := range part.calls {
			during := t.turnAt(c.start)
			if !slices.ContainsFunc(during.calls, c.same) {
				c.subagent, during.calls = name, append(during.calls, c)
			}
		}
		for _, r := range part.requests {
			if during := t.turnAt(r.at); r.Requests > 0 {
				during.requests = append(during.requests, r)
			}
		}
	}
}

func (t *thread) turnAt(at time.Time) *turn {
	i := max(0, sort.Search(len(t.turns), func(i int) bool { return t.turns[i].Start.After(at) })-1)
	for i > 0 && t.turns[i].isNothing() {
		i--
	}
	return t.turns[i]
}

func (t *turn) isNothing() bool {
	return t.Start.IsZero() || t.optional && len(t.requests)+len(t.calls) == 0
}

// tasks returns the turns as the record takes them.
func (t *thread) tasks(conversation string, p place) (tasks []recorder.PastTask) {
	t.settleBills()
	for _, next := range t.turns {
		if next.copied || next.isNothing() {
			continue
		}
		task := next.PastTask
		task.Turn, task.Prompt = cmp.Or(task.Turn, fmt.Sprint(conversation, "@", task.Start.UnixMilli())), cmp.Or(task.Prompt, noPrompt)
		task.Waited += next.waitedForAnswers()
		for _, r := range next.requests {
			task.Models = recorder.AddUse(task.Models, r.ModelUse)
		}
		if task.Answered = next.Start; len(next.requests) > 0 {
			task.Answered = next.requests[0].at
		}
		slices.SortStableFunc(next.calls, func(a, b *call) int { return a.start.Compare(b.start) })
		for _, c := range next.calls {
			task.Steps = append(task.Steps, c.pastSteps(p)...)
		}
		tasks = append(tasks, task)
	}
	return tasks
}
