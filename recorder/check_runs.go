package recorder

import (
	"time"

	"guard/interceptors/wording"
	"guard/recorder/internal/database"
)

// CheckRun is one run of a test, linter or other check in a task.
type CheckRun struct {
	// By is "done", "commit" or "push" for a gate of guard's, and [ByAgent] for the agent's own command.
	By   string `json:"by"`
	Line string `json:"line"`
	// Status is the exit status, and -1 where the check did not end by itself.
	Status int `json:"status"`
	// End is zero where only the agent's log tells of the run. TookMS is 0 where it is not known.
	End    time.Time `json:"end,omitzero"`
	TookMS int64     `json:"took_ms,omitempty"`
	// Remembered is set where it had passed on the same tree, and did not run again.
	Remembered bool `json:"remembered,omitempty"`
}

// ByAgent marks a check that the agent ran itself.
const ByAgent = "agent"

// Checked adds a run of a check to the latest task.
func (r *Recorder) Checked(run CheckRun) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.saveIfNew(r.task)
	id := r.task.ID
	run.Line = wording.Shorten(r.secrets.Text(run.Line), maxLookText)
	r.task.checks = append(r.task.checks, run)
	r.writer.add(func(tx *database.Tx) { putCheck(tx, id, run) })
}

func putCheck(tx *database.Tx, task string, run CheckRun) {
	tx.Exec(`INSERT INTO checks (task, run_by, line, status, ended, took_ms, remembered) VALUES (?, ?, ?, ?, nullif(?, 0), ?, ?)`,
		task, run.By, run.Line, run.Status, millis(run.End), run.TookMS, run.Remembered)
}

// CheckRuns returns a task's runs of checks, in the order in which they were recorded.
func (s *Store) CheckRuns(task string) ([]CheckRun, error) {
	scan := scanInto(func(r *CheckRun) []any {
		return []any{&r.By, &r.Line, &r.Status, moment{&r.End}, &r.TookMS, &r.Remembered}
	})
	return Collect(read(s, scan, `SELECT run_by, line, status, ended, took_ms, remembered FROM checks WHERE task = ? ORDER BY rowid`, task))
}

// DoneGate gives the latest task the done gate's last word, [DonePassed] or [DoneFailed], in place of any earlier one.
func (r *Recorder) DoneGate(fact Fact, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.writer.exec(`DELETE FROM evidence WHERE task = ? AND fact IN (?, ?)`, r.task.ID, DonePassed, DoneFailed)
	r.note(r.task, Evidence{Fact: fact, Text: wording.Shorten(r.secrets.Text(text), maxLookText)})
}

// ResumeTask opens the latest task again: the agent stopped, and a hook of the user's sent it back.
func (r *Recorder) ResumeTask() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.task.End, r.task.how = time.Time{}, ""
	r.saveTask(r.task)
}

// Looks returns what a reviewer must see of the session so far.
func (r *Recorder) Looks() []Look {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.looks.all()
}
