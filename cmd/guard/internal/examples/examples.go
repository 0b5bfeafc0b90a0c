// Package examples judges the stops and passes that rules bring with them. It
// never runs one.
package examples

import (
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/files"
	"guard/interceptors/files/keys"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/proxy/agents"
)

// Expectation is what an example says that its rule does.
type Expectation string

// The expectations, named after their keys in a rule.
const (
	Stops  Expectation = "stops"
	Passes Expectation = "passes"
)

// Result is the outcome of one example.
type Result struct {
	Rule    string       `json:"rule"`
	Layer   policy.Layer `json:"layer"`
	File    string       `json:"file"`
	Line    int          `json:"line"`
	Example string       `json:"example"`
	Expect  Expectation  `json:"expect"`
	OK      bool         `json:"ok"`
	// Problem says what happened instead.
	Problem string `json:"problem,omitempty"`
}

// Place is where examples are judged.
type Place struct {
	Policy  *policy.Policy
	Project git.Project
	Env     []string
}

// Run judges the examples of rules, which must be in the place's policy. An
// example speaks of its own rule alone: another may stop what it passes.
func (p Place) Run(rules []policy.Rule) []Result {
	env := slices.DeleteFunc(slices.Clone(p.Env), func(pair string) bool {
		// A rule that rests in CI is still tested there.
		return slices.ContainsFunc(rules, func(r policy.Rule) bool { return strings.HasPrefix(pair, r.UnlessEnv+"=") })
	})
	judge := engine.New(engine.Config{Policy: p.Policy, Project: p.Project, Env: env, Agents: agents.Facts(), InSession: true})
	var results []Result
	for _, rule := range rules {
		for i, example := range slices.Concat(rule.Stops, rule.Passes) {
			r := Result{Rule: rule.ID, Layer: rule.Origin.Layer, File: rule.Origin.File, Line: rule.Origin.Line, Example: example, Expect: Stops}
			if i >= len(rule.Stops) {
				r.Expect = Passes
			}
			r.Problem = problem(r, judge.Judge(p.action(rule, example)))
			r.OK = r.Problem == ""
			results = append(results, r)
		}
	}
	return results
}

func problem(r Result, v interceptors.Verdict) string {
	for _, m := range v.Matches {
		switch {
		case m.Rule == interceptors.RuleUnparsable || m.Rule == interceptors.RuleTooLarge:
			return "it cannot be judged: " + m.Why
		case m.Rule == r.Rule && r.Expect == Passes:
			return "the rule matches " + m.Subject
		case m.Rule == r.Rule:
			return ""
		}
	}
	if r.Expect == Stops {
		return "the rule does not match it"
	}
	return ""
}

// action reads an example. One of a rule with paths may describe an edit:
//
//	PATH
//	create PATH, modify PATH, delete PATH, read PATH
//	add to PATH: TEXT, remove from PATH: TEXT
//
// With keys, TEXT is a key, and "change PATH: KEY" alters its value. One of a rule with tools may be
// "call TOOL JSON". Anything else is a command line, which may follow "on BRANCH: ".
func (p Place) action(rule policy.Rule, example string) interceptors.Action {
	edit := func(op interceptors.Op, path string) interceptors.Action {
		return interceptors.Action{Op: op, Interceptor: interceptors.Hook, Path: files.Absolute(p.Project.Root, path)}
	}
	rewrite := func(op interceptors.Op, path, before, after string) interceptors.Action {
		a := edit(op, path)
		a.Stage, a.Before, a.Content = interceptors.Past, &before, &after
		return a
	}
	verb, rest, several := strings.Cut(example, " ")
	place, text, hasText := strings.Cut(rest, ": ")
	_, file, _ := strings.Cut(place, " ")
	key, text := text, text+"\n"
	if rule.Keys != nil {
		text = keys.Sample(file, key, "1")
	}
	switch {
	case verb == "on" && hasText && file == "":
		return interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Line: key, Dir: p.Project.Root, Branch: place}
	case rule.Path != nil && verb == "change" && hasText:
		return rewrite(interceptors.Modify, place, keys.Sample(place, key, "1"), keys.Sample(place, key, "2"))
	case rule.Tool != nil && (verb == "call" || rule.Command == nil && rule.Path == nil):
		tool, arguments, _ := strings.Cut(strings.TrimPrefix(example, "call "), " ")
		return interceptors.Action{
			Op: interceptors.Call, Interceptor: interceptors.Hook, Tool: tool, Arguments: []byte(arguments), Dir: p.Project.Root,
		}
	case rule.Path == nil:
	case !several && rule.Command == nil && !strings.ContainsAny(example, "<>"):
		if slices.Contains(rule.On, shell.Modify) {
			return edit(interceptors.Modify, example)
		}
		return edit(interceptors.Op(rule.On[0]), example)
	case verb == "create" || verb == "modify" || verb == "delete" || verb == "read":
		return edit(interceptors.Op(verb), rest)
	case hasText && strings.HasPrefix(example, "add to "):
		if !slices.Contains(rule.On, shell.Modify) && rule.Keys == nil {
			return rewrite(interceptors.Create, file, "", text)
		}
		return rewrite(interceptors.Modify, file, "", text)
	case hasText && strings.HasPrefix(example, "remove from "):
		return rewrite(interceptors.Modify, file, text, "")
	}
	return interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Line: example, Dir: p.Project.Root}
}
