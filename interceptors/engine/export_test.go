package engine

import "guard/interceptors/engine/authorship"

// ClaimForTask has the ledger take all that is uncommitted in a file for the task's work.
func (e *Engine) ClaimForTask(path string) {
	e.ledger.authors.Writes(path, authorship.ThisTask, "")
	e.ledger.Settle()
}

// Output reports whether the engine takes the path for ignored build output.
func (e *Engine) Output(path string) bool {
	j := judgement{Engine: e}
	return j.at(change{}, path).entry.Output
}
