package main

import (
	"os"

	"github.com/spf13/cobra"

	"guard/proxy/hookclient"
	"guard/proxy/hookclient/early"
)

func newHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Answer an agent's hook (agents run this, not people)",
		Long: `Read one hook payload of AGENT from standard input, put it to the session
around it, and print the answer in that agent's JSON. A call that passes prints
nothing. Outside a session every call passes; where the session's supervisor has
died, every tool call is refused. The hooks that guard setup --everywhere installs
add a flag, with which a call outside a session starts a supervisor of its own.`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return runHook(args[0], "") },
	}
}

func runHook(agent, flag string) error {
	output, err := hookclient.Call(agent, flag, os.Stdin, early.Begun)
	if err == nil && len(output) > 0 {
		_, err = os.Stdout.Write(output)
	}
	return err
}
