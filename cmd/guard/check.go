package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"guard/cmd/guard/internal/check"
	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

func newCheckCommand() *cobra.Command {
	var request check.Request
	var role string
	cmd := &cobra.Command{
		Use:   "check {-- COMMAND | --write PATH | --delete PATH}",
		Short: "Say what guard would do with a command or an edit, and why",
		Long: `Judge a command line, a write or a delete as if an agent had proposed it here,
and as if no kernel interceptor were live. It names each rule, and the part that
met it. The project's trusted hook scripts are run; the command and the commit
checks never are.

One argument is a line of shell. Several are the words of one command, and a
dash reads the line from standard input.

The status is 0 if it would run, 1 if it would be stopped, and 2 on an error.`,
		Example: `  guard check -- 'git fetch && git reset --hard origin/main'
  guard check --write .env
  guard check --json --delete migrations`,
		RunE: anywhere(func(c call) (err error) {
			if request.Command, err = lineOf(c.args); err != nil {
				return err
			}
			request.HasCommand = len(c.args) > 0
			result, err := checkInRole(role)(c.Context(), request)
			return cmp.Or(present(c, result, err, printMatches), failIf(result.Verdict.Stops()))
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Write, "write", "", "judge creating or changing the file at `PATH`")
	flags.StringVar(&request.Delete, "delete", "", "judge deleting the file or folder at `PATH`")
	flags.StringVar(&role, "role", "", "judge it for an agent in this `ROLE` (default: GUARD_ROLE, or this session's)")
	return withJSON(cmd)
}

// checkInRole returns what answers guard check, and the MCP tool of that name.
func checkInRole(role string) func(context.Context, check.Request) (check.Result, error) {
	return func(ctx context.Context, request check.Request) (none check.Result, err error) {
		dir, project, err := here()
		if err != nil {
			return none, err
		}
		action, err := request.Action(dir)
		if err != nil {
			return none, hints.Add(err, "guard check -- 'git push --force'")
		}
		action.Role = cmp.Or(role, currentRole())
		rules, err := policyInForce(project, action.Role)
		if err != nil {
			return none, err
		}
		return check.Judge(ctx, rules, project, action)
	}
}

// policyInForce loads the policy, which must have the role, and says what of it does not apply.
func policyInForce(project git.Project, role string) (*policy.Policy, error) {
	rules, err := policy.Load(project)
	if err != nil {
		return nil, err
	}
	warn(append(project.Warnings(), rules.Warnings...)...)
	if len(rules.Untrusted) > 0 {
		warn("not applied until you run guard trust: " + strings.Join(rules.Untrusted, "; "))
	}
	return rules, rules.CheckRole(role)
}

func lineOf(args []string) (string, error) {
	if len(args) == 1 && args[0] == "-" {
		// Far more than the engine takes, which will then say so.
		text, err := io.ReadAll(io.LimitReader(os.Stdin, 64<<20))
		return string(text), err
	}
	if len(args) == 1 {
		return args[0], nil
	}
	words := make([]string, len(args))
	for i, arg := range args {
		var err error
		if words[i], err = syntax.Quote(arg, syntax.LangBash); err != nil {
			return "", err
		}
		// Quoted, an assignment would become the name of a program.
		if name, value, ok := strings.Cut(arg, "="); ok && syntax.ValidName(name) {
			value, _ = syntax.Quote(value, syntax.LangBash)
			words[i] = name + "=" + value
		}
	}
	return strings.Join(words, " "), nil
}

func printMatches(result check.Result) {
	if len(result.Matches) == 0 {
		fmt.Println(green.paint("allow") + ": no rule matches")
	}
	for _, m := range result.Matches {
		color := yellow
		if m.Decision == policy.Deny {
			color = red
		}
		fmt.Printf("%s: %s\n", color.paint(string(m.Decision)), bold.paint(wording.Printable(m.Deed())))
		for _, field := range [...][2]string{
			{"rule", m.Rule}, {"source", m.Source}, {"command", m.Command},
			{"why", m.Why}, {"loses", m.Losses()}, {"instead", m.Instead},
		} {
			if field[1] != "" {
				fmt.Printf("  %s %s\n", dim.paint(fmt.Sprintf("%-8s", field[0]+":")), wording.Printable(field[1]))
			}
		}
		for line := range strings.Lines(m.Detail) {
			fmt.Println("  " + wording.Printable(strings.TrimRight(line, "\r\n")))
		}
	}
}
