package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
	"guard/proxy/shim"
)

type shimInstallOptions struct {
	shell              string
	startup, noStartup bool
}

func newShimInstallCommand() *cobra.Command {
	var options shimInstallOptions
	cmd := &cobra.Command{
		Use:   "install [NAME…]",
		Short: "Write shims for these names, or for every known agent on PATH",
		Long: `Write a shim for each name. With no names, do so for every known agent on PATH,
and renew the shims that exist.

On a terminal, offer to add one marked block to your shell's start-up file, which
keeps the shims first on PATH. It is safe to repeat.`,
		Example: `  guard shim install
  guard shim install codex aider
  guard shim install --startup --shell zsh`,
		PreRunE: personOnly,
		RunE:    func(_ *cobra.Command, names []string) error { return options.install(names) },
	}
	cmd.Flags().StringVar(&options.shell, "shell", "", "the `shell` to set up: bash, zsh or fish (default: from $SHELL)")
	cmd.Flags().BoolVar(&options.startup, "startup", false, "add the block to the start-up file without asking")
	cmd.Flags().BoolVar(&options.noStartup, "no-startup", false, "leave the start-up file alone")
	cmd.MarkFlagsMutuallyExclusive("startup", "no-startup")
	return cmd
}

// shimsAndAgents returns the names that have a shim, and the known agents on PATH.
func shimsAndAgents() []string {
	onPath := slices.DeleteFunc(knownAgents(), func(name string) bool { return shim.Inspect(name).Real == "" })
	names := append(shim.Installed(), onPath...)
	slices.Sort(names)
	return slices.Compact(names)
}

func (o shimInstallOptions) install(names []string) (err error) {
	shell := shim.UserShell()
	if o.shell != "" {
		if shell, err = shim.ParseShell(o.shell); err != nil {
			return err
		}
	}
	if names, err = namesToShim(names); err != nil {
		return err
	}
	active := true
	for _, name := range names {
		path, err := shim.Install(name)
		if err != nil {
			return err
		}
		fmt.Println("installed", path)
		status := shim.Inspect(name)
		if active = active && status.Guarded; status.Real == "" {
			warn("no real " + name + " is on PATH yet")
		}
	}
	if err := o.setUp(shell); err != nil {
		return hints.Add(err, "add this line to your start-up file yourself: "+shell.Activation())
	}
	if !active {
		remark("to use the shims in this shell, run: " + shell.Activation())
	} else if shell != shim.Fish {
		remark("a shell that has already run an agent may remember where it was; hash -r clears that")
	}
	return nil
}

func namesToShim(names []string) ([]string, error) {
	for _, name := range names {
		if err := shim.CheckName(name); err != nil {
			return nil, err
		}
	}
	if len(names) > 0 {
		return names, nil
	}
	if names = shimsAndAgents(); len(names) == 0 {
		return nil, hints.Add(errors.New("found no known agent on PATH"), "name the program: guard shim install NAME")
	}
	return names, nil
}

// setUp sees to the start-up file.
func (o shimInstallOptions) setUp(shell shim.Shell) error {
	file := shell.StartupFile()
	switch {
	case o.noStartup, file == "" && !o.startup:
		return nil
	case shell.HasBlock():
		return shell.AddBlock()
	case !o.startup && !agreesToBlock(file):
		remark("new shells will not use the shims; guard shim install --startup adds a block to " + file)
		return nil
	}
	if err := shell.AddBlock(); err != nil {
		return err
	}
	fmt.Println("added a block to", file)
	return nil
}

func agreesToBlock(file string) bool {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stderr) {
		return false
	}
	fmt.Fprintf(os.Stderr, "Add a block to %s, so that new shells use the shims? [y/N] ", file)
	line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	answer := strings.ToLower(strings.TrimSpace(line))
	return answer == "y" || answer == "yes"
}

func newShimRemoveCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "remove NAME… | --all",
		Short: "Remove shims",
		Long: `Remove the shim for each name. With the last shim go the shims' folder and the
block in each start-up file.`,
		Example: "  guard shim remove codex\n  guard shim remove --all",
		PreRunE: personOnly,
		RunE: func(_ *cobra.Command, names []string) error {
			if all == (len(names) > 0) {
				return errors.New("name the shims to remove, or pass --all")
			}
			if all {
				names = shim.Installed()
			}
			return removeShims(names)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "remove every shim")
	return cmd
}

func removeShims(names []string) error {
	someRemoved := false
	for _, name := range names {
		removed, err := shim.Remove(name)
		switch {
		case err != nil:
			return err
		case removed:
			fmt.Println("removed the shim for", name)
			someRemoved = true
		default:
			remark(name + " has no shim")
		}
	}
	changed, err := shim.Tidy()
	for _, file := range changed {
		fmt.Println("removed the block from", file)
	}
	if someRemoved && shim.UserShell() != shim.Fish {
		remark("an open shell may still remember a shim; hash -r clears that")
	}
	return err
}
