package proxy

import (
	"errors"

	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/policy"
)

// settleTrust deals with whatever is new in the project's policy. Where it
// stays untrusted and an older version goes on, the supervisor says so.
func settleTrust(project git.Project, trust, unattended bool, console Console) error {
	review, err := policy.NewReview(project)
	if err != nil || len(review.New) == 0 {
		return err
	}
	asked := false
	if !trust && !unattended {
		trust, asked = console.Confirm(review.Text(), "Trust this?")
	}
	switch {
	case trust:
		return review.Trust()
	case asked || review.HasOlder:
		return nil
	}
	return hints.Add(errors.New("this project's .guard folder runs code or loosens rules, and is not trusted yet"),
		"read it, then run guard trust, or launch with --trust (GUARD_TRUST=1 for a shim)")
}
