package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"guard/interceptors/checksum"
)

const defaultCheckTimeout = 10 * time.Minute

// merge builds the policy. Whatever in the project needs trust is taken from
// granted, and never from its file.
func (s *sources) merge(granted grants) *Policy {
	user, project := s.user, s.project
	p := &Policy{
		Commit:   mergeCommit(user.commit, project.commit, granted),
		Scripts:  granted.scripts(),
		Roles:    maps.Clone(project.roles),
		Agents:   user.agents,
		Settings: user.settings,
		Lint: Lint{
			MaxLines: cmp.Or(project.lint.MaxLines, user.lint.MaxLines),
			MaxBytes: cmp.Or(project.lint.MaxBytes, user.lint.MaxBytes),
			Off:      slices.Concat(user.lint.Off, project.lint.Off),
			Ignore:   slices.Concat(user.lint.Ignore, project.lint.Ignore),
		},
		Warnings: slices.Clone(s.warnings),
		Version:  checksum.Of(fmt.Appendf(nil, "%s\x00%s\x00%s%s", user.text, project.text, granted.digest(), s.organisation.text))[:12],
	}
	p.Done = mergeDone(user.done, project.done, granted, p.Commit.Timeout)
	maps.Copy(p.Roles, user.roles)
	s.mergeRules(p, granted)
	s.mergeExceptions(p, granted)
	p.Output = slices.Clone(s.organisation.output)
	for _, f := range []*file{user, project} {
		if len(f.output) > 0 && p.bindsOutput() {
			p.overruled(Origin{File: f.name}, "output")
		}
	}
	if !p.bindsOutput() {
		p.Output = slices.Concat(p.Output, user.output, granted.output(project))
	}
	return p
}

func (s *sources) mergeRules(p *Policy, granted grants) {
	for _, rule := range slices.Concat(builtins().rules, s.organisation.rules, s.user.rules, s.project.rules) {
		if rule.Origin.Layer == Builtin {
			rule = s.pinned(rule)
			for _, f := range []*file{s.user, s.project} {
				if o, ok := f.override(rule.ID); ok && rule.Binding && rule.Action.Stricter(o.action) {
					p.overruled(o.origin, fmt.Sprintf("%s = %q", o.rule, o.action))
				}
			}
			rule = s.overridden(rule, granted)
		}
		if rule.ID = s.idInForce(rule.Origin.Layer, rule.ID); rule.Action == off {
			p.Off = append(p.Off, rule)
		} else {
			p.Rules = append(p.Rules, rule)
		}
	}
}

func (s *sources) mergeExceptions(p *Policy, granted grants) {
	for _, f := range []*file{builtins(), s.organisation, s.user, s.project} {
		exceptions := f.exceptions
		if f.layer == Project {
			exceptions = granted.exceptions(f)
		}
		for _, e := range exceptions {
			if e.Rule = s.excepted(f, e.Rule); p.Binds(e.Rule) && (f.layer == User || f.layer == Project) {
				p.overruled(e.Origin, "the [[allow]] for "+e.Rule)
			} else {
				p.Exceptions = append(p.Exceptions, e)
			}
		}
	}
}

func (f *file) override(rule string) (override, bool) {
	for _, o := range f.overrides {
		if o.rule == rule {
			return o, true
		}
	}
	return override{}, false
}

// overridden applies [builtin]. A project may always tighten. It loosens only
// as far as was trusted, and never what the user or the organisation has set.
func (s *sources) overridden(rule Rule, granted grants) Rule {
	mine, userSet := s.user.override(rule.ID)
	if userSet && (!rule.Binding || mine.action.Stricter(rule.Action)) {
		rule.Action, rule.SetBy = mine.action, &mine.origin
	}
	theirs, ok := s.project.override(rule.ID)
	if !ok {
		return rule
	}
	if rule.Action.Stricter(theirs.action) {
		at := slices.IndexFunc(granted, func(g grant) bool { return g.Kind == grantBuiltin && g.Name == rule.ID })
		if userSet || rule.Binding || at < 0 {
			return rule
		}
		if floor := granted[at].Action; floor.Stricter(theirs.action) {
			theirs.action = floor
		}
	}
	rule.Action, rule.SetBy = theirs.action, &theirs.origin
	return rule
}

func mergeCommit(user, project Commit, granted grants) Commit {
	commit := Commit{slices.Clone(user.Parts), cmp.Or(project.Timeout, user.Timeout, defaultCheckTimeout)}
	for _, part := range project.Parts {
		if part.Checks = nil; part.Also != nil || part.Message != nil {
			commit.Parts = append(commit.Parts, part)
		}
	}
	commit.Parts = append(commit.Parts, granted.checks(grantCheck, project.Parts)...)
	return commit
}
