package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"guard/interceptors/execute"
	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/proxy"
	"guard/proxy/shim"
)

func newShimCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "shim",
		Short: "Make a plain agent name, such as codex, run guarded",
		Long: `A shim is a small script that has an agent's name and comes first on PATH. It
runs the real program under guard, and finds that program afresh on each run, so
version managers and the agent's own updates keep working.

GUARD_DISABLE=1 makes a shim run the agent unguarded, except inside a session.`,
		Example: `  guard shim install
  eval "$(guard shim env)"
  guard shim list`,
	}, newShimInstallCommand(), newShimRemoveCommand(), newShimListCommand(), newShimEnvCommand(), newShimBypassCommand())
}

func newShimListCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:   "list",
		Short: "Show what each agent's name really runs",
		Long: `List each name that has a shim, and each known agent on PATH that has none:
whether typing the name starts guard, and which real program it leads to.`,
		Example: "  guard shim list\n  guard shim list --json",
		Args:    cobra.NoArgs,
		RunE: anywhere(func(c call) error {
			statuses := lists.Map(shimsAndAgents(), shim.Inspect)
			if c.asJSON {
				return printJSON(statuses)
			}
			return printShims(statuses)
		}),
	})
}

func printShims(statuses []shim.Status) error {
	if len(statuses) == 0 {
		remark("no shims, and no known agent on PATH")
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tSTATE\tREAL PROGRAM")
	for _, s := range statuses {
		state, program := "no shim", "none"
		if s.Guarded {
			state = "guarded"
		} else if s.Problem != "" {
			state = "bypassed"
		}
		if s.Real != "" {
			program = wording.Printable(s.Real)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", s.Name, state, program)
	}
	err := table.Flush()
	warnOfShims(statuses)
	return err
}

// warnOfShims gives each problem once, since most befall every shim alike.
func warnOfShims(statuses []shim.Status) {
	names := map[string][]string{}
	for _, s := range statuses {
		names[s.Problem] = append(names[s.Problem], s.Name)
	}
	for _, s := range statuses {
		if s.Problem != "" && names[s.Problem][0] == s.Name {
			warn(strings.Join(names[s.Problem], ", ") + ": " + s.Problem)
			remark("hint: " + s.Fix)
		}
	}
}

func newShimEnvCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "env",
		Short: "Print shell code that puts the shims first on PATH",
		Long: `Print shell code that puts the shims first on PATH, and puts them back there
whenever a version manager has moved ahead of them.`,
		Example: `  eval "$(guard shim env)"
  guard shim env --shell fish | source`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			shell, err := shim.ParseShell(name)
			if err == nil {
				fmt.Print(shell.Env())
			}
			return err
		},
	}
	cmd.Flags().StringVar(&name, "shell", string(shim.Sh), "the `shell` that will run the code: sh, bash, zsh or fish")
	return cmd
}

// newShimBypassCommand is what a shim runs under GUARD_DISABLE=1.
func newShimBypassCommand() *cobra.Command {
	return &cobra.Command{
		Use:                "bypass NAME [ARG…]",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(1),
		PreRunE:            personOnly,
		RunE: func(_ *cobra.Command, args []string) error {
			err := bypassShim(args)
			if errors.Is(err, exec.ErrNotFound) || errors.Is(err, syscall.ENOENT) {
				return exitError{proxy.StatusNotFound, err}
			}
			return exitError{126, err}
		},
	}
}

// bypassShim returns only if it fails.
func bypassShim(argv []string) error {
	env := os.Environ()
	program, err := shim.Find(argv[0], argv[1:], env)
	if err != nil {
		return err
	}
	err = execute.File(program.Path, argv, program.Environ(argv[1:], env), syscall.Exec)
	return &os.PathError{Op: "run", Path: program.Path, Err: err}
}
