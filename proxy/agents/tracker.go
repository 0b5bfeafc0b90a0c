package agents

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"guard/recorder"
	"guard/recorder/history/reported"
)

// Outcome is what an agent's events and transcript say of one task.
type Outcome struct {
	Tokens recorder.Tokens
	// Models holds the part of Tokens whose model is known, in the order that it was reported.
	Models []recorder.ModelUse
	// Commands lists the commands whose status is known, as they ended.
	Commands []recorder.Ran
	// Interrupted is set where a person stopped the agent.
	Interrupted bool
	// Finished is set where a transcript says that the turn came to its end.
	Finished bool
	// Failed is set where the agent gave up on an error, such as the model's.
	Failed bool
	// Summary is the agent's last message.
	Summary string
}

func (o *Outcome) add(more Outcome) {
	o.Tokens = o.Tokens.Plus(more.Tokens)
	o.Models = append(o.Models, more.Models...)
	o.Commands = append(o.Commands, more.Commands...)
	o.Interrupted = o.Interrupted || more.Interrupted
	o.Finished = o.Finished || more.Finished
	o.Failed = o.Failed || more.Failed
	o.Summary = cmp.Or(more.Summary, o.Summary)
}

// record is what one line of a transcript adds to its task.
type record struct {
	Outcome
	// id is the same on lines that repeat one call of the model. The last of
	// them has the right count of tokens.
	id string
	// final is set on the model's last message of a turn.
	final bool
	// model is that of this line's tokens, and of later lines that name none.
	model string
	// costs holds each model's dollars since the conversation began.
	costs map[string]float64
}

// transcript is a log that a Tracker follows.
type transcript struct {
	path     string
	read     func(line []byte) record
	subagent bool
	offset   int64
	counted  map[string]recorder.Tokens
	model    string
	costs    map[string]float64
	// current is set from the first line of this session. Lines of costs have no time of their own.
	current bool
}

// flushWait limits the wait for an agent that writes its log a moment late.
const flushWait = time.Second

// Tracker follows the events of a session's agents, to say how each task went.
// Its zero value is ready, and it is safe for concurrent use.
type Tracker struct {
	mu          sync.Mutex
	began       time.Time
	outcome     Outcome
	transcripts []*transcript
	// awaited is the transcript in which the turn's last message is still due.
	awaited string
	// between is set from the end of a task to the next prompt.
	between bool
	// prompted is when that prompt came. A line may reach its log well after the time that it bears.
	prompted time.Time
}

// Observe takes each decoded event, in order.
func (t *Tracker) Observe(e Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.began.IsZero() {
		t.began = time.Now().Truncate(time.Millisecond)
	}
	if e.Kind == Prompt && t.between {
		// What was logged after the last task's end says nothing of this one,
		// but its tokens should be counted somewhere.
		t.catchUpAll()
		t.outcome, t.between = Outcome{Tokens: t.outcome.Tokens, Models: t.outcome.Models}, false
		t.prompted = time.Now().Truncate(time.Millisecond)
	}
	t.outcome.add(e.outcome)
	if e.log == nil || e.Transcript == "" {
		return
	}
	// What a resumed or forked conversation already holds is not this session's.
	var offset int64
	if e.Kind == SessionStart || e.Kind == SubagentStart {
		offset = sizeOf(e.Transcript)
	}
	t.follow(e, transcript{path: e.Transcript, subagent: e.Subagent.ID != "" && !e.sharedLog, offset: offset, model: e.model})
	if e.subagentLogs != "" {
		found, _ := filepath.Glob(e.subagentLogs)
		for _, path := range found {
			t.follow(e, transcript{path: path, subagent: true})
		}
	}
	if e.logLags {
		t.awaited = e.Transcript
	}
}

func (t *Tracker) follow(e Event, log transcript) {
	if slices.ContainsFunc(t.transcripts, func(known *transcript) bool { return known.path == log.path }) {
		return
	}
	log.read, log.counted, log.costs = e.log, map[string]recorder.Tokens{}, map[string]float64{}
	if log.offset > 0 && e.costMark != "" {
		// A resumed conversation's costs go on from what it had come to.
		for _, line := range lastLines(log.path, e.costMark) {
			maps.Copy(log.costs, log.read(line).costs)
		}
	}
	t.transcripts = append(t.transcripts, &log)
}

// EndTask returns what has happened since its last call. Call it after
// observing a Stop or Interrupt. An agent may be interrupted without any event,
// so where a task is still open, call it before observing the next Prompt and
// when the agent exits.
func (t *Tracker) EndTask() Outcome {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awaitFlush()
	outcome := t.outcome
	t.outcome, t.between = Outcome{}, true
	return outcome
}

// CutShort reads the transcripts up to now, and reports whether the task was
// interrupted or met an error. The task goes on being counted.
func (t *Tracker) CutShort() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.awaitFlush()
	return t.outcome.Interrupted || t.outcome.Failed
}

func (t *Tracker) awaitFlush() {
	for deadline := time.Now().Add(flushWait); ; time.Sleep(10 * time.Millisecond) {
		t.catchUpAll()
		if t.awaited == "" || time.Now().After(deadline) {
			t.awaited = ""
			return
		}
	}
}

func (t *Tracker) catchUpAll() {
	for _, log := range t.transcripts {
		t.catchUp(log)
	}
}

func (t *Tracker) catchUp(log *transcript) {
	for line := range linesFrom(log.path, log.offset) {
		log.offset += int64(len(line))
		r := log.read(line)
		if spent := log.spent(r.costs); log.current {
			t.outcome.Models = append(t.outcome.Models, spent...)
		}
		at := reported.Lenient[struct{ Timestamp time.Time }](line).Timestamp
		if at.Before(t.began) {
			continue
		}
		log.current = true
		r.Tokens, r.Models = log.count(r)
		if at.Before(t.prompted) {
			r = record{Outcome: Outcome{Tokens: r.Tokens, Models: r.Models}}
		}
		if log.subagent {
			r.Outcome = Outcome{Tokens: r.Tokens, Models: r.Models, Commands: r.Commands}
		}
		if r.final && log.path == t.awaited {
			t.awaited = ""
		}
		t.outcome.add(r.Outcome)
	}
}

// count returns the tokens that a line adds to those of earlier lines.
func (log *transcript) count(r record) (recorder.Tokens, []recorder.ModelUse) {
	log.model = cmp.Or(r.model, log.model)
	use := recorder.ModelUse{Model: log.model, Tokens: r.Tokens, Requests: 1}
	if r.id != "" {
		earlier := log.counted[r.id]
		log.counted[r.id] = r.Tokens
		use.Tokens = r.Tokens.Plus(recorder.Tokens{Input: -earlier.Input, Cached: -earlier.Cached, Output: -earlier.Output})
		if earlier != (recorder.Tokens{}) {
			use.Requests = 0
		}
	}
	if use.Model == "" || use.Tokens == (recorder.Tokens{}) {
		return use.Tokens, nil
	}
	return use.Tokens, []recorder.ModelUse{use}
}

// spent returns what running totals add to the last ones.
func (log *transcript) spent(totals map[string]float64) (uses []recorder.ModelUse) {
	for _, model := range slices.Sorted(maps.Keys(totals)) {
		if more := totals[model] - log.costs[model]; more > 0 {
			uses = append(uses, recorder.ModelUse{Model: model, CostUSD: more})
		}
		log.costs[model] = totals[model]
	}
	return uses
}
