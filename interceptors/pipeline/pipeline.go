// Package pipeline is the order in which an action is judged: by the engine, by
// the project's hook scripts, and last by the commit gate. Sessions, guard check,
// plans' commands, rules' examples and backtests all judge through it.
//
// It asks nobody and records nothing. A lifted rule's match stays in the verdict,
// so that the caller can record it, but holds no later step back.
package pipeline

import (
	"context"
	"os/exec"
	"slices"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/gate"
	"guard/interceptors/policy"
)

// Programs says how a pipeline runs the project's hook scripts and checks.
type Programs struct {
	// Dir is a private folder for the copy of the scripts; "" stands for a temporary one.
	Dir string
	// Start starts a check, as [gate.Config] describes. It may be nil.
	Start func(*exec.Cmd) (*exec.Cmd, error)
	// Lifted reports whether a person has set a rule aside. It may be nil.
	Lifted func(rule string) bool
	// Watcher hears of checks as they run. It may be nil.
	Watcher gate.Watcher
}

// Pipeline is safe for concurrent use. The engine's own methods judge by the
// rules alone, and start none of the project's programs.
type Pipeline struct {
	*engine.Engine
	// Gate is for the steps that only a session has, such as the look back at a commit.
	Gate *gate.Gate

	kernelLive bool
	lifted     func(rule string) bool
}

// New returns a pipeline, which must be closed.
func New(rules engine.Config, programs Programs) (*Pipeline, error) {
	if programs.Lifted == nil {
		programs.Lifted = func(string) bool { return false }
	}
	g, err := gate.New(gate.Config{
		Policy: rules.Policy, Project: rules.Project, Env: rules.Env,
		Dir: programs.Dir, Start: programs.Start, Lifted: programs.Lifted, Watcher: programs.Watcher,
	})
	if err != nil {
		return nil, err
	}
	return &Pipeline{Engine: engine.New(rules), Gate: g, kernelLive: rules.KernelLive, lifted: programs.Lifted}, nil
}

// Close ends running checks, and removes the private copy of the scripts.
func (p *Pipeline) Close() { p.Gate.Close() }

// Scripts adds the hook scripts' matches to the rules' verdict on a proposal.
// They do not run for one that is denied anyway.
func (p *Pipeline) Scripts(ctx context.Context, action interceptors.Action, v interceptors.Verdict) interceptors.Verdict {
	if p.denies(v) {
		return v
	}
	return v.With(p.Gate.Scripts(ctx, action, v)...)
}

// Commits adds the commit gate's matches. Checks are slow, so they come last,
// and do not run for a commit that is denied anyway.
func (p *Pipeline) Commits(ctx context.Context, action interceptors.Action, v interceptors.Verdict) interceptors.Verdict {
	if !p.Gate.HasCommit(v) || p.denies(v) {
		return v
	}
	return v.With(p.Gate.Commit(ctx, action, v, p.kernelLive)...)
}

// Preview returns every match of an action that is not going to run. It takes
// each step whatever the earlier ones said, and runs no commit check.
func (p *Pipeline) Preview(ctx context.Context, action interceptors.Action) interceptors.Verdict {
	v := p.Judge(action)
	return v.With(p.Gate.Scripts(ctx, action, v)...).With(p.Gate.Preview(ctx, action, v)...)
}

func (p *Pipeline) denies(v interceptors.Verdict) bool {
	return slices.ContainsFunc(v.Matches, func(m interceptors.Match) bool { return m.Decision == policy.Deny && !p.lifted(m.Rule) })
}

// RuleIDs lists the rules that a pipeline under this policy can report.
func RuleIDs(p *policy.Policy) []string {
	ids := append(gate.Rules(p), interceptors.RuleRole, interceptors.RuleUnparsable, interceptors.RuleTooLarge)
	for _, rule := range p.Rules {
		ids = append(ids, rule.ID)
	}
	return ids
}
