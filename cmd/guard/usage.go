package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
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
		if _, hinted := errors.AsType[hinter](err); err == nil || hinted {
			return err
		}
		if !cmd.HasSubCommands() {
			return withHint(err, "usage: "+cmd.UseLine())
		}
		names := mapped(cmd.Commands(), (*cobra.Command).Name)
		return withHint(err, fmt.Sprintf("usage: %s %s", cmd.CommandPath(), strings.Join(names, "|")))
	}
}
