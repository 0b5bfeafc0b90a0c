// Package doctor finds out whether guard really protects this user, in this
// project, on this machine.
package doctor

import (
	"slices"

	"guard/interceptors/git"
)

// Status is how a check came out.
type Status string

// The statuses. A note is a limit or a choice, and needs no mending.
const (
	OK    Status = "ok"
	Note  Status = "note"
	Fault Status = "fault"
)

// Check is one thing that was looked at.
type Check struct {
	Area   string `json:"area"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Examine runs every check from dir.
func Examine(dir string, project git.Project) []Check {
	rules, policyChecks := examinePolicy(project)
	probes := examineInterceptors(rules.Settings)
	return slices.Concat(probes, examineAgents(dir, rules, probes), examineEditors(dir),
		examineRepository(project), policyChecks, examineRecord())
}
