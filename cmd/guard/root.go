package main

import (
	"strings"

	"github.com/spf13/cobra"

	"guard/proxy/agents"
)

// taggedCommands holds the hidden commands that only a build tag brings in.
var taggedCommands []*cobra.Command

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "guard [flags] AGENT [ARG…]",
		Short: "Run a coding agent under your project's rules",
		Long: `guard runs a coding agent as usual, except that your project's rules hold,
nothing is lost, the agent starts with the right instructions, and the week can
be reviewed.

  guard codex           run an agent guarded: claude, or any program
  guard undo            take back its last task
  guard report --week   see what happened, and what to change

Flags before the agent's name are guard's; all after it are the agent's.`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,

		ValidArgsFunction: completeAgent,
	}
	// Set no template on any command: text/template makes the linker keep every
	// exported method, 4 MB that each hook call would map.
	root.SetHelpCommandGroupID("Set-up")
	launches(root)
	addGroup(root, "Every day",
		newRunCommand(), newShowCommand(), newDiffCommand(), newUndoCommand(), newRedoCommand(), newRestoreCommand(), newReportCommand())
	addGroup(root, "More of the record",
		newSessionsCommand(), newSearchCommand(), newReplayCommand(), newMarkCommand(), newExportCommand(), newImportCommand(), newPruneCommand())
	addGroup(root, "Rules", newRulesCommand(), newCheckCommand(), newTrustCommand(), newAllowCommand())
	addGroup(root, "Instructions", newContextCommand(), newLintCommand())
	addGroup(root, "Memory and plans", newMemoryCommand(), newPlanCommand(), newRecallCommand(), newScheduleCommand(), newMCPCommand())
	addGroup(root, "Set-up", newInitCommand(), newSetupCommand(), newShimCommand(), newDoctorCommand(), newDemoCommand(),
		newHookCommand(), newCompletionCommand(), newVersionCommand())
	root.AddCommand(taggedCommands...)
	for _, cmd := range root.Commands() {
		explainArguments(cmd)
	}
	return root
}

// addGroup adds commands under a heading of guard --help.
func addGroup(root *cobra.Command, heading string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
	for _, cmd := range commands {
		cmd.GroupID = heading
		root.AddCommand(cmd)
	}
}

// withSubcommands completes a command that only holds others.
func withSubcommands(cmd *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	// Without these, cobra answers a mistyped subcommand with help and status 0.
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	cmd.AddCommand(subcommands...)
	return cmd
}

// completeAgent adds the agents to the commands that cobra offers. A program
// that is named by its path, and an agent's own arguments, complete as files.
func completeAgent(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 || strings.ContainsAny(typed, "./~") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	var names []cobra.Completion
	for _, agent := range agents.Known() {
		if strings.HasPrefix(agent.Name, typed) {
			names = append(names, cobra.CompletionWithDesc(agent.Name, "Run this agent guarded"))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func runCommand(args []string) error {
	root := newRoot()
	root.SetArgs(args)
	return root.Execute()
}
