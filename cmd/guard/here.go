package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/proxy"
)

// here returns the working directory and the project around it.
func here() (string, git.Project, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", git.Project{}, fmt.Errorf("find the working directory: %w", err)
	}
	return dir, git.Find(dir), nil
}

// personOnly is the PreRunE of commands that an agent must not run for itself.
func personOnly(cmd *cobra.Command, _ []string) error {
	if !proxy.InSession() {
		return nil
	}
	return withHint(
		fmt.Errorf("%s is refused inside a guarded session", cmd.CommandPath()),
		"a person can run it from another terminal")
}
