package approval

import (
	"slices"
	"sync"
	"time"

	"guard/interceptors"
	"guard/interceptors/files"
)

// retryWindow is how long a program's own retries count as one attempt. An
// agent that tries again has been back to its model, and starts a new process.
const retryWindow = time.Second

// refusal is the latest kernel refusal. Programs retry a failed call in
// other ways (mv copies after a failed rename, an editor tries a temp file and
// then the file itself), and that is one deed: one event, one question.
type refusal struct {
	mu     sync.Mutex
	caller *interceptors.Process
	match  interceptors.Match
	at     time.Time
}

func (r *refusal) set(action interceptors.Action, verdict interceptors.Verdict, now time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.caller, r.match, r.at = action.Caller, verdict.Matches[0], now
}

// repeatedBy reports whether the action only retries the latest refusal.
func (r *refusal) repeatedBy(action interceptors.Action, verdict interceptors.Verdict, now time.Time) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	match := verdict.Matches[0]
	if action.Caller == nil || action.Op == interceptors.Run || action.Caller != r.caller ||
		match.Rule != r.match.Rule || now.Sub(r.at) > retryWindow {
		return false
	}
	return match.Subject == r.match.Subject || slices.ContainsFunc(match.Targets, func(target string) bool {
		return CoversPath(r.match.Targets, target) || slices.ContainsFunc(r.match.Targets, func(old string) bool {
			return files.IsTempFor(target, old)
		})
	})
}
