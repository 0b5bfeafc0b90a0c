package policy

import (
	"fmt"
	"slices"
	"strings"
)

// Nobody can keep their ids apart from those of every other layer, or of the built-in rules to
// come. So rules that share an id all hold. The one nearest to the project keeps it, and the
// others have their layer before it: user:ID, org:ID, builtin:ID.

func (l Layer) prefix() string {
	switch l {
	case Builtin:
		return "builtin:"
	case Organisation:
		return "org:"
	}
	return string(l) + ":"
}

// WrittenID returns a rule's id as its own file has it.
func WrittenID(id string) string { return id[strings.IndexByte(id, ':')+1:] }

func ids(rules []Rule) []string {
	names := make([]string, len(rules))
	for i := range rules {
		names[i] = rules[i].ID
	}
	return names
}

func (f *file) defines(id string) bool {
	return slices.ContainsFunc(f.rules, func(rule Rule) bool { return rule.ID == id })
}

// idInForce returns what a rule of this layer is called beside the others.
func (s *sources) idInForce(layer Layer, id string) string {
	for _, nearer := range []*file{s.project, s.user, s.organisation} {
		if nearer.layer == layer {
			break
		}
		if nearer.defines(id) {
			return layer.prefix() + id
		}
	}
	return id
}

// excepted returns the id in force of the rule that one of a file's [[allow]] tables names.
func (s *sources) excepted(f *file, name string) string {
	if f.defines(name) {
		return s.idInForce(f.layer, name)
	}
	return s.idInForce(Builtin, strings.TrimPrefix(name, Builtin.prefix()))
}

// checkIDs lets a file name only built-in rules and its own, so it has no way to
// reach a rule of another layer's.
func (f *file) checkIDs() error {
	builtin, own := ids(builtins().rules), ids(f.rules)
	for i, id := range own {
		if first := slices.Index(own, id); first < i {
			return f.errorAt(f.ruleIDs[i].at, fmt.Sprintf("duplicate rule id %q", id),
				fmt.Sprintf("the rule on line %d has it too; give each rule its own id", f.rules[first].Origin.Line))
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
		if !f.defines(e.Rule) && !slices.Contains(builtin, strings.TrimPrefix(e.Rule, Builtin.prefix())) {
			return f.errorAt(f.exceptIDs[i].at, fmt.Sprintf("[[allow]] names an unknown rule %q", e.Rule),
				Suggest(e.Rule, known, "it can name a built-in rule (guard rules list --builtin) or one in the same file"))
		}
	}
	return nil
}
