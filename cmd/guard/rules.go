package main

import (
	"github.com/spf13/cobra"

	"guard/interceptors/policy"
)

func newRulesCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "rules",
		Short: "List and test the rules in force",
		Long: `Rules come from four places: the packs built into guard, your organisation's
/etc/guard/policy.toml, your own $XDG_CONFIG_HOME/guard/policy.toml, and the
project's .guard/policy.toml. Where several match an action, the strictest wins.`,
		Example: "  guard rules list\n  guard rules test",
	}, newRulesListCommand(), newRulesTestCommand(), newRulesSuggestCommand(), newBacktestCommand())
}

// layerFlags lets a command be narrowed to the rules of some layers.
type layerFlags struct{ builtin, organisation, user, project bool }

func (l *layerFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&l.builtin, "builtin", false, "only built-in rules")
	cmd.Flags().BoolVar(&l.organisation, "org", false, "only your organisation's rules")
	cmd.Flags().BoolVar(&l.user, "user", false, "only rules from your own policy")
	cmd.Flags().BoolVar(&l.project, "project", false, "only the project's rules")
}

func (l layerFlags) cover(layer policy.Layer) bool {
	return l == layerFlags{} || l.organisation && layer == policy.Organisation ||
		l.builtin && layer == policy.Builtin || l.user && layer == policy.User || l.project && layer == policy.Project
}
