package main

import (
	"bytes"
	"fmt"
	"os"
	"regexp"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
)

// zshCompleter is not cobra's _guard, which is the name of one of zsh's own
// helpers: one would hide the other, and break other programs' completions.
const zshCompleter = "_guard_cli"

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh or fish",
		Long: `Print the completion script for bash, zsh or fish. An install has these as files
already. bash needs the bash-completion package, and zsh needs compinit first.`,
		Example:   "  source <(guard completion zsh)\n  guard completion fish | source",
		Args:      cobra.ExactArgs(1),
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(cmd *cobra.Command, args []string) error {
			script, err := completionScript(cmd.Root(), args[0])
			if err != nil {
				return err
			}
			_, err = os.Stdout.Write(script)
			return err
		},
	}
}

func completionScript(root *cobra.Command, shell string) ([]byte, error) {
	var script bytes.Buffer
	switch shell {
	case "bash":
		err := root.GenBashCompletionV2(&script, true)
		return script.Bytes(), err
	case "fish":
		err := root.GenFishCompletion(&script, true)
		return script.Bytes(), err
	case "zsh":
		err := root.GenZshCompletion(&script)
		return regexp.MustCompile(`\b_guard\b`).ReplaceAll(script.Bytes(), []byte(zshCompleter)), err
	}
	return nil, hints.Add(fmt.Errorf("no completions for %q", shell), "choose bash, zsh or fish")
}
