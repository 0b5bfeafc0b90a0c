package interceptors

import (
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

// How much of a verdict its reason spells out. A model reads it, so a sweep
// over thousands of files must not fill its context.
const (
	matchesShown = 5
	lossesShown  = 8
	subjectShown = 300
)

// Reason is the text that the agent is given: for each rule, the offending
// part, why, and what to do instead. It is "" where nothing matched.
func (v Verdict) Reason() string {
	if len(v.Matches) == 0 {
		return ""
	}
	var out strings.Builder
	for i, m := range v.Matches {
		if i == matchesShown {
			fmt.Fprintf(&out, "guard: %s\n", wording.More(len(v.Matches)-i))
			break
		}
		m.explain(&out)
	}
	switch rule := v.Matches[0].Rule; {
	case rule == RuleUnparsable || rule == RuleTooLarge:
		out.WriteString("Nothing in it was run.")
	case v.Decision == policy.Deny && !slices.ContainsFunc(v.Matches, func(m Match) bool { return m.Decision.Stops() && !m.Retry }):
		out.WriteString("Put that right and try again. Do not work around the check.")
	case v.Decision == policy.Deny:
		out.WriteString("Do not try another spelling, tool or script to the same effect. If it has to be done, tell the user.")
	case v.Decision == policy.Ask:
		out.WriteString("This needs the user's approval, which was not given. " +
			"Do not try another spelling, tool or script to the same effect. If it has to be done, ask the user.")
	default:
		out.WriteString("This is only a warning: the work goes on.")
	}
	return out.String()
}

func (m Match) explain(out *strings.Builder) {
	verb := "refused"
	if !m.Decision.Stops() {
		verb = "warning"
	}
	rule := m.Rule
	if m.Source != "" {
		rule += ", from " + m.Source
	}
	fmt.Fprintf(out, "guard: %s: %s (rule %s)\n", verb, wording.Printable(m.Deed()), wording.Printable(rule))
	field := func(name, text string) {
		if text != "" {
			fmt.Fprintf(out, "  %s: %s\n", name, wording.Printable(text))
		}
	}
	field("command", Shorten(m.Command))
	field("why", m.Why)
	field("would lose", m.Losses())
	field("instead", m.Instead)
	for line := range strings.Lines(m.Detail) {
		fmt.Fprintf(out, "  %s\n", wording.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")))
	}
}

// Deed says in a few words what met the rule: a command, or "modify .env".
func (m Match) Deed() string {
	if m.Op == "" {
		return Shorten(m.Subject)
	}
	deed := string(m.Op) + " " + Shorten(m.Subject)
	if len(m.Targets) > 1 {
		deed += " " + wording.More(len(m.Targets)-1)
	}
	return deed
}

// Losses lists the first few things in Loses on one line, and counts the rest.
func (m Match) Losses() string { return wording.Few(m.Loses, lossesShown) }

// Shorten cuts a command or a path to what a reason shows of it.
func Shorten(text string) string { return wording.Shorten(text, subjectShown) }
