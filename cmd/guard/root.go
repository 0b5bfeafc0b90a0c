package main

import (
	"strings"

	"github.com/spf13/cobra"

	"guard/proxy/agents"
)

// group is a heading in guard --help.
type group string

const (
	groupEveryday     group = "Every day"
	groupRules        group = "Rules"
	groupInstructions group = "Instructions"
	groupRecord       group = "More of the record"
	groupContinuity   group = "Memory and plans"
	groupSetup        group = "Set-up"
)

type subcommand struct {
	group  group
	parent string
	build  func() *cobra.Command
}

// subcommands holds constructors, not commands, so that the hook client does
// not pay for building a command tree that it never uses.
var subcommands []subcommand

// register adds a top-level command. Each command's file calls it from init.
func register(g group, build func() *cobra.Command) {
	subcommands = append(subcommands, subcommand{group: g, build: build})
}

// registerUnder adds a command below a top-level one that has another file.
func registerUnder(parent string, build func() *cobra.Command) {
	subcommands = append(subcommands, subcommand{parent: parent, build: build})
}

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
	root.SetHelpCommandGroupID(string(groupSetup))
	launches(root)
	for _, g := range []group{groupEveryday, groupRecord, groupRules, groupInstructions, groupContinuity, groupSetup} {
		root.AddGroup(&cobra.Group{ID: string(g), Title: string(g) + ":"})
	}
	byName := map[string]*cobra.Command{}
	for _, sub := range subcommands {
		if sub.parent == "" {
			cmd := sub.build()
			cmd.GroupID = string(sub.group)
			byName[cmd.Name()] = cmd
			root.AddCommand(cmd)
		}
	}
	for _, sub := range subcommands {
		if parent := byName[sub.parent]; parent != nil {
			parent.AddCommand(sub.build())
		}
	}
	for _, cmd := range root.Commands() {
		explainArguments(cmd)
	}
	return root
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

func execute(args []string) error {
	root := newRoot()
	root.SetArgs(args)
	return root.Execute()
}
