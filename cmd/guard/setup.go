package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"guard/proxy/agents"
)

func init() { register(groupSetup, setupCommand) }

func setupCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "setup AGENT",
		Short: "Add guard's hook to an agent that cannot take it for one launch",
		Long: `Gemini CLI takes hooks only from its settings. This adds one hook, named "guard",
to ~/.gemini/settings.json, and leaves the rest of the file as it was. The hook
does nothing when Gemini runs without guard.

The other agents need no set-up: guard adds their hooks at each launch.`,
		Example: "  guard setup gemini\n  guard setup gemini --remove",
		Args:    cobra.ExactArgs(1),
		PreRunE: personOnly,
		RunE:    func(_ *cobra.Command, args []string) error { return setUpAgent(args[0], remove) },
	}
	for _, agent := range agents.Known() {
		if agent.NeedsSetUp() {
			cmd.ValidArgs = append(cmd.ValidArgs, agent.Name)
		}
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take the hook out again")
	return cmd
}

func setUpAgent(name string, remove bool) error {
	agent := agents.Find(name, nil)
	switch {
	case agent == nil:
		return withHint(fmt.Errorf("guard has no set-up for %q", name),
			"only gemini needs one; describe another agent under [agent.NAME] in your policy")
	case !agent.NeedsSetUp():
		fmt.Printf("%s needs no set-up: guard adds its hooks at each launch.\n", name)
		return nil
	case remove:
		change, err := agent.RemoveSetUp(os.Environ())
		return reportSetup(change, err, "Removed guard's hook from %s.\n", "%s has no hook of guard's.\n")
	}
	self, err := lastingPath()
	if err != nil {
		return err
	}
	change, err := agent.SetUp(os.Environ(), self)
	added := "Added guard's hook to %s. To remove it: guard setup " + agent.Name + " --remove\n"
	return reportSetup(change, err, added, "%s already has guard's hook.\n")
}

func reportSetup(change agents.Change, err error, changed, unchanged string) error {
	switch {
	case err != nil:
		return withHint(err, "the file was left as it was")
	case change.Changed:
		fmt.Printf(changed, change.File)
	default:
		fmt.Printf(unchanged, change.File)
	}
	return nil
}

// lastingPath prefers guard's name on PATH to the file behind it, which a
// package manager replaces with each version.
func lastingPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("find guard's own path: %w", err)
	}
	if named, err := exec.LookPath("guard"); err == nil && filepath.IsAbs(named) {
		target, _ := filepath.EvalSymlinks(named)
		if running, _ := filepath.EvalSymlinks(self); target == running {
			return named, nil
		}
	}
	return self, nil
}
