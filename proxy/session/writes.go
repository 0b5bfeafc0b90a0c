package session

import (
	"context"

	"guard/interceptors"
)

// movesWork reports whether a trace is that of a person's file on its way from the path in Value.
func movesWork(t interceptors.Trace) bool {
	return t.Kind == interceptors.HoldsPersonsWork && t.Value != ""
}

// attribute takes the writes of an action that is about to go ahead. It may
// wait for the task's first snapshot, and for git.
func (s *Session) attribute(ctx context.Context, at attempt) {
	v := at.verdict
	if written := v.Sources(); len(written) > 0 {
		s.worked.Store(true)
		s.record.awaitSnapshot(ctx)
		if v.Inherited {
			for _, w := range written {
				s.audit.WrittenByTool(w.Path)
			}
		} else {
			s.audit.Judged(written)
			s.checkLog.wrote(written)
			if s.pipeline.Gate.HasDone() {
				s.done.elsewhere.note(s.Project, written)
			}
			if s.hookFired.Load() {
				s.task.watch(written)
			}
		}
	}
	by := s.cause(at)
	for _, w := range v.Writes {
		s.record.Wrote(w, by)
	}
	for _, t := range v.Traces {
		if movesWork(t) && s.record.Recorder != nil {
			s.record.MovesWork(t.Value)
		}
	}
}
