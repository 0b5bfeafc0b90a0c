package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
	"guard/proxy/agents"
	"guard/proxy/shim"
)

func newSetupCommand() *cobra.Command {
	var everywhere, remove bool
	cmd := &cobra.Command{
		Use:   "setup [--everywhere] [AGENT…]",
		Short: "Add guard's hook to agents' own settings, for editors and desktop apps",
		Long: `With --everywhere, add a hook to the user's settings of each AGENT, or of every
agent that is installed. An agent that guard did not launch, as in an editor or a
desktop app, is then guarded, briefed and recorded. The rest of each file stays as
it was. Under guard AGENT these hooks add nothing.

Gemini CLI takes hooks only from its settings, so guard gemini needs this too.
Without --everywhere, its hook does nothing when Gemini runs without guard.`,
		Example:   "  guard setup --everywhere\n  guard setup --everywhere --remove\n  guard setup gemini",
		ValidArgs: knownAgents(),
		PreRunE:   personOnly,
		RunE:      func(_ *cobra.Command, names []string) error { return setUp(names, everywhere, remove) },
	}
	cmd.Args = func(_ *cobra.Command, names []string) error {
		if everywhere || remove || len(names) > 0 {
			return nil
		}
		return errors.New("guard setup needs --everywhere, or an agent's name")
	}
	cmd.Flags().BoolVar(&everywhere, "everywhere", false, "also guard agents that guard did not launch")
	cmd.Flags().BoolVar(&remove, "remove", false, "take the hooks out again")
	return cmd
}

// setUp goes on to the next agent where one's settings are at fault.
func setUp(names []string, everywhere, remove bool) error {
	chosen, err := agentsToSetUp(names, remove)
	if err != nil {
		return err
	}
	self, err := shim.LastingPath()
	if err != nil {
		return err
	}
	var faults []error
	for _, agent := range chosen {
		if remove {
			faults = append(faults, removeSetUp(agent, len(names) > 0))
		} else {
			faults = append(faults, setUpAgent(agent, agents.Install{Guard: self, Everywhere: everywhere}))
		}
	}
	if err := errors.Join(faults...); err != nil {
		return hints.Add(err, "the file was left as it was")
	}
	return nil
}

func agentsToSetUp(names []string, remove bool) (chosen []*agents.Agent, err error) {
	for _, name := range names {
		agent := agents.Find(name, nil)
		if agent == nil {
			return nil, hints.Add(fmt.Errorf("guard has no set-up for %q", name),
				"an editor's own agent reads claude's settings; describe another agent under [agent.NAME] in your policy")
		}
		chosen = append(chosen, agent)
	}
	if len(names) > 0 {
		return chosen, nil
	}
	for _, agent := range agents.Known() {
		if remove || programOf(agent) != "" || agent.HasSettings(os.Environ()) {
			chosen = append(chosen, agent)
		} else {
			fmt.Printf("%s is not installed; name it to set it up all the same.\n", agent.Name)
		}
	}
	return chosen, nil
}

// programOf returns the agent's real program, or "".
func programOf(agent *agents.Agent) string {
	program, _ := shim.Find(agent.Name, nil, os.Environ())
	return program.Path
}

func setUpAgent(agent *agents.Agent, install agents.Install) error {
	if !install.Everywhere && !agent.NeedsSetUp() {
		fmt.Printf("%s needs no set-up: guard adds its hooks at each launch. For editors, add --everywhere.\n", agent.Name)
		return nil
	}
	// Setting up for launches takes nothing away.
	installed, _ := agent.Installed(os.Environ())
	install.Everywhere = install.Everywhere || installed.Everywhere
	dir, _ := os.Getwd()
	change, err := agent.SetUp(agents.Invocation{Path: programOf(agent), Env: os.Environ(), Dir: dir}, install)
	switch {
	case err != nil:
		return err
	case change.Changed:
		fmt.Printf("Added guard's hook to %s. To remove it: guard setup %s --remove\n", change.File, agent.Name)
	default:
		fmt.Printf("%s already has guard's hook.\n", change.File)
	}
	if change.Left != "" {
		fmt.Println(change.Left)
	}
	return nil
}

func removeSetUp(agent *agents.Agent, named bool) error {
	change, err := agent.RemoveSetUp(os.Environ())
	switch {
	case err != nil:
		return err
	case change.Changed:
		fmt.Printf("Removed guard's hook from %s.\n", change.File)
	case named:
		fmt.Printf("%s has no hook of guard's.\n", change.File)
	}
	return nil
}
