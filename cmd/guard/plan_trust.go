package main

import (
	"errors"
	"slices"
	"strings"

	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy/session/live"
	"guard/recorder/notes/plan"
)

// commandsOf returns what guard plan verify would run for these plans.
func commandsOf(plans ...plan.Plan) (commands []string) {
	for _, p := range plans {
		for _, check := range p.Checks {
			if check.Command != "" && !slices.Contains(commands, check.Command) {
				commands = append(commands, check.Command)
			}
		}
	}
	return commands
}

// settlePlanTrust keeps a cloned repository's plan from running code unasked. Inside
// a session the commands are the agent's to run, and nothing is stored.
func settlePlanTrust(project git.Project, p plan.Plan, trust bool) error {
	untrusted := policy.UntrustedCommands(project, commandsOf(p))
	if _, inside := live.Around(); inside || len(untrusted) == 0 {
		return nil
	}
	text := wording.Printable(p.Path) + " has commands that you have not trusted yet:\n  " +
		strings.Join(lists.Map(untrusted, wording.Printable), "\n  ")
	if !trust {
		yes, asked := console{}.Confirm(text, "Trust and run them?")
		if !asked {
			remark(text)
		}
		if !yes {
			return hints.Add(errors.New("nothing was run"), "read the commands, then run guard trust, or give --trust (GUARD_TRUST=1)")
		}
	}
	// A sandbox may forbid the write, which takes nothing from this yes.
	if err := policy.TrustCommands(project, untrusted); err != nil {
		warn(err.Error())
	}
	return nil
}
