package engine

// ClaimForTask has the ledger take all that is uncommitted in a file for the task's work.
func (e *Engine) ClaimForTask(path string) { e.ledger.made[path] = true }
