package recorder

import (
	"database/sql"
	"slices"
	"time"

	"guard/interceptors"
	"guard/recorder/redact"
)

// This file tells which tasks in an agent's log guard has recorded itself. One conversation can
// have both kinds, since it may be resumed or forked with guard or without.

// recordedSpan is the time in which a session of guard's was live.
type recordedSpan struct {
	id, agent, project, root string
	start, end               time.Time
	hooksFired               bool
}

// sameMoment is how far apart a log and a hook may date one thing.
const sameMoment = 10 * time.Second

func (im *PastImport) readSpans() (err error) {
	// A session that was cut off lasted until the last thing that it saw.
	im.recorded, err = Collect(stream(im.store.db, func(rows *sql.Rows) (s recordedSpan, err error) {
		var ended bool
		err = rows.Scan(&s.id, &s.agent, &s.project, &s.root, moment{&s.start}, moment{&s.end}, &ended, &s.hooksFired)
		if !ended && im.store.dir.running(s.id) {
			s.end = time.Now().AddDate(1, 0, 0)
		} else if !ended {
			s.end = s.end.Add(time.Minute)
		}
		return s, err
	}, `SELECT id, agent, project, root, started, iif(ended > 0, ended, max(started, coalesce((SELECT max(max(t.started, t.ended,
		coalesce((SELECT max(time) FROM events WHERE task = t.id), 0))) FROM tasks t WHERE session = s.id), 0))), ended > 0, hooks_fired
		FROM sessions s WHERE NOT `+fromHistory))
	return err
}

// recordedTasks says for each of a conversation's tasks whether guard has it. It goes by the model's first
// reply, which comes after the prompt's hook and so inside the session, however that was started.
func (im *PastImport) recordedTasks(s PastSession, secrets redact.Redactor) ([]bool, error) {
	if im.recorded == nil {
		if err := im.readSpans(); err != nil {
			return nil, err
		}
	}
	recorded := make([]bool, len(s.Tasks))
	for _, span := range im.recorded {
		var during []int
		for i, t := range s.Tasks {
			if !t.Answered.Before(span.start) && !t.Answered.After(span.end) {
				during = append(during, i)
			}
		}
		for _, i := range during {
			saw, err := im.saw(span, s, s.Tasks[i], secrets)
			if err != nil {
				return nil, err
			} else if !saw {
				continue
			}
			for _, i := range during {
				recorded[i] = true
			}
			break
		}
	}
	return recorded, nil
}

// saw reports whether a session that was live during a task was the task's own, and not one beside it.
func (im *PastImport) saw(span recordedSpan, s PastSession, t PastTask, secrets redact.Redactor) (saw bool, err error) {
	sameAgent := span.agent == s.Agent && span.root == s.Root
	if !span.hooksFired && sameAgent {
		return true, nil
	}
	var command Event
	if at := slices.IndexFunc(t.Steps, func(step PastStep) bool { return step.Op == interceptors.Run }); at >= 0 {
		command = t.Steps[at].forStoring(secrets)
	}
	// A store of format 1 names no conversation, nor does a task name that of its fork, or of an agent that its agent started.
	err = im.store.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM tasks t WHERE session = :session AND (conversation = :conversation
		OR :project AND abs(started - :start) < :moment AND (text = :prompt OR text = :unnamed AND :agent)
		OR :agent AND conversation = '' AND abs(started - :start) < 1000
		OR :line <> '' AND EXISTS (SELECT 1 FROM events WHERE task = t.id AND line = :line
			AND dir = :dir AND abs(time - :ran) < :moment)))`,
		sql.Named("session", span.id), sql.Named("conversation", s.Conversation), sql.Named("project", span.project == s.Project),
		sql.Named("agent", sameAgent), sql.Named("start", millis(t.Start)), sql.Named("moment", sameMoment.Milliseconds()),
		sql.Named("prompt", storedProse(t.Prompt, secrets)), sql.Named("unnamed", unnamed),
		sql.Named("line", command.Line), sql.Named("dir", command.Dir), sql.Named("ran", millis(command.Time))).Scan(&saw)
	return saw, err
}
