package history

import (
	"slices"
	"time"
)

// longestEdit is more than an edit takes by itself, an editor's diagnostics included.
const longestEdit = 10 * time.Second

// asksAPerson reports whether a tool's result is a person's answer: to a plan, or to a question.
func asksAPerson(tool string) bool {
	return slices.Contains([]string{claudePlanTool, "AskUserQuestion", "request_user_input", "exit_plan_mode", "ask_user", "question"}, tool)
}

// waitedForAnswers returns how long the agent stood at a question. Logs do not time a request for
// permission, but a call that does no lasting work of its own can have spent its time only on one.
func (t *turn) waitedForAnswers() (waited time.Duration) {
	// Calls of one reply begin together, so each is timed from the end of the one before.
	var free time.Time
	for _, c := range slices.SortedStableFunc(slices.Values(t.calls), func(a, b *call) int { return a.end.Compare(b.end) }) {
		if c.subagent != "" || c.end.After(t.End) {
			continue
		}
		took := min(c.end.Sub(c.start), c.end.Sub(free))
		if edits := len(c.steps) > 0 && !c.runs(); c.rejected || asksAPerson(c.tool) || edits && took > longestEdit {
			waited += took
		}
		free = c.end
	}
	return waited
}
