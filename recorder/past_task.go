package recorder

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/lazy"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder/internal/database"
	"guard/recorder/redact"
)

// PastTask is a prompt and the work that followed it, as an agent's log has them.
type PastTask struct {
	// Turn names it among all of the agent's logs. A fork's copy has the same name.
	Turn                    string
	Prompt, Summary, Branch string
	// Answered is when the model first replied, or else Start.
	Start, Answered, End time.Time
	Waited               time.Duration
	How                  How
	Models               []ModelUse
	Steps                []PastStep
}

// PastStep is a command or an edit. It has no Op where a person rejected some other tool.
type PastStep struct {
	Event
	End      time.Time
	Tool     string
	Rejected bool
	// Added and Removed count an edit's lines. Sample is one that it added, by which its commit can be found.
	Added, Removed int
	Sample         string
}

// pastRows is a past task as it is stored.
type pastRows struct {
	Task
	turn     string
	events   []Event
	files    map[string]File
	samples  map[string]int64
	checks   []CheckRun
	evidence []Evidence
	// lastWrite is when it last changed a file that a check might read, and lastEdit any file.
	lastWrite, lastEdit, lastCommit time.Time
}

func (t PastTask) rows(s PastSession, secrets redact.Redactor, recordPrompts bool) pastRows {
	rows := pastRows{turn: t.Turn, files: map[string]File{}, samples: map[string]int64{}, Task: Task{
		Agent: s.Agent, Conversation: s.Conversation, Project: s.Project, Root: s.Root, Branch: t.Branch, Kind: classify(t.Prompt),
		Start: t.Start, End: t.End, WaitedMS: t.Waited.Milliseconds(), Result: Unknown, Text: unnamed,
	}}
	if recordPrompts {
		rows.Text, rows.Summary = storedProse(t.Prompt, secrets), storedProse(t.Summary, secrets)
	}
	for _, use := range t.Models {
		rows.addUse(use)
	}
	for _, step := range t.Steps {
		rows.take(step, secrets)
	}
	rows.evidence = slices.Concat(rows.evidence, endingEvidence(t.How), checksEvidence(rows.checks, rows.lastWrite))
	if len(rows.files) > 0 && !rows.lastCommit.Before(rows.lastEdit) {
		rows.evidence = append(rows.evidence, Evidence{Fact: Committed, Text: "it ran git commit after its last edit"})
	}
	return rows
}

func storedProse(text string, secrets redact.Redactor) string {
	return wording.Shorten(secrets.Text(strings.TrimSpace(text)), maxText)
}

// runsCommit matches a line that makes a commit.
var runsCommit = lazy.Regexp(`(?m)(^|&& |; )git( -[cC] \S+)* commit( |$)`)

func (t *pastRows) take(step PastStep, secrets redact.Redactor) {
	e := step.Event
	e.Interceptor, e.Decision, e.Count = interceptors.Log, policy.Allow, 1
	if step.Rejected {
		if e.Answer = No; e.Op == "" {
			e.Note = step.Tool
		}
	}
	if e = e.forStoring(secrets); len(t.events) < maxShown {
		t.events = append(t.events, e)
	}
	switch name, inside := files.Within(t.Root, e.Path); {
	case step.Rejected:
		if !inside {
			name = e.Path
		}
		t.evidence = append(t.evidence, Evidence{Fact: Declined, Time: step.End, Text: "a person said no to " +
			wording.Shorten(e.Line+e.Note+name, 200)})
	case e.Op != interceptors.Run:
		if from, ok := files.Within(t.Root, e.From); ok && e.From != "" {
			t.edited(from, PastStep{End: step.End})
		}
		if inside {
			t.edited(name, step)
		}
	case e.Status != nil:
		if IsCheck(e.Line) {
			t.checks = append(t.checks, CheckRun{By: ByAgent, Line: wording.Shorten(e.Line, maxLookText), Status: *e.Status, End: step.End})
		}
		if *e.Status == 0 && runsCommit().MatchString(e.Line) && !strings.Contains(e.Line, "--dry-run") {
			t.lastCommit = step.End
		}
	}
}

func (t *pastRows) edited(name string, step PastStep) {
	f := t.files[name]
	t.files[name] = File{Path: name, Attributed: true, Added: f.Added + step.Added, Removed: f.Removed + step.Removed}
	t.Added, t.Removed, t.lastEdit = t.Added+step.Added, t.Removed+step.Removed, step.End
	if sample := sampleOf(step.Sample); sample != 0 || step.Op == interceptors.Delete {
		t.samples[name] = sample
	}
	if !IsProse(name) {
		t.lastWrite = step.End
	}
}

// size grows as a task goes on.
func (t pastRows) size() int64 { return int64(len(t.events)) + t.Tokens.Output }

// digest tells whether a task that is read again has changed.
func (t pastRows) digest() int64 {
	sum := crc32.NewIEEE()
	out := json.NewEncoder(sum)
	// Nothing here can fail to encode.
	_, _ = out.Encode(t.evidence), out.Encode(t.Models)
	for _, e := range t.events {
		_ = out.Encode(e.Status)
	}
	_ = out.Encode(t.End)
	return int64(sum.Sum32())
}

func (t pastRows) put(tx *database.Tx) {
	putTask(tx, t.Task, "")
	for i, e := range t.events {
		e.Task = t.ID
		putEvent(tx, e, i+1)
	}
	for _, name := range slices.Sorted(maps.Keys(t.files)) {
		f := t.files[name]
		f.Task = t.ID
		putFile(tx, f, time.Time{})
		tx.Exec(`UPDATE files SET sample = ? WHERE task = ? AND path = ?`, t.samples[name], t.ID, name)
	}
	for _, run := range t.checks {
		putCheck(tx, t.ID, run)
	}
	for i := range t.evidence {
		if t.evidence[i].Time.IsZero() {
			t.evidence[i].Time = t.End
		}
	}
	replaceEvidence(tx, t.ID, nil, t.evidence...)
}
