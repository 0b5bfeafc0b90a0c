package recorder

import (
	"hash/maphash"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder/internal/database"
	"guard/recorder/redact"
)

// Limits on the allowed actions that one task keeps. Hits have none.
const (
	maxShown       = 10_000
	maxInnerRuns   = 500
	maxInnerWrites = 1000
	// maxInnerText bounds the argv of an inner event, and of each program above one.
	maxInnerText = 1 << 10
)

// eventLog numbers a task's events, and folds repeats of what the kernel sees.
type eventLog struct {
	seq                           int
	shown, innerRuns, innerWrites int
	seed                          maphash.Seed
	folded                        map[uint64]*repeats
}

type repeats struct {
	seq    int
	count  atomic.Int64
	queued atomic.Bool
}

// Event records a judged action, allowed ones too. It returns at once, except
// that a refusal is on disk first.
func (r *Recorder) Event(e Event) {
	if e.Decision == "" {
		e.Decision = policy.Allow
	}
	r.queueEvent(e)
	if e.Refused() {
		r.writer.flush(true)
	}
}

func (r *Recorder) queueEvent(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := r.task
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Task, e.Count = t.ID, 1
	r.secrets.LearnFrom(e.Line)
	if runsMove(e) {
		r.span.ExpectMove()
	}
	if e.Decision == policy.Allow {
		e.Inner = e.Inner || e.Interceptor == interceptors.Kernel && e.Note == "" &&
			(r.session.HooksFired || r.expectsHooks() || e.Line == "" && !isOutermost(e))
		if t.survivors || !r.admit(t, e) {
			return
		}
	} else if r.writer.full() && !e.Refused() {
		return
	}
	if e.Decision != policy.Allow || e.Interceptor == interceptors.Hook && e.Op != "" {
		r.saveIfNew(t)
	}
	t.events.seq++
	seq, secrets := t.events.seq, r.secrets
	if e.Inner {
		// A linker's arguments can run to megabytes, and would wait in the queue.
		e.Argv = clipArgs(e.Argv, 2*maxInnerText)
	}
	r.writer.add(func(tx *database.Tx) { putEvent(tx, e.forStoring(secrets), seq) })
	if e.Refused() {
		r.refusals++
	}
	if e.Answer == No && len(e.Matches) > 0 {
		text := "a person said no to " + wording.Shorten(secrets.Text(e.Matches[0].Subject), 200)
		if reply := e.Matches[0].Reply; reply != "" {
			text += ": " + wording.Shorten(secrets.Text(reply), 200)
		}
		r.note(t, Evidence{Fact: Declined, Text: text})
	}
}

// storeStatuses gives each status to the first proposal of its line that ran and has none yet.
func (r *Recorder) storeStatuses(t *running, commands []Ran) {
	id, secrets := t.ID, r.secrets
	r.writer.add(func(tx *database.Tx) {
		for _, ran := range commands {
			tx.Exec(`UPDATE events SET status = ?1 WHERE task = ?2 AND seq = (SELECT min(seq) FROM events
				WHERE task = ?2 AND interceptor = ?3 AND NOT refused AND status IS NULL AND line = ?4)`,
				ran.Status, id, interceptors.Hook, Event{Line: ran.Line}.forStoring(secrets).Line)
		}
	})
}

// runsMove reports whether a command may be mv, or hold one.
func runsMove(e Event) bool {
	return len(e.Argv) > 0 && filepath.Base(e.Argv[0]) == "mv" || strings.Contains(e.Line, "mv ")
}

// admit reports whether an allowed action gets a row of its own.
func (r *Recorder) admit(t *running, e Event) bool {
	log := &t.events
	folds := e.Interceptor == interceptors.Kernel || e.Note != ""
	var key uint64
	if folds {
		key = log.key(e)
		if seen := log.folded[key]; seen != nil {
			r.countRepeat(t.ID, seen)
			return false
		}
	}
	kept, limit := &log.shown, maxShown
	if e.Inner && e.Op == interceptors.Run {
		kept, limit = &log.innerRuns, maxInnerRuns
	} else if e.Inner {
		kept, limit = &log.innerWrites, maxInnerWrites
	}
	if *kept >= limit || r.writer.full() {
		return false
	}
	if *kept++; folds {
		log.folded[key] = &repeats{seq: log.seq + 1}
	}
	return true
}

func (log *eventLog) key(e Event) uint64 {
	if log.folded == nil {
		log.seed, log.folded = maphash.MakeSeed(), map[uint64]*repeats{}
	}
	key := maphash.Comparable(log.seed, [...]string{string(e.Op), e.Line, e.Dir, e.Path, e.From, e.Note})
	for _, arg := range e.Argv {
		key = key*31 + maphash.String(log.seed, arg)
	}
	if e.Inner {
		key++
	}
	return key
}

// countRepeat costs one update for each batch, however many repeats it holds.
func (r *Recorder) countRepeat(task string, seen *repeats) {
	seen.count.Add(1)
	if seen.queued.Swap(true) {
		return
	}
	r.writer.add(func(tx *database.Tx) {
		seen.queued.Store(false)
		tx.Exec(`UPDATE events SET count = ? WHERE task = ? AND seq = ?`, 1+seen.count.Load(), task, seen.seq)
	})
}

// isOutermost reports whether a kernel event is a command that the launched
// program ran, by itself or through shells, rather than a step inside one.
func isOutermost(e Event) bool {
	if e.Op != interceptors.Run || isHousekeeping(e) {
		return false
	}
	for p := e.caller; p != nil && p.Parent != nil; p = p.Parent {
		if !isLauncher(p) {
			return false
		}
	}
	return true
}

func isLauncher(p *interceptors.Process) bool {
	switch filepath.Base(p.Path) {
	case "sh", "bash", "dash", "zsh", "fish", "env", "timeout", "nohup":
		return true
	}
	// Agents from npm are a script that starts the real program.
	return p.Parent.Parent == nil && filepath.Base(p.Path) == filepath.Base(p.Parent.Path)
}

// isHousekeeping reports whether a command is one that agents run for
// themselves: guard's hook, and git to look at the repository.
func isHousekeeping(e Event) bool {
	if len(e.Argv) < 2 {
		return false
	}
	switch filepath.Base(e.Argv[0]) {
	case "guard":
		return e.Argv[1] == "hook"
	case "git":
		return e.Argv[1] == "rev-parse" || e.Argv[1] == "--no-optional-locks" || slices.Contains(e.Argv, "core.hooksPath=/dev/null")
	}
	return false
}

// forStoring returns the event without secrets, and cut to size.
func (e Event) forStoring(secrets redact.Redactor) Event {
	text := func(s string) string { return wording.Shorten(secrets.Text(s), maxText) }
	limit := maxText
	if e.Inner {
		limit = maxInnerText
	}
	e.Line, e.Note, e.Argv = text(e.Line), text(e.Note), clipArgs(secrets.Args(e.Argv), limit)
	e.Matches = slices.Clone(e.Matches)
	for i := range e.Matches {
		m := &e.Matches[i]
		m.Subject, m.Why, m.Instead, m.Detail = text(m.Subject), text(m.Why), text(m.Instead), text(m.Detail)
		m.Reply = text(m.Reply)
		m.Targets, m.Loses = clipArgs(m.Targets, maxText), clipArgs(secrets.Args(m.Loses), maxText)
	}
	for p := e.caller; p != nil && len(e.Under) < 8; p = p.Parent {
		argv := p.Argv
		if e.Carries != nil && len(argv) > 0 && e.Carries(p) {
			argv = []string{filepath.Base(argv[0])}
		}
		e.Under = append(e.Under, clipArgs(secrets.Args(clipArgs(argv, 2*maxInnerText)), maxInnerText/4))
	}
	e.Subagent = wording.Shorten(e.Subagent, 200)
	return e
}

// clipArgs cuts argv to about limit bytes in all.
func clipArgs(argv []string, limit int) []string {
	var kept []string
	for _, arg := range argv {
		if limit <= 0 {
			return append(kept, "…")
		}
		kept = append(kept, wording.Shorten(arg, limit))
		limit -= len(arg) + 1
	}
	return kept
}
