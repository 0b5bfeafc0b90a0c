package briefing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/files/glob"
	"guard/interceptors/policy"
	"guard/recorder/notes/document"
)

// The rules take a few lines, however many there are: a refusal explains itself.
const (
	rulesShown  = 10
	longestRule = 240
)

// rules tells the agent what the project and the organisation enforce. The built-in rules and the
// user's own stop nothing ordinary, and are not worth the model's attention.
func (b *builder) rules() {
	if b.Policy == nil {
		return
	}
	var lines, more []string
	for _, rule := range b.Policy.Rules {
		switch {
		case rule.Origin.Layer != policy.Project && rule.Origin.Layer != policy.Organisation || rule.Action == policy.Allow:
		case len(lines) == rulesShown:
			more = append(more, rule.ID)
		default:
			lines = append(lines, document.Shorten(document.OneLine(describeRule(rule)), longestRule))
		}
	}
	if len(more) > 0 {
		lines = append(lines, fmt.Sprintf("%d more, which %s shows.", len(more), b.command("rules list")))
	}
	lines = append(lines, describeCommit(b.Policy.Commit)...)
	lines = append(lines, describeDone(b.Policy.Done)...)
	if len(b.Policy.Scripts) > 0 {
		lines = append(lines, "Scripts in .guard/hooks/ also check what you do.")
	}
	if len(lines) > 0 {
		intro := "guard enforces these rules of the project. If one stops you, do as it says, and do not work around it.\n\n- "
		b.passage(Item{Path: ".guard/", Kind: KindRules, Why: "a summary of the enforced rules"},
			titled("Enforced rules", intro+strings.Join(lines, "\n- ")))
	}
}

func describeRule(rule policy.Rule) string {
	var subject string
	switch {
	case len(rule.Command) > 0:
		subject = "running " + quoted(rule.Command) + ifAny(" on the branch ", rule.Branch)
	case len(rule.Keys) > 0:
		subject = writes(rule) + " the keys " + quoted(rule.Keys) + " of " + quoted(rule.Path)
	case rule.Adds != nil || rule.Removes != nil:
		subject = "some edits" + ifAny(" to ", rule.Path)
	case len(rule.Path) == 0 && len(rule.Tool) > 0:
		subject = "the tool " + quoted(rule.Tool)
	default:
		subject = writes(rule) + " " + quoted(rule.Path)
	}
	subject += ifAny(" except ", rule.Except) + ifAny(" in ", rule.In) + ifAny(" other than by ", rule.UnlessUnder)
	if rule.When != "" || rule.Input != nil || rule.UnlessEnv != "" {
		subject += ", in some cases"
	}
	effects := map[policy.Decision]string{policy.Ask: "needs the user's approval for", policy.Warn: "warns of"}
	text := rule.ID + " " + cmp.Or(effects[rule.Action], "refuses") + " " + subject
	if rule.Why != "" {
		text += ": " + rule.Why
	}
	if rule.Instead != "" {
		text += " (instead: " + rule.Instead + ")"
	}
	return text
}

func writes(rule policy.Rule) string {
	var verbs []string
	for _, op := range rule.On {
		verbs = append(verbs, strings.TrimSuffix(string(op), "e")+"ing")
	}
	if len(verbs) == 0 || len(verbs) > 2 && !slices.Contains(verbs, "reading") {
		return "writing"
	}
	return strings.Join(verbs, " or ")
}

func describeCommit(commit policy.Commit) []string {
	var lines []string
	for _, part := range commit.Parts[:min(len(commit.Parts), rulesShown)] {
		var needs []string
		if len(part.Also) > 0 {
			needs = append(needs, "also change "+quoted(part.Also))
		}
		if len(part.Checks) > 0 {
			needs = append(needs, "pass "+quoted(part.Checks))
		}
		if part.Message != nil {
			needs = append(needs, "have a message that matches `"+part.Message.String()+"`")
		}
		lines = append(lines, "A commit"+ifAny(" that changes ", part.Changed)+" must "+strings.Join(needs, " and ")+".")
	}
	return lines
}

func describeDone(done policy.Done) []string {
	var lines []string
	for _, part := range done.Parts[:min(len(done.Parts), rulesShown)] {
		what := cmp.Or(quoted(part.Changed), "files")
		lines = append(lines, "A task that changes "+what+" must pass "+quoted(part.Checks)+" before you finish.")
	}
	return lines
}

func roleText(rules *policy.Policy, name string) string {
	if rules == nil {
		return ""
	}
	role, ok := rules.Roles[name]
	if !ok {
		return ""
	}
	var confined string
	if len(role.Paths) > 0 {
		confined = "In this project you may write only " + quoted(role.Paths) + "; guard refuses other writes. " +
			"If the work needs a change elsewhere, say so and leave it."
	}
	return join("# Your role: "+name, confined, document.Clean(role.Instructions))
}

// mayWrite reports whether the session's role lets the agent change a file.
func (s *sources) mayWrite(name string) bool {
	return s.Policy == nil || len(s.Policy.Roles[s.Role].Paths) == 0 || glob.Covers(s.Policy.Roles[s.Role].Paths, name)
}

// ifAny returns items after the words that lead to them, or "" for none.
func ifAny[T any](lead string, items []T) string {
	if len(items) == 0 {
		return ""
	}
	return lead + quoted(items)
}

func quoted[T any](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprintf("`%v`", item)
	}
	return strings.Join(words, ", ")
}
