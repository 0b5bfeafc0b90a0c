package backtest

import (
	"cmp"
	"path/filepath"
	"slices"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/recorder"
	"guard/recorder/report/internal/deed"
	"guard/recorder/request"
)

// session is what the replay knows of one session so far.
type session struct {
	kernelLive bool
	// created holds the files that it has made.
	created map[string]bool
	// heard is set on a session from history, which no rule judged at the time, so that no event says what was requested.
	heard *request.Conversation
}

// run is the replay of one task.
type run struct {
	*trial
	session
	task recorder.Task
	// moved is set where the task's worktree is gone, and the project's own stands in.
	moved bool

	// What would now be stopped would have taken no further steps. inLine is set
	// from such a line to the next, and programs holds such execs.
	inLine   bool
	programs [][]string
	deeds    map[string]bool
	// hooked is set once a hook has fired, after which the shell interceptor only sees lines again.
	hooked bool
}

func (r *replay) newRun(b *trial, t recorder.Task) (_ *run, err error) {
	run := &run{trial: b, task: t, moved: t.Imported || !files.Exists(t.Root), deeds: map[string]bool{}}
	if t.Imported {
		return run, nil
	}
	if run.session, err = r.sessionOf(t); err != nil {
		return nil, err
	}
	if run.heard != nil {
		run.heard.Hear(request.OwnWords(t.Text))
		return run, nil
	}
	files, err := r.store.Files(t.ID)
	for _, f := range files {
		if f.Op == interceptors.Create && f.Attributed {
			run.created[run.today(filepath.Join(t.Root, f.Path))] = true
		}
	}
	return run, err
}

// sessionOf returns a task's session. One from history has heard the tasks before the first that is replayed.
func (r *replay) sessionOf(t recorder.Task) (session, error) {
	if s, known := r.sessions[t.Session]; known {
		return s, nil
	}
	recorded, _, err := r.store.Session(t.Session)
	s := session{kernelLive: slices.Contains(recorded.Interceptors, interceptors.Kernel), created: map[string]bool{}}
	if err == nil && recorded.FromHistory() {
		s.heard = &request.Conversation{}
		for earlier, err := range r.store.Tasks(recorder.Filter{Session: t.Session, Until: t.Start}) {
			if err != nil {
				return s, err
			}
			s.heard.Hear(request.OwnWords(earlier.Text))
		}
	}
	r.sessions[t.Session] = s
	return s, err
}

// today returns where a recorded path is judged.
func (r *run) today(path string) string {
	if rest, inside := files.Within(r.task.Root, path); r.moved && inside && path != "" {
		return filepath.Join(r.project.Root, rest)
	}
	return path
}

// action rebuilds what an event judged. The audit stops nothing, so its events are left out.
func (r *run) action(e recorder.Event) (interceptors.Action, bool) {
	if r.task.Imported {
		return r.importedAction(e)
	}
	a := interceptors.Action{
		Op: e.Op, Interceptor: e.Interceptor, Line: e.Line, Argv: e.Argv, Dir: r.today(e.Dir),
		Path: r.today(e.Path), From: r.today(e.From), Recursive: e.Recursive,
	}
	switch {
	case len(e.Argv) > 0:
		a.Stage = interceptors.Exec
	case e.Interceptor == interceptors.Kernel:
		a.Stage = interceptors.SystemCall
	}
	if _, defined := r.policy.Roles[r.task.Role]; defined {
		a.Role = r.task.Role
	}
	for _, argv := range slices.Backward(e.Under) {
		if len(argv) > 0 {
			a.Caller = &interceptors.Process{Path: argv[0], Argv: argv, Dir: cmp.Or(a.Dir, r.today(r.task.Root)), Parent: a.Caller}
		}
	}
	// The kernel interceptor judges a line's execs, and keeps its text only to show.
	shown := e.Interceptor == interceptors.Kernel && e.Line != ""
	return a, e.Op != "" && e.Interceptor != interceptors.Audit && !shown
}

// importedAction makes an action of a hit's subject, which is all that an export holds.
func (r *run) importedAction(e recorder.Event) (interceptors.Action, bool) {
	if len(e.Matches) == 0 || e.Matches[0].Subject == "" || e.Interceptor == interceptors.Audit {
		return interceptors.Action{}, false
	}
	rule, subject := r.policy.Rule(e.Matches[0].Rule), e.Matches[0].Subject
	a := interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Dir: r.project.Root, Line: subject}
	if !deed.IsPath(rule, subject) {
		return a, true
	}
	a.Op, a.Line, a.Path = interceptors.Modify, "", files.Absolute(r.project.Root, subject)
	if rule != nil && len(rule.On) > 0 {
		a.Op = interceptors.Op(rule.On[0])
	}
	return a, true
}

// follows reports whether an event is a step of a deed that would now be stopped.
func (r *run) follows(e recorder.Event) bool {
	r.hooked = r.hooked || e.Interceptor == interceptors.Hook
	if e.Interceptor == interceptors.Log && e.Op == interceptors.Create {
		r.created[r.today(e.Path)] = true
	}
	if e.Interceptor == interceptors.Hook || e.Interceptor == interceptors.Log || e.Interceptor == interceptors.Shell && !r.hooked {
		r.inLine = false
		return false
	}
	return r.inLine || slices.ContainsFunc(e.Under, func(argv []string) bool {
		return slices.ContainsFunc(r.programs, func(listed []string) bool { return slices.Equal(argv, listed) })
	})
}

// repeats notes a deed whose verdict has changed, and reports whether a hook or
// the shell interceptor had shown it before. Tool calls may run side by side, so
// the kernel's view of one can come after the next has begun.
func (r *run) repeats(e recorder.Event, m interceptors.Match, stops bool) bool {
	key := m.Rule + "\x00" + m.Subject
	switch {
	case r.task.Imported:
	case e.Interceptor != interceptors.Kernel:
		r.inLine, r.deeds[key] = stops, true
	case e.Op == interceptors.Run && stops:
		r.programs = append(r.programs, e.Argv)
	}
	return e.Interceptor == interceptors.Kernel && r.deeds[key]
}
