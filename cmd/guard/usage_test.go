package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
)

func TestWrongArgumentsComeWithTheUsage(t *testing.T) {
	for line, want := range map[string]string{
		"allow":      "usage: guard allow RULE",
		"setup":      "usage: guard setup [--everywhere] [AGENT…]",
		"plan new":   "usage: guard plan new NAME",
		"sessions x": "usage: guard sessions",
		"rules lst":  "usage: guard rules backtest|list|suggest|test",
	} {
		err := runCommand(strings.Fields(line))
		if !strings.HasPrefix(hints.Of(err), want) {
			t.Errorf("guard %s: %#v lacks the hint %q", line, err, want)
		}
	}
}

func TestHelpNamesWhatAFlagTakes(t *testing.T) {
	for commands := []*cobra.Command{newRoot()}; len(commands) > 0; {
		cmd := commands[0]
		commands = append(commands[1:], cmd.Commands()...)
		if goType := regexp.MustCompile(`--[a-z-]+ string\w*`).FindString(cmd.Flags().FlagUsages()); goType != "" {
			t.Errorf("%s --help shows %q; name the value in backticks", cmd.CommandPath(), goType)
		}
	}
}
