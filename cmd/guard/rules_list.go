package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/gate"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

func newRulesListCommand() *cobra.Command {
	var layers layerFlags
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show what is in force, and from where",
		Long: `List every rule with its action and the file that it comes from, with the
exceptions to it, the hook scripts and the commit gate. What the project asks for
and has not been trusted with is named on stderr. --json gives each rule whole.`,
		Example: "  guard rules list --project\n  guard rules list --json | jq -r '.[].id'",
		Args:    cobra.NoArgs,
		RunE: inProject(func(c call) error {
			p, err := policy.Load(c.project)
			if err != nil {
				return err
			}
			warnOfPolicy(p)
			rules := slices.DeleteFunc(listRules(p), func(r listedRule) bool { return !layers.cover(r.Layer) })
			for _, answer := range policy.RememberedIn(c.project) {
				if at := slices.IndexFunc(rules, func(r listedRule) bool { return r.ID == answer.Rule }); at >= 0 {
					rules[at].Remembered = append(rules[at].Remembered, answer)
				}
			}
			if c.asJSON {
				return printJSON(list(rules))
			}
			return printRules(rules)
		}),
	}
	layers.addTo(cmd)
	return withJSON(cmd)
}

// warnOfPolicy tells of what in .guard is not in force.
func warnOfPolicy(p *policy.Policy) {
	warn(p.Warnings...)
	for _, text := range p.Untrusted {
		warn("not trusted, so not in force: " + text)
	}
	if len(p.Untrusted) > 0 {
		remark("hint: read .guard/, then run guard trust")
	}
}

type listedRule struct {
	ID     string          `json:"id"`
	Action policy.Decision `json:"action"`
	Layer  policy.Layer    `json:"layer"`
	File   string          `json:"file"`
	Line   int             `json:"line,omitempty"`
	// SetBy is the [builtin] line that changed the action.
	SetBy       string           `json:"set_by,omitempty"`
	Command     []string         `json:"command"`
	Input       string           `json:"input,omitempty"`
	Branch      []string         `json:"branch"`
	Keys        []string         `json:"keys"`
	Path        []string         `json:"path"`
	Except      []string         `json:"except"`
	On          []shell.Op       `json:"on"`
	Adds        string           `json:"adds,omitempty"`
	Removes     string           `json:"removes,omitempty"`
	When        policy.Condition `json:"when,omitempty"`
	In          []string         `json:"in"`
	UnlessEnv   string           `json:"unless_env,omitempty"`
	Tool        []string         `json:"tool"`
	UnlessUnder []string         `json:"unless_under"`
	UnlessAsked []string         `json:"unless_asked,omitzero"`
	Remember    bool             `json:"remember"`
	// Binding is set where only the organisation can loosen it.
	Binding bool              `json:"binding"`
	Why     string            `json:"why"`
	Instead string            `json:"instead,omitempty"`
	Source  string            `json:"source,omitempty"`
	Stops   []string          `json:"stops"`
	Passes  []string          `json:"passes"`
	Allow   []listedException `json:"allow"`
	// Remembered holds what this user has allowed by answering p.
	Remembered []policy.Remembered `json:"remembered,omitempty"`
}

type listedException struct {
	Command []string `json:"command"`
	Path    []string `json:"path"`
	From    string   `json:"from"`
}

func listRules(p *policy.Policy) []listedRule {
	rules := lists.Map(slices.Concat(p.Rules, p.Off, gateRules(p)), func(r policy.Rule) listedRule { return listRule(r, p.Exceptions) })
	order := policy.Layers()
	slices.SortStableFunc(rules, func(a, b listedRule) int { return slices.Index(order, a.Layer) - slices.Index(order, b.Layer) })
	return rules
}

func listRule(r policy.Rule, exceptions []policy.Exception) listedRule {
	listed := listedRule{
		ID: r.ID, Action: r.Action, Layer: r.Origin.Layer, File: r.Origin.File, Line: r.Origin.Line,
		Command: patternTexts(r.Command), Tool: list(r.Tool), Input: regexpText(r.Input),
		Path: list(r.Path), Except: list(r.Except), On: list(r.On), Adds: regexpText(r.Adds), Removes: regexpText(r.Removes),
		When: r.When, In: list(r.In), UnlessEnv: r.UnlessEnv, UnlessUnder: patternTexts(r.UnlessUnder),
		UnlessAsked: r.UnlessAsked, Remember: r.Remember, Binding: r.Binding, Branch: list(r.Branch), Keys: list(r.Keys),
		Why: r.Why, Instead: r.Instead, Source: r.Source, Stops: list(r.Stops), Passes: list(r.Passes),
		Allow: []listedException{},
	}
	if r.SetBy != nil {
		listed.SetBy = r.SetBy.String()
	}
	for _, e := range exceptions {
		if e.Rule == r.ID {
			listed.Allow = append(listed.Allow, listedException{patternTexts(e.Command), list(e.Path), e.Origin.String()})
		}
	}
	return listed
}

func patternTexts(patterns []shell.Pattern) []string {
	return lists.Map(patterns, shell.Pattern.String)
}

func regexpText(re *policy.Regexp) string {
	if re == nil {
		return ""
	}
	return re.String()
}

// gateRules describes the two gates and the hook scripts as rules, under the
// ids that their refusals have.
func gateRules(p *policy.Policy) []policy.Rule {
	var rules []policy.Rule
	add := func(id string, origin policy.Origin, why string) {
		rules = append(rules, policy.Rule{ID: id, Action: policy.Deny, Origin: origin, Why: why})
	}
	for _, part := range p.Commit.Parts {
		for _, check := range part.Checks {
			add(gate.RuleCheck, part.Origin, commitsOf(part.Changed)+" must pass: "+check)
		}
		for _, companion := range part.Also {
			add(gate.RuleCompanion, part.Origin, commitsOf(part.Changed)+" must also change "+companion)
		}
		if part.Message != nil {
			add(gate.RuleMessage, part.Origin, "a commit message must match "+part.Message.String())
		}
	}
	for _, part := range p.Done.Parts {
		what := "files"
		if part.Changed != nil {
			what = strings.Join(part.Changed, ", ")
		}
		for _, check := range part.Checks {
			add(gate.RuleDone, part.Origin, "a task that changes "+what+" must pass: "+check)
		}
	}
	for _, script := range p.Scripts {
		if script.Event() != "" {
			origin := policy.Origin{Layer: policy.Project, File: policy.HooksDir + "/" + script.Name}
			add(gate.ScriptRulePrefix+script.Name, origin, "a "+string(script.Event())+" hook script")
		}
	}
	return rules
}

func commitsOf(changed []string) string {
	if changed == nil {
		return "a commit"
	}
	return "a commit to " + strings.Join(changed, ", ")
}
