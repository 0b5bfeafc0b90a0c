package recorder

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/recorder/internal/database"
	"guard/recorder/keep"
	"guard/recorder/redact"
)

// NotRecorded begins the warning about a store that cannot be written.
const NotRecorded = "this session is not being recorded"

// Recorder writes one session. It is safe for concurrent use.
type Recorder struct {
	id       string
	dir      dataDir
	settings policy.Settings
	project  git.Project
	launched []string
	secrets  redact.Redactor
	tree     *keep.Tree
	writer   *writer
	warn     func(error)
	warned   sync.Once

	// steps orders the slow work on files: ending a task, and what follows a
	// write. It is taken before mu, and nothing on the hot path takes it.
	steps   sync.Mutex
	changed map[string]bool
	// left holds the hash of each file that is wholly the session's work, as its last task left it.
	left map[string]string

	repos repoWatches
	// identified waits until the session is filed under its repository.
	identified func()

	mu      sync.Mutex
	session Session
	// task is the latest task. What comes between two tasks belongs to the one before.
	task     *running
	span     *keep.Span
	settling bool
	refusals int
	// unrecorded holds the prompts that the settings keep out of the record.
	unrecorded []string
	looks      lookList
}

// Summary is what a session came to.
type Summary struct {
	// Files counts the files attributed to the session's tasks.
	Files    int
	Refusals int
	// Looks holds what a reviewer must see of all its tasks.
	Looks []Look
	// Changes is what EndTask would have returned for a task still open.
	Changes []Change
	// Unmet is set by the session where a check of the done gate has failed, and not passed since.
	Unmet bool
	// Recorded is false where the store could not be written.
	Recorded bool
	// Secrets holds what must be taken out of the terminal's recording.
	Secrets []string
}

// Start begins a session's record, and its first snapshot, in the background.
// It never fails: warn is called at most once, from any goroutine.
func Start(s Session, settings policy.Settings, warn func(error)) *Recorder {
	r := &Recorder{
		id: s.ID, dir: dataDir(files.Data()), settings: settings, project: s.Project, launched: s.Command,
		secrets: redact.ForProject(s.Project.Root, os.Environ()), warn: warn, changed: map[string]bool{}, left: map[string]string{},
		looks: lookList{byKey: map[lookKey]listedLook{}},
	}
	r.writer = startWriter(r.dir, s.ID, func(err error) { r.fail(NotRecorded, err) })
	store := r.dir.kept()
	store.Max = settings.KeepMax
	r.tree = keep.NewTree(keep.Config{
		Project: s.Project, Store: store, Session: s.ID, Exact: slices.Contains(s.Interceptors, interceptors.Kernel),
		Secrets: settings.KeepSecrets, Leftovers: s.Leftovers, Found: r.repos.found,
	})
	r.repos.tree, r.repos.writer, r.repos.fail = r.tree, r.writer, r.fail
	r.repos.begin(taskID(s.ID, 1))
	r.span = r.tree.Begin(taskID(s.ID, 1))

	kind := classify(strings.Join(s.Command, " "))
	s.Command = r.hidePrompts(s.Command)
	s.ProjectID, s.Root, s.Branch, s.Start = s.Project.ID(), s.Project.Root, branchOf(s.Project), time.Now()
	r.session = s
	r.task = r.newTask(1)
	r.task.Text, r.task.Kind = wording.Shorten(shell.Join(s.Command), maxText), kind
	r.saveSession()
	r.identified = r.identify()
	folder := folderID(s.Root)
	r.writer.add(func(tx *database.Tx) { putFolder(tx, s.ID, folder) })
	if !r.expectsHooks() && !s.AgentGone {
		r.saveTask(r.task)
		r.noticeEdits(r.span)
	}
	r.writer.kick()
	return r
}

// hidePrompts returns the launched command as it may be stored. Where prompts are
// not recorded, any argument may be one, and it would come back in each exec.
func (r *Recorder) hidePrompts(command []string) []string {
	if r.settings.RecordPrompts || len(command) == 0 {
		return clipArgs(r.secrets.Args(command), maxText)
	}
	for _, arg := range command[1:] {
		if !strings.HasPrefix(arg, "-") || strings.Contains(arg, " ") {
			r.secrets = r.secrets.With(arg)
		}
	}
	return command[:1]
}

func (r *Recorder) fail(what string, err error) {
	r.warned.Do(func() { r.warn(fmt.Errorf("%s: %w", what, err)) })
}

func (r *Recorder) expectsHooks() bool {
	return slices.Contains(r.session.Interceptors, interceptors.Hook)
}

func (r *Recorder) saveSession() {
	s := r.session
	r.writer.add(func(tx *database.Tx) { putSession(tx, s) })
}

// Secrets returns the session's redactor.
func (r *Recorder) Secrets() redact.Redactor { return r.secrets }

// HookFired notes that the agent called one of its hooks.
func (r *Recorder) HookFired() {
	r.tree.HooksAreLive()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.session.HooksFired {
		r.session.HooksFired = true
		r.saveSession()
	}
}

// SetConversation takes the agent's own id for the conversation that the next tasks belong to.
func (r *Recorder) SetConversation(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id == "" || id == r.session.Conversation {
		return
	}
	r.session.Conversation = id
	r.saveSession()
	if !r.task.prompted {
		r.task.Conversation = id
	}
}

// SetBriefed notes that an agent which began without the briefing has been handed it.
func (r *Recorder) SetBriefed() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session.Briefed = true
	r.saveSession()
}

// SetReceipt replaces the session's receipt, once the agent has been told more.
func (r *Recorder) SetReceipt(receipt json.RawMessage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.session.Receipt = receipt
	r.saveSession()
}

// Finish stores the agent's exit, and the open task with its files. If
// processes survive it, [Recorder.Outlive] follows.
func (r *Recorder) Finish(exit Exit) Summary {
	exit.CutOff = exit.CutOff || exit.Signal == int(syscall.SIGKILL)
	changes := r.EndTask(Ending{})
	r.steps.Lock()
	defer r.steps.Unlock()
	r.storeLateWrites()

	r.mu.Lock()
	r.session.End, r.session.Exit = time.Now(), &exit
	r.saveSession()
	if t := r.task; t.how == "" && t.stored {
		r.note(t, exitEvidence(exit, t.prompted))
	}
	summary := Summary{Files: len(r.changed), Refusals: r.refusals, Looks: r.looks.all(), Changes: changes}
	summary.Secrets = slices.Concat(r.secrets.Known(), r.unrecorded)
	r.mu.Unlock()
	summary.Recorded = r.writer.flush(false)
	return summary
}

// Close stores what is left, and lets old recordings and snapshots expire.
func (r *Recorder) Close() {
	r.identified()
	r.steps.Lock()
	defer r.steps.Unlock()
	r.storeLateWrites()
	r.mu.Lock()
	span := r.span
	r.saveOutputs()
	r.mu.Unlock()
	<-span.Ready()
	r.repos.close()
	r.tree.Close()
	// A store that cannot be written may be a newer guard's, and is left alone.
	if r.writer.flush(false) {
		r.dir.expireDaily(r.settings.KeepDays)
	}
	r.writer.close()
}

// branchOf reads HEAD itself, which spares a launch the cost of starting git.
func branchOf(project git.Project) string {
	if !project.IsRepository() {
		return ""
	}
	head, _ := os.ReadFile(filepath.Join(project.GitDir, "HEAD"))
	branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	// A repository that keeps its refs in a reftable has this placeholder.
	if !ok || branch == ".invalid" {
		return ""
	}
	return branch
}
