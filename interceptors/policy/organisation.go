package policy

import (
	"fmt"
	"slices"
)

// organisationFile is a variable for this package's tests alone. Whatever a user could set would let them drop the layer.
var organisationFile = "/etc/guard/policy.toml"

// OrganisationFile returns the path of the policy that holds for every user of the machine.
func OrganisationFile() string { return organisationFile }

// Binds reports whether the rule with this id is the organisation's, which only its own file can loosen.
func (p *Policy) Binds(id string) bool {
	rule := p.Rule(id)
	return rule != nil && rule.Binding
}

// onlyRules keeps out of the organisation's file what a user or a project could outrank or lift.
func (r *reader) onlyRules(top *node) {
	for _, n := range top.children {
		if !slices.Contains([]string{"version", "output", "rule", "allow", "builtin"}, n.key) {
			r.fail(n.keyAt, fmt.Sprintf("[%s] cannot be set by an organisation", n.key),
				"this file takes [[rule]], [[allow]], [builtin] and output; move the rest to a project's policy or a user's")
		}
	}
	for _, rule := range items(top.member("rule")) {
		if n := rule.member("remember"); n != nil && n.text == "true" {
			r.fail(n.at, "an organisation's rule cannot be answered for good", "remove the line, and add an [[allow]] for what is always welcome")
		}
	}
}

// pinned applies the organisation's [builtin]. Neither a prompt nor a lasting answer passes a rule that it has set.
func (s *sources) pinned(rule Rule) Rule {
	if o, ok := s.organisation.override(rule.ID); ok {
		rule.Action, rule.SetBy = o.action, &o.origin
		if rule.Binding = o.action != off; rule.Binding {
			rule.UnlessAsked, rule.Remember = nil, false
		}
	}
	return rule
}

// bindsOutput reports whether one of the organisation's rules goes by whose a file is, so that
// another layer would loosen it by calling the file output.
func (p *Policy) bindsOutput() bool {
	return slices.ContainsFunc(p.Rules, func(rule Rule) bool {
		return rule.Binding && (rule.When == RemovesWork || rule.When == DiscardsChanges)
	})
}

// overruled tells of something in another layer that the organisation's leaves without effect.
func (p *Policy) overruled(origin Origin, what string) {
	p.Warnings = append(p.Warnings, fmt.Sprintf("%s: %s does nothing: only %s can loosen what it sets", origin, what, organisationFile))
}
