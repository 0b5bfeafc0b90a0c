package policy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

const defaultCheckTimeout = 10 * time.Minute

// userPrefix tells a user's rule from a project's of the same id. Both hold,
// since nobody can keep their own ids apart from those of every repository.
const userPrefix = "user:"

func ids(rules []Rule) []string {
	names := make([]string, len(rules))
	for i := range rules {
		names[i] = rules[i].ID
	}
	return names
}

// check finds the faults that only show beside the built-in rules.
func (s *sources) check() error {
	if err := s.user.checkIDs(); err != nil {
		return err
	}
	return s.project.checkIDs()
}

// checkIDs lets a file name only built-in rules and its own, so a project has
// no way to reach a rule of the user's.
func (f *file) checkIDs() error {
	builtin, own := ids(builtins().rules), ids(f.rules)
	for i, id := range own {
		if first := slices.Index(own, id); first < i {
			return f.errorAt(f.ruleIDs[i].at, fmt.Sprintf("duplicate rule id %q", id),
				fmt.Sprintf("the rule on line %d has it too; give each rule its own id", f.rules[first].Origin.Line))
		}
		if slices.Contains(builtin, id) {
			return f.errorAt(f.ruleIDs[i].at, fmt.Sprintf("duplicate rule id %q: a built-in rule has it", id),
				"choose another id; to change the built-in rule, use [builtin] or [[allow]]")
		}
	}
	for _, o := range f.overrides {
		if !slices.Contains(builtin, o.rule) {
			return f.errorAt(o.at, fmt.Sprintf("[builtin] names an unknown rule %q", o.rule),
				Suggest(o.rule, builtin, "guard rules list --builtin shows the ids"))
		}
	}
	known := slices.Concat(builtin, own)
	for i, e := range f.exceptions {
		if !slices.Contains(known, e.Rule) {
			return f.errorAt(f.exceptIDs[i].at, fmt.Sprintf("[[allow]] names an unknown rule %q", e.Rule),
				Suggest(e.Rule, known, "it can name a built-in rule (guard rules list --builtin) or one in the same file"))
		}
	}
	return nil
}

// merge builds the policy. Whatever in the project needs trust is taken from
// granted, and never from its file.
func (s *sources) merge(granted grants) *Policy {
	user, project := s.user, s.project
	p := &Policy{
		Commit:   mergeCommit(user.commit, project.commit, granted),
		Scripts:  granted.scripts(),
		Output:   slices.Concat(user.output, granted.output(project)),
		Roles:    maps.Clone(project.roles),
		Agents:   user.agents,
		Settings: user.settings,
		Lint: Lint{
			MaxLines: cmp.Or(project.lint.MaxLines, user.lint.MaxLines),
			MaxBytes: cmp.Or(project.lint.MaxBytes, user.lint.MaxBytes),
			Off:      slices.Concat(user.lint.Off, project.lint.Off),
			Ignore:   slices.Concat(user.lint.Ignore, project.lint.Ignore),
		},
		Warnings: s.warnings,
		Version:  digest(fmt.Appendf(nil, "%s\x00%s\x00%s", user.text, project.text, granted.digest()))[:12],
	}
	p.Done = mergeDone(user.done, project.done, granted, p.Commit.Timeout)
	maps.Copy(p.Roles, user.roles)
	for _, rule := range builtins().rules {
		if rule = s.overridden(rule, granted); rule.Action == off {
			p.Off = append(p.Off, rule)
		} else {
			p.Rules = append(p.Rules, rule)
		}
	}
	taken := ids(project.rules)
	apart := func(id string) string {
		if slices.Contains(taken, id) {
			return userPrefix + id
		}
		return id
	}
	for _, rule := range user.rules {
		rule.ID = apart(rule.ID)
		p.Rules = append(p.Rules, rule)
	}
	p.Rules = append(p.Rules, project.rules...)
	p.Exceptions = slices.Clone(builtins().exceptions)
	for _, e := range user.exceptions {
		e.Rule = apart(e.Rule)
		p.Exceptions = append(p.Exceptions, e)
	}
	p.Exceptions = append(p.Exceptions, granted.exceptions(project)...)
	return p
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
// as far as was trusted, and never what the user has set for themselves.
func (s *sources) overridden(rule Rule, granted grants) Rule {
	mine, userSet := s.user.override(rule.ID)
	if userSet {
		rule.Action, rule.SetBy = mine.action, &mine.origin
	}
	theirs, ok := s.project.override(rule.ID)
	if !ok {
		return rule
	}
	if rule.Action.Stricter(theirs.action) {
		floor, trusted := granted.floor(rule.ID)
		if userSet || !trusted {
			return rule
		}
		if floor.Stricter(theirs.action) {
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
	for _, g := range granted {
		if g.Kind != grantCheck {
			continue
		}
		// A check of an older version has no line in today's file.
		origin := Origin{Layer: Project, File: ProjectFile}
		for _, part := range project.Parts {
			if slices.Contains(part.Checks, g.Name) && slices.Equal(part.Changed, g.Paths) {
				origin = part.Origin
			}
		}
		commit.Parts = append(commit.Parts, CommitPart{Changed: g.Paths, Checks: []string{g.Name}, Origin: origin})
	}
	return commit
}
