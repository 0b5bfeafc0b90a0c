package recorder

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"guard/recorder/internal/database"
	"guard/recorder/keep"
	"guard/recorder/request"
)

// Evidence is one reason for a task's result or intervention.
type Evidence struct {
	Fact Fact      `json:"fact"`
	Text string    `json:"text"`
	Time time.Time `json:"time"`
}

// Fact is a kind of evidence. A task has each at most once.
type Fact string

// The facts.
const (
	TurnFinished    Fact = "finished"
	TurnInterrupted Fact = "interrupted"
	TurnFailed      Fact = "failed"
	TurnCutOff      Fact = "cut-off"
	ExitedWell      Fact = "exited-0"
	CheckPassed     Fact = "check-passed"
	CheckFailed     Fact = "check-failed"
	// CheckStale is a pass that came before the last write.
	CheckStale     Fact = "check-stale"
	Committed      Fact = "committed"
	CommitReverted Fact = "reverted-commit"
	// DonePassed and DoneFailed are the done gate's last word.
	DonePassed Fact = "done-passed"
	DoneFailed Fact = "done-failed"
	// Undone is by guard undo, and Reverted by any other means.
	Undone   Fact = "undone"
	Reverted Fact = "reverted"
	Edited   Fact = "edited"
	// Corrected is by the next prompt.
	Corrected Fact = "corrected"
	Declined  Fact = "declined"
	Marked    Fact = "marked"
)

// conclude returns what the facts add up to.
func conclude(facts []Fact, changedFiles bool) (result Result, intervention bool) {
	has := func(some ...Fact) bool {
		return slices.ContainsFunc(some, func(f Fact) bool { return slices.Contains(facts, f) })
	}
	// A task that changed nothing was asked what fails, or what to do about it.
	leftFailing := changedFiles && has(CheckFailed)
	flawed := leftFailing || has(TurnFailed, TurnInterrupted, Edited, Corrected)
	switch {
	case has(Undone, Reverted, CommitReverted, DoneFailed):
		result = Failed
	case has(Committed, DonePassed) && flawed:
		result = Partial
	case has(Committed, DonePassed):
		result = Success
	case has(TurnInterrupted) && changedFiles:
		result = Partial
	case leftFailing, has(TurnFailed, TurnInterrupted):
		result = Failed
	case has(Edited, Corrected):
		result = Partial
	case has(CheckPassed) && !has(TurnCutOff):
		result = Success
	default:
		result = Unknown
	}
	return result, has(TurnInterrupted, Declined, Undone, Reverted, Edited, Corrected)
}

// replaceEvidence is addEvidence in place of what was known of some facts.
func replaceEvidence(tx *database.Tx, task string, outdated []Fact, evidence ...Evidence) {
	for _, fact := range outdated {
		tx.Exec(`DELETE FROM evidence WHERE task = ? AND fact = ?`, task, fact)
	}
	for _, e := range evidence {
		tx.Exec(`INSERT OR REPLACE INTO evidence (task, fact, time, text) VALUES (?, ?, ?, ?)`,
			task, e.Fact, millis(cmp.Or(e.Time, time.Now())), e.Text)
	}
	reconclude(tx, task)
}

// addEvidence stores evidence, and draws the task's conclusions again.
func addEvidence(tx *database.Tx, task string, evidence ...Evidence) {
	if len(evidence) > 0 {
		replaceEvidence(tx, task, nil, evidence...)
	}
}

func reconclude(tx *database.Tx, task string) {
	// A file also goes back when its commit is left behind on another branch.
	tx.Exec(`DELETE FROM evidence WHERE task = ?1 AND fact = ?2 AND EXISTS (SELECT 1 FROM evidence WHERE task = ?1 AND fact = ?3)`,
		task, Reverted, Committed)
	var facts []Fact
	var changedFiles bool
	tx.Get([]any{asJSON(&facts), &changedFiles}, `SELECT json_group_array(fact),
		EXISTS (SELECT 1 FROM files WHERE task = ?1 AND `+inProject+`) FROM evidence WHERE task = ?1`, task)
	result, intervention := conclude(facts, changedFiles)
	tx.Exec(`UPDATE tasks SET result = coalesce(marked_result, iif(imported = '', ?, result)),
		intervention = coalesce(marked_intervention, iif(imported = '', ?, intervention)) WHERE id = ?`, result, intervention, task)
}

// Evidence returns the reasons for a task's result and intervention, oldest first.
func (s *Store) Evidence(task string) ([]Evidence, error) {
	scan := scanInto(func(e *Evidence) []any { return []any{&e.Fact, moment{&e.Time}, &e.Text} })
	return Collect(read(s, scan, `SELECT fact, time, text FROM evidence WHERE task = ? ORDER BY time`, task))
}

func endingEvidence(how How) []Evidence {
	switch how {
	case Finished:
		return []Evidence{{Fact: TurnFinished, Text: "the agent finished its turn"}}
	case Interrupted:
		return []Evidence{{Fact: TurnInterrupted, Text: "a person interrupted it"}}
	case Errored:
		return []Evidence{{Fact: TurnFailed, Text: "the agent stopped on an error"}}
	}
	return nil
}

// correctionEvidence is for the task before a prompt.
func correctionEvidence(prompt string) []Evidence {
	if _, corrects := request.Correction(prompt); !corrects {
		return nil
	}
	return []Evidence{{Fact: Corrected, Text: "the next prompt opened with a correction"}}
}

// exitEvidence is for a task that was still open when the agent exited.
func exitEvidence(exit Exit, prompted bool) Evidence {
	switch {
	case exit.CutOff:
		return Evidence{Fact: TurnCutOff, Text: "the session was cut off"}
	case exit.Signal == int(syscall.SIGINT), exit.Status == 128+int(syscall.SIGINT):
		return Evidence{Fact: TurnInterrupted, Text: "a person interrupted it"}
	case exit.Signal != 0:
		return Evidence{Fact: TurnCutOff, Text: "a signal ended it: " + syscall.Signal(exit.Signal).String()}
	case exit.Status != 0:
		return Evidence{Fact: TurnFailed, Text: fmt.Sprintf("it exited with status %d", exit.Status)}
	case prompted:
		return Evidence{Fact: TurnCutOff, Text: "the agent exited before the turn ended"}
	}
	return Evidence{Fact: ExitedWell, Text: "it exited with status 0"}
}

func commitEvidence(changes []keep.Change, end time.Time) []Evidence {
	own, committed := 0, 0
	for _, c := range changes {
		if c.Attributed && !c.Ignored && !c.CheckedOut && filepath.IsLocal(c.Name) {
			if own++; c.Committed {
				committed++
			}
		}
	}
	if !mostOf(committed, own) {
		return nil
	}
	return []Evidence{{Fact: Committed, Text: committedText(committed, own) + " during the task", Time: end}}
}

func committedText(committed, changed int) string {
	if committed == changed {
		return "its changes were committed"
	}
	return fmt.Sprintf("its changes to %d of %d files were committed", committed, changed)
}

// mostOf leaves room for a scratch file that nobody would commit.
func mostOf(part, whole int) bool { return part > 0 && 2*part >= whole }
