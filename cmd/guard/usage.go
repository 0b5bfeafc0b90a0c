package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
	"guard/interceptors/lists"
)

// explainArguments gives a hint to each complaint about the arguments of cmd and
// the commands below it. cobra's own only count them.
func explainArguments(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		explainArguments(sub)
	}
	validate := cmd.Args
	if validate == nil {
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		err := validate(cmd, args)
		if err == nil || hints.Of(err) != "" {
			return err
		}
		if !cmd.HasSubCommands() {
			return hints.Add(err, "usage: "+cmd.UseLine())
		}
		names := lists.Map(cmd.Commands(), (*cobra.Command).Name)
		return hints.Add(err, fmt.Sprintf("usage: %s %s", cmd.CommandPath(), strings.Join(names, "|")))
	}
}
