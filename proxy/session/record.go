package session

import (
	"context"
	"os"

	"guard/interceptors"
	"guard/interceptors/files/mounts"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/redact"
)

// record is the session's recorder. [Verify] has none, so what judging an action
// calls must do without.
type record struct{ *recorder.Recorder }

func (r record) Event(event recorder.Event) {
	if r.Recorder != nil {
		r.Recorder.Event(event)
	}
}

func (r record) Wrote(write interceptors.Write, by recorder.Cause) {
	if r.Recorder != nil {
		r.Recorder.Wrote(write, by)
	}
}

// awaitSnapshot returns once the tree's state at the task's start is safe.
func (r record) awaitSnapshot(ctx context.Context) {
	if r.Recorder == nil {
		return
	}
	select {
	case <-r.SnapshotReady():
	case <-ctx.Done():
	}
}

func (r record) Flag(look recorder.Look) {
	if r.Recorder != nil {
		r.Recorder.Flag(look)
	}
}

// atStake notes what an action that goes ahead will destroy.
func (r record) atStake(v interceptors.Verdict) {
	if r.Recorder == nil {
		return
	}
	if len(v.Stakes)+len(v.Sources()) > 0 {
		r.AtStake(v.Stakes, v.Decision == policy.Ask)
	}
	for _, stake := range v.GitStakes {
		r.WatchRepository(stake.Dir)
	}
}

// tellUnseen names the project's mounts that guard had to go around.
func (s *Session) tellUnseen() {
	var names []string
	for _, point := range mounts.Missed(s.Project.Root) {
		names = append(names, s.shortPath(point))
	}
	if len(names) > 0 {
		s.User.Notice("a mount did not answer, so the record and guard undo may lack changes there: " + wording.Few(names, 5))
	}
}

func (r record) Secrets() redact.Redactor {
	if r.Recorder == nil {
		return redact.New(os.Environ())
	}
	return r.Recorder.Secrets()
}
