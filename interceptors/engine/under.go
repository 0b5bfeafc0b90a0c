package engine

import (
	"slices"

	"guard/interceptors"
	"guard/interceptors/engine/ancestry"
	"guard/interceptors/shell"
)

// under reports whether cmd, or any program that led to the action, is one of
// these commands.
func (j *judgement) under(patterns []shell.Pattern, cmd *shell.Command) bool {
	if len(patterns) == 0 {
		return false
	}
	if launchedBy(patterns, cmd) {
		return true
	}
	if j.past() {
		return slices.ContainsFunc(patterns, func(pattern shell.Pattern) bool {
			return j.ledger.has(interceptors.RanGenerator, pattern.String())
		})
	}
	if j.ancestors == nil {
		for p := j.action.Caller; p != nil; p = p.Parent {
			j.ancestors = append(j.ancestors, shell.AnalyzeExec(p.Argv, shell.Context{Dir: p.Dir}))
		}
		for _, line := range j.action.Within {
			// A line that cannot be read has no commands, and excuses nothing.
			commands, _ := shell.Analyze(line, shell.Context{Dir: j.action.Dir, Env: j.config.Env})
			j.ancestors = append(j.ancestors, commands...)
		}
	}
	return slices.ContainsFunc(j.ancestors, func(ancestor *shell.Command) bool { return launchedBy(patterns, ancestor) })
}

// noteGenerator leaves a trace of a command that a rule makes an exception for.
func (j *judgement) noteGenerator(cmd *shell.Command) {
	if j.config.KernelLive {
		return
	}
	if (ancestry.Tool{Name: cmd.Program, Args: texts(cmd.Args)}).Builds() {
		j.leave(interceptors.RanBuild, "", "")
	}
	for _, pattern := range j.rules.excusing {
		if pattern.Matches(cmd) {
			j.leave(interceptors.RanGenerator, pattern.String(), "")
		}
	}
}

func launchedBy(patterns []shell.Pattern, cmd *shell.Command) bool {
	for ; cmd != nil; cmd = cmd.Via {
		if slices.ContainsFunc(patterns, func(pattern shell.Pattern) bool { return pattern.Matches(cmd) }) {
			return true
		}
	}
	return false
}
