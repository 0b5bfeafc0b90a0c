package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/files"
	"guard/interceptors/gate"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

func init() { register(groupRules, checkCommand) }

type checkOptions struct {
	write, remove, role string
	asJSON              bool
}

// checkResult is the JSON of guard check.
type checkResult struct {
	Verdict policy.Decision      `json:"verdict"`
	Matches []interceptors.Match `json:"matches"`
	// Reason is the text that an agent would be given.
	Reason string `json:"reason,omitempty"`
}

func checkCommand() *cobra.Command {
	var options checkOptions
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
		RunE: func(cmd *cobra.Command, args []string) error {
			verdict, err := check(cmd.Context(), options, args)
			if err != nil {
				return err
			}
			if options.asJSON {
				err = printJSON(checkResult{verdict.Decision, list(verdict.Matches), verdict.Reason()})
			} else {
				printVerdict(verdict)
			}
			if err == nil && verdict.Decision.Stops() {
				return exitError{status: 1}
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.write, "write", "", "judge creating or changing the file at `PATH`")
	flags.StringVar(&options.remove, "delete", "", "judge deleting the file or folder at `PATH`")
	flags.StringVar(&options.role, "role", "", "judge it for an agent in this `ROLE` (default: GUARD_ROLE, or this session's)")
	flags.BoolVar(&options.asJSON, "json", false, "print JSON")
	return cmd
}

func check(ctx context.Context, options checkOptions, args []string) (interceptors.Verdict, error) {
	dir, project, err := here()
	if err != nil {
		return interceptors.Verdict{}, err
	}
	action, err := options.action(dir, args)
	if err != nil {
		return interceptors.Verdict{}, err
	}
	rules, err := policy.Load(project)
	if err != nil {
		return interceptors.Verdict{}, err
	}
	for _, text := range rules.Warnings {
		warn(text)
	}
	if len(rules.Untrusted) > 0 {
		warn("not applied until you run guard trust: " + strings.Join(rules.Untrusted, "; "))
	}
	action.Role = cmp.Or(options.role, currentRole())
	if err := rules.CheckRole(action.Role); err != nil {
		return interceptors.Verdict{}, err
	}
	return preview(ctx, rules, project, action)
}

// preview returns the verdict on an action that is not going to run.
func preview(ctx context.Context, rules *policy.Policy, project git.Project, action interceptors.Action) (interceptors.Verdict, error) {
	verdict := engine.New(engine.Config{Policy: rules, Project: project}).Judge(action)
	scripts, err := gate.New(gate.Config{Policy: rules, Project: project})
	if err != nil {
		return verdict, err
	}
	defer scripts.Close()
	return verdict.With(scripts.Scripts(ctx, action, verdict)...).With(scripts.Preview(ctx, action, verdict)...), nil
}

func (o checkOptions) action(dir string, args []string) (interceptors.Action, error) {
	action := interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Dir: dir}
	var err error
	switch {
	case len(args) > 0 && o.write == "" && o.remove == "":
		action.Line, err = lineOf(args)
	case len(args) == 0 && o.write != "" && o.remove == "":
		// The engine makes it a modify if the file is there.
		action.Op, action.Path = interceptors.Create, pathFrom(dir, o.write)
	case len(args) == 0 && o.write == "" && o.remove != "":
		action.Op, action.Path = interceptors.Delete, pathFrom(dir, o.remove)
		info, err := os.Lstat(action.Path)
		action.Recursive = err == nil && info.IsDir()
	default:
		err = withHint(errors.New("give one command, one --write or one --delete"), "guard check -- 'git push --force'")
	}
	return action, err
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

func pathFrom(dir, path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join("/", files.Home(), path[1:])
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func printVerdict(v interceptors.Verdict) {
	if len(v.Matches) == 0 {
		fmt.Println(green.paint("allow") + ": no rule matches")
	}
	for _, m := range v.Matches {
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
