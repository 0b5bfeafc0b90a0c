package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/instructions/lint"
	"guard/interceptors/hints"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

func newLintCommand() *cobra.Command {
	var since, format string
	var strict, fix bool
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Find what is stale, vague or lost in the project's instructions",
		Long: `Check AGENTS.md, its overrides, CLAUDE.md, context.md and SKILL.md files,
MEMORY.md and the active plans, in English and Chinese. Nothing that they mention
is run.

To silence a finding, put <!-- guard-lint: ignore CHECK --> on its line or above
it, or list the check under off in the policy's [lint] table.

The status is 1 if there are errors, or with --strict warnings, and 2 if lint
could not run. In GitHub Actions, the text comes with annotations.`,
		Example: "  guard lint\n  guard lint --strict --since origin/main\n  guard lint --json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return hints.Add(errors.New("lint takes no file: it reads the whole project"),
					"to leave files out, list them under ignore in the policy's [lint] table")
			}
			return nil
		},
		RunE: inProject(func(c call) error {
			if c.asJSON {
				format = "json"
			}
			if !slices.Contains([]string{"text", "json", "github"}, format) {
				return hints.Add(fmt.Errorf("unknown format %q", format), "the formats are text, json and github")
			}
			// An unset variable in CI must not turn the comparison off in silence.
			if c.Flags().Changed("since") && since == "" {
				return hints.Add(errors.New("--since is empty"), "name a commit, such as origin/main")
			}
			report, err := runLint(c, since, fix)
			if err != nil {
				return err
			}
			return cmp.Or(printLint(report, format), failIf(report.Count(lint.Error) > 0 || strict && len(report.Findings) > 0))
		}),
	}
	cmd.Flags().StringVar(&since, "since", "", "also find a context.md or companion file that the changes since `REV` left behind")
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on warnings too")
	cmd.Flags().BoolVar(&fix, "fix", false, "first renumber each source in the policy whose instruction has moved")
	cmd.Flags().StringVar(&format, "format", "text", "the `FORMAT`: text, json, or github for annotations")
	return withJSON(cmd)
}

func runLint(c call, since string, fix bool) (lint.Report, error) {
	p, err := policyAsWritten(c.project)
	if err != nil {
		return lint.Report{}, err
	}
	for _, name := range p.Lint.Off {
		if !slices.Contains(lint.Checks(), name) {
			warn(fmt.Sprintf("[lint] turns off %q, which is not a check; %s", name,
				policy.Suggest(name, lint.Checks(), "each finding names its check")))
		}
	}
	request := lint.Request{Project: c.project, Policy: p, Since: since, Now: time.Now()}
	if fix {
		if request.Policy, err = renumberSources(c, request); err != nil {
			return lint.Report{}, err
		}
	}
	return lint.Run(c.Context(), request)
}

// renumberSources returns the policy as it then stands.
func renumberSources(c call, request lint.Request) (*policy.Policy, error) {
	changed, err := lint.Renumber(c.Context(), request)
	if err != nil || changed == 0 {
		return request.Policy, err
	}
	remark("renumbered " + wording.Count(changed, "source") + " in " + policy.ProjectFile)
	return policyAsWritten(request.Project)
}

func printLint(report lint.Report, format string) error {
	if format == "json" {
		return printJSON(report)
	}
	for _, f := range report.Findings {
		if format == "text" {
			printFinding(f)
		}
		if format == "github" || os.Getenv("GITHUB_ACTIONS") == "true" {
			fmt.Println(annotation(f))
		}
	}
	switch {
	case report.Files == 0:
		remark("no instruction files to lint; guard init drafts an AGENTS.md")
	case format == "text":
		fmt.Printf("%s and %s in %s\n", wording.Count(report.Count(lint.Error), "error"),
			wording.Count(report.Count(lint.Warning), "warning"), wording.Count(report.Files, "file"))
	}
	return nil
}

func printFinding(f lint.Finding) {
	colour := yellow
	if f.Severity == lint.Error {
		colour = red
	}
	fmt.Printf("%s:%d: %s: %s %s\n    fix: %s\n", wording.Printable(f.File), f.Line, colour.paint(string(f.Severity)),
		wording.Printable(f.Message), dim.paint("["+f.Check+"]"), wording.Printable(f.Fix))
}

// annotation writes a finding as a workflow command of GitHub Actions.
func annotation(f lint.Finding) string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	file := strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(f.File))
	return wording.Printable(fmt.Sprintf("::%s file=%s,line=%d,title=%s::%s", f.Severity, file, f.Line, f.Check,
		data.Replace(f.Message+"\nfix: "+f.Fix)))
}
