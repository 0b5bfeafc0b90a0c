// Command guard runs a coding agent under a project's rules, gives it the
// project's instructions, and records what it did.
package main

import (
	"fmt"
	"os"
	"strings"

	"guard/cmd/guard/internal/demo"
	"guard/proxy"
	"guard/proxy/hookclient"
	"guard/proxy/session/wire"
)

func main() {
	os.Exit(report(dispatch(os.Args)))
}

// dispatch takes guard's inner roles first, and without building the command
// tree: they run before every tool call of an agent.
func dispatch(argv []string) error {
	switch {
	case proxy.IsShell(argv[0]):
		status, err := proxy.Shell(argv, func(message string) { fmt.Fprintln(os.Stderr, message) })
		return exitError{status, err}
	case len(argv) > 1 && argv[1] == proxy.SupervisorCommand:
		return proxy.Supervise(argv[2:])
	case len(argv) == 2 && argv[1] == demo.AgentCommand:
		return demo.Act(demoScreen{})
	case len(argv) > 2 && argv[1] == proxy.RelayCommand:
		status, err := proxy.Relay(argv[2], argv[3:])
		return exitError{status, err}
	case len(argv) == 3 && argv[1] == hookclient.SupervisorCommand:
		return proxy.SuperviseConversation(argv[2])
	case len(argv) == 3 && argv[1] == "hook" && !strings.HasPrefix(argv[2], "-"):
		return runHook(argv[2], "")
	case len(argv) == 4 && argv[1] == "hook" && (argv[3] == wire.FlagOutside || argv[3] == wire.FlagEverywhere):
		return runHook(argv[2], argv[3])
	}
	return runCommand(argv[1:])
}
