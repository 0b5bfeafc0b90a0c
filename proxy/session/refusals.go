package session

import (
	"slices"
	"sync"
	"time"

	"guard/interceptors"
)

// retryWindow is how long a program's own retries count as one attempt. An
// agent that tries again has been back to its model, and starts a new process.
const retryWindow = time.Second

// refusals remembers the latest kernel refusal. Programs retry a failed call in
// other ways (mv copies after a failed rename, an editor tries a temp file and
// then the file itself), and that is one deed: one event, one question.
type refusals struct {
	mu     sync.Mutex
	caller *interceptors.Process
	match  interceptors.Match
	at     time.Time
}

func (r *refusals) add(action interceptors.Action, verdict interceptors.Verdict) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.caller, r.match, r.at = action.Caller, verdict.Matches[0], time.Now()
}

func (r *refusals) repeats(action interceptors.Action, verdict interceptors.Verdict) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	match := verdict.Matches[0]
	if action.Caller == nil || action.Op == interceptors.Run || action.Caller != r.caller ||
		match.Rule != r.match.Rule || time.Since(r.at) > retryWindow {
		return false
	}
	return match.Subject == r.match.Subject || slices.ContainsFunc(match.Targets, func(target string) bool {
		return covered(r.match.Targets, target) || slices.ContainsFunc(r.match.Targets, func(old string) bool {
			return temporaryFor(target, old)
		})
	})
}
