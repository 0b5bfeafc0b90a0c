package suggest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard/cmd/guard/internal/instructions/rulefile"
	"guard/interceptors/files/glob"
	"guard/interceptors/policy"
)

// outcome is what became of a proposal.
type outcome int

const (
	offered outcome = iota
	inForce
	// unsound did not load, or did not do what its sentence says.
	unsound
)

func ruleProposal(kind string, rule rulefile.Rule) Proposal {
	return Proposal{ID: rule.ID, Kind: kind, Action: rule.Action, rule: &rule}
}

func gateProposal(kind, id string, gate rulefile.Gate, unread string) []Proposal {
	return []Proposal{{ID: id, Kind: kind, Action: policy.Deny, gate: &gate, unread: unread}}
}

// propose offers a proposal, if it is new and the loader and engine bear it out.
func (f *finder) propose(p Proposal) (outcome, error) {
	key := p.matches()
	if earlier, seen := f.proposed[key]; seen {
		return earlier, nil
	}
	id, written := f.name(p)
	if p.ID = id; written || f.covered(p) {
		f.proposed[key] = inForce
		return inForce, nil
	}
	if p.gate != nil && p.gate.Checks != nil && !f.keepNewChecks(p.gate) {
		return offered, nil
	}
	if p.rule != nil {
		p.rule.ID, p.rule.Source, p.rule.Why = p.ID, p.Source, strings.TrimRight(p.Text, ".。")
		p.TOML = p.rule.String()
	} else {
		p.gate.Source = p.Source
		p.TOML = p.gate.String()
	}
	alone, err := load(f.Project, p.TOML)
	if _, invalid := errors.AsType[*policy.Error](err); invalid {
		return unsound, nil
	} else if err != nil {
		return unsound, err
	}
	for _, rule := range alone.Rules {
		if rule.Origin.Layer == policy.Project && len(f.Failing(alone, rule)) > 0 {
			return unsound, nil
		}
	}
	f.proposed[key] = offered
	f.result.Proposals = append(f.result.Proposals, p)
	return offered, nil
}

// keepNewChecks takes from g the checks that an earlier proposal has, and reports
// whether any are left.
func (f *finder) keepNewChecks(g *rulefile.Gate) bool {
	for _, earlier := range f.result.Proposals {
		if earlier.gate != nil && earlier.gate.Done == g.Done && slices.Equal(earlier.gate.Changed, g.Changed) {
			g.Checks = slices.DeleteFunc(g.Checks, func(check string) bool { return slices.Contains(earlier.gate.Checks, check) })
		}
	}
	return len(g.Checks) > 0
}

// matches is the same for two proposals that would stop the same things.
func (p Proposal) matches() string {
	switch {
	case p.rule != nil:
		return fmt.Sprint(p.rule.Command, p.rule.Branch, p.rule.Path, p.rule.Keys, p.rule.On, p.rule.Adds, p.rule.In)
	case p.gate.Message != "":
		// [commit] has room for one.
		return "message"
	}
	return fmt.Sprint(p.gate.Done, p.gate.Changed, p.gate.Also, p.gate.Checks)
}

// name returns an id that no other rule has. written is set where this very
// proposal was accepted before, however the person has changed it since.
func (f *finder) name(p Proposal) (id string, written bool) {
	for {
		if id = p.ID; f.ids[p.ID] > 0 {
			id = fmt.Sprintf("%s-%d", p.ID, f.ids[p.ID]+1)
		}
		f.ids[p.ID]++
		rules := slices.Concat(f.Policy.Rules, f.Policy.Off)
		at := slices.IndexFunc(rules, func(r policy.Rule) bool { return r.ID == id && r.Origin.Layer != policy.User })
		if at < 0 || rules[at].Source == p.Source {
			return id, at >= 0
		}
	}
}

// covered reports whether the project's policy already does what p would.
func (f *finder) covered(p Proposal) bool {
	if p.gate != nil {
		return f.gateCovers(p.gate)
	}
	open := slices.Clone(p.rule.Stops)
	for _, rule := range f.Policy.Rules {
		if rule.Origin.Layer == policy.Project && len(open) > 0 && (rule.Path == nil) == (p.rule.Path == nil) {
			rule.Stops, rule.Passes = open, nil
			open = f.Failing(f.Policy, rule)
		}
	}
	// Which rivals "use pnpm" rules out is a guess, so the person's own list stands.
	return len(open) == 0 || strings.HasSuffix(p.rule.ID, "-only") && p.rule.Command != nil && len(open) < len(p.rule.Stops)
}

// gateCovers also takes from g the checks that are in force.
func (f *finder) gateCovers(g *rulefile.Gate) bool {
	plain := strings.NewReplacer(" run ", " ")
	parts := f.Policy.Commit.Parts
	if g.Done {
		parts = f.Policy.Done.Parts
	}
	for _, part := range parts {
		if part.Origin.Layer != policy.Project {
			continue
		}
		if g.Message != "" && part.Message != nil {
			return true
		}
		if part.Changed == nil || g.Changed != nil && glob.Covers(part.Changed, g.Changed[0]) || slices.Equal(part.Changed, g.Changed) {
			g.Also = slices.DeleteFunc(g.Also, func(glob string) bool { return slices.Contains(part.Also, glob) })
			g.Checks = slices.DeleteFunc(g.Checks, func(check string) bool {
				return slices.ContainsFunc(part.Checks, func(other string) bool { return plain.Replace(other) == plain.Replace(check) })
			})
		}
	}
	return g.Message == "" && len(g.Also)+len(g.Checks) == 0
}
