package approval

import (
	"cmp"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// Offer returns what a p to these matches would store, or nil where p is no answer.
func (as *Approvals) Offer(action interceptors.Action, v interceptors.Verdict, asked []interceptors.Match) []policy.Remembered {
	var all []policy.Remembered
	for _, match := range asked {
		offer := as.offer(action, v, match)
		if len(offer) == 0 {
			return nil
		}
		all = append(all, offer...)
	}
	return all
}

func (as *Approvals) offer(action interceptors.Action, v interceptors.Verdict, match interceptors.Match) []policy.Remembered {
	rule := as.config.Policy.Rule(match.Rule)
	if rule == nil || !rule.Remember || rule.Origin.Layer == policy.Organisation {
		return nil
	}
	if len(match.Targets) == 0 {
		line := cmp.Or(action.Line, shell.Join(action.Argv))
		if len(match.Loses) > 0 || action.Op != interceptors.Run || !as.isExact(rule, line, action.Dir) {
			return nil
		}
		return []policy.Remembered{{Rule: rule.ID, Command: line, Dir: as.name(action.Dir)}}
	}
	changes := v.Changes(match)
	isOwn := func(w interceptors.Write) bool {
		return as.config.Policy.IsSettings(w.Path) || files.IsSecret(as.name(w.Path))
	}
	isWork := func(w interceptors.Write) bool { return !w.Ignored || files.IsPrecious(as.name(w.Path)) }
	// To say that what git ignores may always go is to call it output.
	output := len(rule.Path) == 0 && !slices.ContainsFunc(changes, isWork)
	if slices.ContainsFunc(changes, isOwn) || !output && len(losses(v, match)) > 0 {
		return nil
	}
	var offer []policy.Remembered
	for _, target := range match.Targets {
		offer = append(offer, policy.Remembered{Rule: rule.ID, Path: as.name(target), Output: output})
	}
	return offer
}

// isExact reports whether a line's text says all that it is aimed at.
func (as *Approvals) isExact(rule *policy.Rule, line, dir string) bool {
	commands, err := shell.Analyze(line, shell.Context{Dir: dir})
	if err != nil || strings.ContainsAny(line, "$`") {
		return false
	}
	return !slices.ContainsFunc(commands, func(c *shell.Command) bool {
		return c.Remote || rule.Origin.Layer != policy.Builtin && policy.ActsElsewhere(c)
	})
}

// remembered reports whether a p, of any session, covers a match. It is read each
// time, so that guard allow --forget counts at once.
func (as *Approvals) remembered(action interceptors.Action, v interceptors.Verdict, match interceptors.Match) bool {
	stored := as.config.Remembered()
	if len(stored) == 0 {
		return false
	}
	// A p holds only where it could be given again: not once the folder holds a person's work.
	needed := as.offer(action, v, match)
	return len(needed) > 0 && !slices.ContainsFunc(needed, func(need policy.Remembered) bool {
		return !slices.ContainsFunc(stored, func(r policy.Remembered) bool { return r.Covers(need) })
	})
}

// name returns a path from the project's root, so that an answer holds in each of its worktrees.
func (as *Approvals) name(path string) string { return files.NameFrom(as.config.Root, path) }
