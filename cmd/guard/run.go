package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/proxy"
	"guard/proxy/agents"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARG…]",
		Short: "Run any command guarded",
		Long: `The same as guard COMMAND, and the way to run a program that has the name of one
of guard's own commands.

The exit status is the command's: 125 stands for guard's own failure, 126 for a
command that cannot be run or was refused, and 127 for one that is not found.`,
		Example: "  guard run -- make deploy\n  guard run --unattended -- ./nightly-agent.sh",
	}
	launches(cmd)
	return cmd
}

// launches makes cmd run the command that its arguments name. All after that
// name belongs to the agent.
func launches(cmd *cobra.Command) {
	var options proxy.Options
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&options.Role, "role", "", "confine writes to the paths of this `ROLE` (GUARD_ROLE)")
	flags.BoolVar(&options.Trust, "trust", false, "trust the project's scripts, checks and exceptions (GUARD_TRUST)")
	flags.BoolVar(&options.Unattended, "unattended", false, "refuse instead of asking (GUARD_UNATTENDED)")
	flags.BoolVar(&options.NoKernel, "no-kernel", false, "do without the kernel interceptor (GUARD_NO_KERNEL)")
	cmd.Args = cobra.ArbitraryArgs
	cmd.SetFlagErrorFunc(func(failed *cobra.Command, err error) error {
		err = hints.Add(err, "see "+failed.CommandPath()+" --help")
		if failed == cmd {
			return exitError{proxy.StatusFailure, err}
		}
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && !cmd.HasParent() {
			return cmd.Help()
		}
		if len(args) == 0 {
			return exitError{proxy.StatusFailure, hints.Add(errors.New("no command to run"), "guard run -- COMMAND")}
		}
		if err := flagsFromEnvironment(cmd, "role", "trust", "unattended", "no-kernel"); err != nil {
			return exitError{proxy.StatusFailure, err}
		}
		options.Argv = args
		return launch(cmd, options)
	}
}

// flagsFromEnvironment serves shims, which take no flags.
func flagsFromEnvironment(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		variable := "GUARD_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		value := os.Getenv(variable)
		if value != "" && !cmd.Flags().Changed(name) && cmd.Flags().Set(name, value) != nil {
			return fmt.Errorf("%s must be 1 or 0, not %q", variable, value)
		}
	}
	return nil
}

func launch(cmd *cobra.Command, options proxy.Options) error {
	exit, err := proxy.Launch(options, console{})
	if err == nil {
		exit.Die()
	}
	start, ok := errors.AsType[*proxy.StartError](err)
	if !ok {
		return exitError{proxy.StatusFailure, err}
	}
	if start.Status() == proxy.StatusNotFound && !cmd.HasParent() && !strings.Contains(start.Name, "/") {
		err = hints.Add(err, suggestion(cmd, start.Name))
	}
	return exitError{start.Status(), err}
}

func suggestion(root *cobra.Command, name string) string {
	var names []string
	for _, sub := range root.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	names = append(names, knownAgents()...)
	if slices.Contains(names, name) {
		return "install " + name + ", or put its folder on PATH"
	}
	return policy.Suggest(name, names, "it is neither a program on PATH nor one of the commands in guard --help")
}

// knownAgents names the agents that guard has an adapter for.
func knownAgents() []string {
	return lists.Map(agents.Known(), func(agent *agents.Agent) string { return agent.Name })
}
