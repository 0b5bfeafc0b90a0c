// Package deed reads what the record says of an action, where the action itself is gone.
package deed

import (
	"slices"
	"strings"

	"guard/interceptors/gate"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// Unwritten reports whether id names a refusal that no [[rule]] table stands behind.
func Unwritten(id string) bool {
	switch id {
	case gate.RuleCheck, gate.RuleMessage, gate.RuleCompanion, gate.RuleAlone, gate.RuleDone,
		// Older records hold this one.
		"commit-unstaged",
		"role", "claimed", "unparsable", "too-large", "unreadable-hook":
		return true
	}
	return strings.HasPrefix(id, gate.ScriptRulePrefix)
}

// IsPath reports whether a hit's subject is a file, as opposed to a command. An
// export does not say, so without the rule it goes by the subject's shape.
func IsPath(rule *policy.Rule, subject string) bool {
	switch {
	case rule == nil:
	case len(rule.Command) > 0 || rule.When.OnCommand():
		return false
	case len(rule.Path) > 0:
		return true
	default:
		return !strings.Contains(subject, " ")
	}
	return !strings.Contains(subject, " ") && strings.ContainsAny(subject, "./") && !strings.HasPrefix(subject, "./")
}

// Commands returns the programs that a line names, without launchers such as
// sudo. A line that cannot be read has none.
func Commands(line string) []*shell.Command {
	all, _ := shell.Analyze(line, shell.Context{})
	launchers := map[*shell.Command]bool{}
	for _, c := range all {
		launchers[c.Via] = true
	}
	return slices.DeleteFunc(all, func(c *shell.Command) bool { return c.Program == "" || launchers[c] })
}

// Argv returns a command's words, with its program by its bare name.
func Argv(c *shell.Command) []string {
	argv := []string{c.Program}
	for _, arg := range c.Args {
		argv = append(argv, arg.Text)
	}
	return argv
}

// Name returns a command as a person would count it: git push and git status
// are two things, and git push with and without a flag are one.
func Name(c *shell.Command) string {
	sub := c.Subcommand()
	if sub == "" {
		return strings.Join(Argv(c), " ")
	}
	if operands := c.Operands(); sub == "run" && len(operands) > 0 {
		sub += " " + operands[0].Text
	}
	return c.Program + " " + sub
}
