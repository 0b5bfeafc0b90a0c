package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/examples"
	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

func newRulesTestCommand() *cobra.Command {
	var layers layerFlags
	cmd := &cobra.Command{
		Use:   "test [RULE…]",
		Short: "Check that rules stop and pass their own examples",
		Long: `Judge the stops and passes of every rule, or of those named. No example is run.

An example is a command line, judged from the project's root. For a rule with a
path it may also be an edit: PATH, create PATH, modify PATH, delete PATH,
"add to PATH: TEXT" or "remove from PATH: TEXT". With keys, TEXT is a key, and
"change PATH: KEY" alters its value. With branch, "on BRANCH: LINE" says what is
checked out. Built-in rules are judged in a scratch project. The project's file
is read as written, trusted or not, so this works in CI.

The status is 0 if all examples hold, 1 if any does not, and 2 on an error.`,
		Example: "  guard rules test\n  guard rules test --project\n  guard rules test pnpm-only --json",
		RunE: inProject(func(c call) error {
			results, err := testRules(c.project, c.args, layers)
			failed := slices.ContainsFunc(results, func(r examples.Result) bool { return !r.OK })
			return cmp.Or(present(c, list(results), err, printExamples), failIf(failed))
		}),
	}
	layers.addTo(cmd)
	return withJSON(cmd)
}

func testRules(project git.Project, names []string, layers layerFlags) ([]examples.Result, error) {
	p, err := policyAsWritten(project)
	if err != nil {
		return nil, err
	}
	warn(p.Warnings...)
	defaults := policy.Default()
	own := slices.DeleteFunc(slices.Clone(p.Rules), func(r policy.Rule) bool { return r.Origin.Layer == policy.Builtin })
	known := lists.Map(slices.Concat(own, defaults.Rules), func(r policy.Rule) string { return r.ID })
	for i, name := range names {
		if rule := p.Rule(name); rule != nil && rule.Origin.Layer == policy.Builtin {
			names[i] = policy.WrittenID(name)
		} else if !slices.Contains(known, name) {
			return nil, hints.Add(fmt.Errorf("no rule has the id %q", name), policy.Suggest(name, known, "guard rules list shows the ids"))
		}
	}
	unwanted := func(r policy.Rule) bool {
		return !layers.cover(r.Origin.Layer) || len(names) > 0 && !slices.Contains(names, r.ID)
	}
	results := examples.Place{Policy: p, Project: project, Env: os.Environ()}.Run(slices.DeleteFunc(own, unwanted))
	builtin, err := examples.RunBuiltin(defaults, slices.DeleteFunc(slices.Clone(defaults.Rules), unwanted))
	return append(builtin, results...), err
}

func policyAsWritten(project git.Project) (*policy.Policy, error) {
	path := filepath.Join(project.Root, policy.ProjectFile)
	if _, err := os.Lstat(path); err != nil {
		return policy.Load(project)
	}
	return policy.LoadFile(project, path)
}

func printExamples(results []examples.Result) {
	for _, r := range results {
		if !r.OK {
			fmt.Println(red.paint("FAIL"), wording.Printable(fmt.Sprintf("%s:%d: rule %s", r.File, r.Line, r.Rule)))
			fmt.Println("    ", wording.Printable(fmt.Sprintf("%s %q, but %s", r.Expect, r.Example, r.Problem)))
		}
	}
	for _, layer := range policy.Layers() {
		rules, total, held := map[string]bool{}, 0, 0
		for _, r := range results {
			if r.Layer == layer {
				rules[r.Rule] = true
				if total++; r.OK {
					held++
				}
			}
		}
		if total > 0 {
			fmt.Printf("%s: %d of %s hold, for %s\n", layer, held, wording.Count(total, "example"), wording.Count(len(rules), "rule"))
		}
	}
	if len(results) == 0 {
		remark("no examples to test: give a rule stops and passes")
	}
}
