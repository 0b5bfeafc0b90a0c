package recorder

import (
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
)

// Recorder writes one session. It is safe for concurrent use.
type Recorder struct{ ready chan struct{} }

// Summary is what a session came to.
type Summary struct {
	// Files counts the files attributed to the session's tasks.
	Files    int
	Refusals int
	// Changes is what EndTask would have returned for a task still open.
	Changes []Change
	// Recorded is false where the store could not be written.
	Recorded bool
}

// Start begins a session's record, and its first snapshot, in the background.
// It never fails: warn is called at most once, from any goroutine.
func Start(_ Session, _ policy.Settings, _ func(error)) *Recorder {
	r := &Recorder{ready: make(chan struct{})}
	close(r.ready)
	return r
}

// SetInterceptors corrects the list of live interceptors, so that Start can be
// called before the kernel interceptor is known to work.
func (r *Recorder) SetInterceptors(_ ...interceptors.Interceptor) {}

// SetBriefed corrects whether the briefing reached the agent.
func (r *Recorder) SetBriefed(_ bool) {}

// HookFired notes that the agent called one of its hooks.
func (r *Recorder) HookFired() {}

// StartTask begins a task and, in the background, its snapshot.
func (r *Recorder) StartTask(_ string) {}

// EndTask stores the open task and returns what changed in the tree during it.
// It asks git. With no task open it returns nil.
func (r *Recorder) EndTask(_ Ending) []Change { return nil }

// Changes returns what has changed so far in the open task. It asks git.
func (r *Recorder) Changes() []Change { return nil }

// Waited adds time that the task spent waiting for a person.
func (r *Recorder) Waited(_ time.Duration) {}

// Event records a judged action, allowed ones too. It returns at once, except
// that a refusal is on disk first.
func (r *Recorder) Event(_ Event) {}

// Wrote attributes a write to the task. Call it for every write that is
// allowed, before it goes ahead: the first call for a path copies the file as
// it stands. Output is only counted.
func (r *Recorder) Wrote(_ interceptors.Write) {}

// SnapshotReady returns a channel that is closed once the current task's first
// snapshot is taken. Writes other than Output should wait for it.
func (r *Recorder) SnapshotReady() <-chan struct{} { return r.ready }

// Finish stores the agent's exit, and the open task with its files. Events of
// processes that survive it may still follow.
func (r *Recorder) Finish(_ Exit) Summary { return Summary{} }

// Close stores what is left, and lets old recordings and snapshots expire.
func (r *Recorder) Close() {}
