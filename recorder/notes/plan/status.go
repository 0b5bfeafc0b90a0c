package plan

import (
	"context"
	"slices"

	"guard/interceptors/git"
)

// Status is a plan with where it stands now.
type Status struct {
	Plan
	// Current marks the plan that a session would start with.
	Current bool `json:"current"`
	Ticked  int  `json:"ticked"`
	// State sums up the verification: none, fail, pending, stale or pass.
	State string `json:"state"`
	// Obstacles is what keeps an active plan from being done.
	Obstacles []string `json:"obstacles"`
}

// Statuses returns the active plans, or else the completed ones, and a fault
// for each file that could not be read.
func Statuses(ctx context.Context, project git.Project, completed bool) (statuses []Status, faults []error, err error) {
	if completed {
		plans, faults := List(project, completedDir)
		for _, plan := range plans {
			statuses = append(statuses, plan.status(func(Check) bool { return false }))
		}
		return statuses, faults, nil
	}
	plans, faults := List(project, ActiveDir)
	var tree string
	if slices.ContainsFunc(plans, func(p Plan) bool { return slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Tree != "" }) }) {
		if tree, err = treeID(ctx, project); err != nil {
			return nil, faults, err
		}
	}
	for _, plan := range plans {
		status := plan.status(func(c Check) bool { return c.Tree != "" && c.Tree != tree })
		status.Current, status.Obstacles = plan.Path == Current(project, plans).Path, plan.obstacles(tree)
		statuses = append(statuses, status)
	}
	return statuses, faults, nil
}

func (p Plan) status(stale func(Check) bool) Status {
	status := Status{Plan: p, Ticked: len(p.Steps) - len(p.Open()), State: string(Pass), Obstacles: []string{}}
	switch {
	case len(p.Checks) == 0:
		status.State = "none"
	case p.has(Fail):
		status.State = string(Fail)
	case p.has(Pending):
		status.State = string(Pending)
	case slices.ContainsFunc(p.Checks, stale):
		status.State = "stale"
	}
	return status
}

func (p Plan) has(outcome Outcome) bool {
	return slices.ContainsFunc(p.Checks, func(c Check) bool { return c.Outcome == outcome })
}
