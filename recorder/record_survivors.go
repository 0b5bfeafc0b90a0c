package recorder

import "time"

// survivorsText stands for the prompt of what an agent has left running.
const survivorsText = "(processes that outlived the agent)"

// Outlive notes that all that follows is the doing of the agent's survivors, which may be a person's, as in tmux.
// What they destroy is kept. They have a task only if they meet a rule, and it never has files for an undo to take back.
func (r *Recorder) Outlive() {
	r.steps.Lock()
	defer r.steps.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.saveOutputs()
	t := r.newTask(r.task.number + 1)
	t.survivors, t.prompted = true, true
	t.Text, t.Kind, t.Start, t.End = survivorsText, classify(""), time.Now(), time.Now()
	r.task, r.span = t, r.tree.Begin(t.ID)
}
