package session

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"guard/interceptors"
	"guard/interceptors/checksum"
	"guard/interceptors/files"
	"guard/interceptors/gate"
	"guard/interceptors/wording"
	"guard/recorder"
)

// quickCheck is how long a check may run before the person is shown it.
const quickCheck = 300 * time.Millisecond

// statusLine is a [User] with somewhere to see what the agent is waiting for.
type statusLine interface{ Status(text string) }

// checkWatcher shows and records the gates' checks.
type checkWatcher struct{ *Session }

func (w checkWatcher) Checking(check string) (ended func()) {
	user, ok := w.User.(statusLine)
	if !ok {
		return func() {}
	}
	shown := make(chan struct{})
	timer := time.AfterFunc(quickCheck, func() {
		user.Status("running the check `" + wording.Clip(check, 80) + "`")
		close(shown)
	})
	return func() {
		if !timer.Stop() {
			<-shown
			user.Status("")
		}
	}
}

func (w checkWatcher) Checked(result gate.Result) {
	end := result.Start.Add(result.Took)
	if result.Passed() {
		_ = os.Remove(w.usedUpMark(result.Check))
		w.checkLog.passed(result.Check, end)
	}
	if w.record.Recorder != nil {
		w.record.Checked(recorder.CheckRun{
			By: string(result.Occasion), Line: result.Check, Status: result.Status,
			End: end, TookMS: result.Took.Milliseconds(), Remembered: result.Remembered,
		})
	}
}

// usedUpMark returns the file that says that a check has used up its attempts in this
// worktree. It outlasts the session, since each headless task has one of its own.
func (s *Session) usedUpMark(check string) string {
	return filepath.Join(files.Data(), "used-up", checksum.Of(s.Project.Root + "\x00" + check)[:24])
}

// checkLog knows when a task's checks ended.
type checkLog struct {
	mu sync.Mutex
	// own holds the agent's check commands as they returned. Their status comes at the task's end.
	own      []recorder.CheckRun
	lastPass recorder.CheckRun
	// deleted holds when each path went, which the disk cannot tell.
	deleted map[string]time.Time
}

func (l *checkLog) wrote(writes []interceptors.Write) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range writes {
		if w.Op == interceptors.Delete {
			l.deleted[w.Path] = time.Now()
		}
	}
}

// changedAt returns when a file was last written or, by itself or with a folder, deleted. It is zero where that is not known.
func (l *checkLog) changedAt(path string) time.Time {
	if info, err := os.Lstat(path); err == nil {
		return info.ModTime()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.deleted[path].IsZero() && path != filepath.Dir(path) {
		path = filepath.Dir(path)
	}
	return l.deleted[path]
}

func (l *checkLog) returned(line string) {
	if recorder.IsCheck(line) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.own = append(l.own, recorder.CheckRun{Line: line, End: time.Now()})
	}
}

func (l *checkLog) passed(line string, end time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if end.After(l.lastPass.End) {
		l.lastPass = recorder.CheckRun{Line: line, End: end}
	}
}

func (l *checkLog) latest() recorder.CheckRun {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lastPass
}

func (l *checkLog) newTask() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.own, l.lastPass, l.deleted = nil, recorder.CheckRun{}, map[string]time.Time{}
}

// ended returns, once, when the agent's earliest run of a line came back.
func (l *checkLog) ended(line string) (end time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.own, func(run recorder.CheckRun) bool { return run.Line == line }); i >= 0 {
		end = l.own[i].End
		l.own = slices.Delete(l.own, i, i+1)
	}
	return end
}

// recordOwnChecks stores the checks among the agent's commands.
func (s *Session) recordOwnChecks(commands []recorder.Ran) {
	for _, ran := range commands {
		if !recorder.IsCheck(ran.Line) {
			continue
		}
		end := s.checkLog.ended(ran.Line)
		s.record.Checked(recorder.CheckRun{By: recorder.ByAgent, Line: ran.Line, Status: ran.Status, End: end})
		if ran.Status == 0 {
			s.checkLog.passed(ran.Line, end)
		}
	}
}
