package recorder

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"guard/recorder/internal/database"
)

const (
	// maxText bounds a stored prompt, summary or command.
	maxText = 16 << 10
	// unnamed stands for a prompt where the settings say to keep none.
	unnamed = "(prompt not recorded)"
)

// running is a task as its session holds it.
type running struct {
	Task
	number int
	// prompted is false for the task that stands for a whole session. The first
	// prompt takes that task over, so that no empty one is left before it.
	prompted bool
	stored   bool
	how      How
	// survivors is set on the task of what has outlived the agent.
	survivors bool

	savedOutputs int
	events       eventLog
	checks       []CheckRun
	// written is when it last changed a file that a check might read. It is guarded by Recorder.steps.
	written time.Time
	// claims is by absolute path.
	claims map[string]claim
	// files is guarded by Recorder.steps.
	files map[string]File
}

func taskID(session string, number int) string { return fmt.Sprintf("%s.%d", session, number) }

func (r *Recorder) newTask(number int) *running {
	s := r.session
	return &running{number: number, files: map[string]File{}, claims: map[string]claim{}, Task: Task{
		ID: taskID(s.ID, number), Session: s.ID, Agent: s.Agent, Project: s.ProjectID, Root: s.Root,
		Start: s.Start, Branch: s.Branch, Role: s.Role, Plan: s.Plan, Result: Unknown,
		InstructionsVersion: s.InstructionsVersion, PolicyVersion: s.PolicyVersion,
	}}
}

func (r *Recorder) saveTask(t *running) {
	t.stored, t.savedOutputs = true, t.Outputs
	row := t.Task
	r.writer.add(func(tx *database.Tx) { putTask(tx, row, "") })
}

func (r *Recorder) saveIfNew(t *running) {
	if !t.stored {
		r.saveTask(t)
	}
}

// saveOutputs stores the latest task's count of outputs, which grows without a write to the store.
func (r *Recorder) saveOutputs() {
	if r.task.stored && r.task.Outputs != r.task.savedOutputs {
		r.saveTask(r.task)
	}
}

func (r *Recorder) note(t *running, evidence ...Evidence) {
	id := t.ID
	r.writer.add(func(tx *database.Tx) { addEvidence(tx, id, evidence...) })
}

// prose returns a prompt or a summary as it may be stored.
func (r *Recorder) prose(text, otherwise string) string {
	if !r.settings.RecordPrompts {
		return otherwise
	}
	return storedProse(text, r.secrets)
}

// StartTask begins a task and, in the background, its snapshot. A prompt's task
// that is still open is ended first.
func (r *Recorder) StartTask(prompt string) {
	r.tree.HooksAreLive()
	r.mu.Lock()
	unfinished := r.task.prompted && r.task.End.IsZero()
	r.mu.Unlock()
	if unfinished {
		r.EndTask(Ending{})
	}
	r.steps.Lock()
	r.mu.Lock()
	defer r.mu.Unlock()
	previous, gap := r.task, r.span
	if previous.prompted || previous.stored && !previous.End.IsZero() {
		if previous.Outputs != previous.savedOutputs {
			r.saveTask(previous)
		}
		r.task = r.newTask(previous.number + 1)
	}
	r.repos.begin(r.task.ID)
	t, span := r.task, r.tree.Begin(r.task.ID)
	r.span = span
	t.prompted, t.how, t.Start, t.End = true, "", time.Now(), time.Time{}
	r.secrets.Relearn()
	if !r.settings.RecordPrompts {
		r.unrecorded = append(r.unrecorded, prompt)
	}
	t.Text, t.Kind, t.Branch = r.prose(prompt, unnamed), classify(prompt), branchOf(r.project)
	t.Conversation = r.session.Conversation
	r.saveTask(t)
	r.noteCorrection(t.Task, prompt)
	go func() {
		defer r.steps.Unlock()
		r.storeWrites(previous, gap, span)
		r.noticeEdits(span)
	}()
}

// noteCorrection looks for the task before in the conversation, which may be an earlier session's.
func (r *Recorder) noteCorrection(t Task, prompt string) {
	evidence := correctionEvidence(prompt)
	if evidence == nil {
		return
	}
	column, key := "conversation <> '' AND conversation", t.Conversation
	if key == "" {
		column, key = "session", t.Session
	}
	r.writer.add(func(tx *database.Tx) {
		var before string
		if tx.Get([]any{&before}, `SELECT id FROM tasks WHERE `+column+` = ? AND id <> ? ORDER BY started DESC, rowid DESC LIMIT 1`, key, t.ID) {
			addEvidence(tx, before, evidence...)
		}
	})
}

// EndTask stores the open task and returns what changed in the tree during it.
// It asks git. With no task open it returns nil.
func (r *Recorder) EndTask(ending Ending) []Change {
	r.steps.Lock()
	defer r.steps.Unlock()
	r.mu.Lock()
	t, span := r.task, r.span
	if !t.End.IsZero() {
		r.mu.Unlock()
		return nil
	}
	next := r.tree.Begin(t.ID)
	r.span = next
	r.secrets.Relearn()
	t.End, t.how, t.Tokens, t.Summary = time.Now(), ending.How, t.Tokens.Plus(ending.Tokens), r.prose(ending.Summary, "")
	t.Models = AddUse(t.Models, ending.Models...)
	worthKeeping := t.stored || ending.How != "" || !r.session.AgentGone && r.ranWithoutHooks()
	hooked, checks, end := r.session.HooksFired, t.checks, t.End
	r.mu.Unlock()

	repos := r.repos.end(hooked)
	changes := r.repos.withoutGoneWorktrees(r.project.Root, span.End(next))
	if worthKeeping || span.HasWrites() {
		r.storeFiles(t, changes)
		r.storeRepos(t, repos)
		r.storeStatuses(t, ending.Commands)
		r.flagLosses(t, span, changes, repos)
		evidence := slices.Concat(endingEvidence(ending.How), checksEvidence(checks, r.lastWrite(t, changes)), commitEvidence(changes, end))
		// A task that a hook sent back ends twice.
		r.writer.add(func(tx *database.Tx) {
			replaceEvidence(tx, t.ID, []Fact{CheckPassed, CheckFailed, CheckStale}, evidence...)
		})
		r.writer.kick()
	}
	return r.forAudit(changes)
}

// ranWithoutHooks tells an agent whose hooks stayed silent from one that was
// opened and closed again.
func (r *Recorder) ranWithoutHooks() bool {
	isOperand := func(arg string) bool { return !strings.HasPrefix(arg, "-") }
	return !r.expectsHooks() || !r.session.HooksFired && len(r.launched) > 1 && slices.ContainsFunc(r.launched[1:], isOperand)
}

// Waited adds time that the task spent waiting for a person.
func (r *Recorder) Waited(d time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.task.End.IsZero() {
		r.task.WaitedMS += d.Milliseconds()
	}
}
