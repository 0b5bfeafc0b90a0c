package engine

// ClaimForTask has the ledger take all that is uncommitted in a file for the task's work.
func (e *Engine) ClaimForTask(path string) { e.ledger.made[path] = true }

// Output reports whether the engine takes the path for ignored build output.
func (e *Engine) Output(path string) bool {
	j := judgement{Engine: e}
	return j.at(change{}, path).entry.Output
}
