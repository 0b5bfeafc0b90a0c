package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/proxy"
)

// call is one run of a command, with the working directory and the project around it.
type call struct {
	*cobra.Command
	args    []string
	asJSON  bool
	dir     string
	project git.Project
	// lost is set, and dir and project are empty, where the working directory has gone.
	lost error
}

// anywhere is the RunE of a command that may get by without the working directory.
func anywhere(run func(call) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c := call{Command: cmd, args: args}
		c.asJSON, _ = cmd.Flags().GetBool("json") // It fails for a command with no such flag.
		c.dir, c.project, c.lost = here()
		return run(c)
	}
}

// inProject is the RunE of a command that needs the working directory.
func inProject(run func(call) error) func(*cobra.Command, []string) error {
	return anywhere(func(c call) error {
		if c.lost != nil {
			return c.lost
		}
		return run(c)
	})
}

// here returns the working directory and the project around it.
func here() (string, git.Project, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", git.Project{}, files.NoWorkingDirectory(err)
	}
	return dir, git.Find(dir), nil
}

// personOnly is the PreRunE of commands that an agent must not run for itself.
func personOnly(cmd *cobra.Command, _ []string) error {
	if !proxy.InSession() {
		return nil
	}
	return hints.Add(
		fmt.Errorf("%s is refused inside a guarded session", cmd.CommandPath()),
		"a person can run it from another terminal")
}
