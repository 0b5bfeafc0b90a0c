package briefing

import (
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
		subject = "running " + quoted(rule.Command)
		if len(rule.Branch) > 0 {
			subject += " on the branch " + quoted(rule.Branch)
		}
	case len(rule.Keys) > 0:
		subject = writes(rule) + " the keys " + quoted(rule.Keys) + " of " + quoted(rule.Path)
	case rule.Adds != nil || rule.Removes != nil:
		subject = "some edits"
		if len(rule.Path) > 0 {
			subject += " to " + quoted(rule.Path)
		}
	case len(rule.Path) == 0 && len(rule.Tool) > 0:
		subject = "the tool " + quoted(rule.Tool)
	default:
		subject = writes(rule) + " " + quoted(rule.Path)
	}
	if len(rule.Except) > 0 {
		subject += " except " + quoted(rule.Except)
	}
	if len(rule.In) > 0 {
		subject += " in " + quoted(rule.In)
	}
	if len(rule.UnlessUnder) > 0 {
		subject += " other than by " + quoted(rule.UnlessUnder)
	}
	if rule.When != "" || rule.Input != nil || rule.UnlessEnv != "" {
		subject += ", in some cases"
	}
	effect := "refuses"
	switch rule.Action {
	case policy.Ask:
		effect = "needs the user's approval for"
	case policy.Warn:
		effect = "warns of"
	}
	text := rule.ID + " " + effect + " " + subject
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
		which := "A commit"
		if part.Changed != nil {
			which += " that changes " + quoted(part.Changed)
		}
		lines = append(lines, which+" must "+strings.Join(needs, " and ")+".")
	}
	return lines
}

func describeDone(done policy.Done) []string {
	var lines []string
	for _, part := range done.Parts[:min(len(done.Parts), rulesShown)] {
		what := "files"
		if part.Changed != nil {
			what = quoted(part.Changed)
		}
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
	if s.Policy == nil || len(s.Policy.Roles[s.Role].Paths) == 0 {
		return true
	}
	return glob.Covers(s.Policy.Roles[s.Role].Paths, name)
}

func quoted[T any](items []T) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = fmt.Sprintf("`%v`", item)
	}
	return strings.Join(words, ", ")
}
