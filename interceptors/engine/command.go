package engine

import (
	"cmp"
	"slices"
	"strings"

	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// finding is what a condition that holds has found to be at stake.
type finding struct {
	holds          bool
	targets, loses []string
	detail         string
	// because completes the rule's why, for what a person must see in a question.
	because string
}

// command judges one program. Aliases counts the git aliases that led to it.
func (j *judgement) command(cmd *shell.Command, aliases int) (err error) {
	if j.quick && (j.needsRepository(cmd) || j.needsBranch(cmd) || len(cmd.Reads) > 0 || cmd.Reach.Kills != nil) {
		return ErrMustWait
	}
	if each := j.inEachSubmodule(cmd); len(each) > 0 {
		for _, there := range each {
			err = cmp.Or(err, j.command(there, aliases))
		}
		return err
	}
	j.commandRules(cmd)
	j.reads(cmd)
	j.noteGenerator(cmd)
	j.noteLinked(cmd)
	for _, effect := range cmd.Effects {
		if err := j.effect(effect, cmd); err != nil {
			return err
		}
	}
	if cmd.Program == "git" && !cmd.DryRun && !cmd.Remote {
		gitCall{j, cmd}.losses()
		j.noteCommit(cmd)
		gitCall{j, cmd}.noteSwitch()
		err = j.expandAlias(cmd, aliases)
	}
	j.earlier = append(j.earlier, cmd)
	return err
}

func (j *judgement) commandRules(cmd *shell.Command) {
	if j.foreignCommand(cmd) {
		return
	}
	for _, r := range j.rules.byProgram[cmd.Program] {
		if r.names(cmd) && (r.Input == nil || slices.ContainsFunc(cmd.Inputs(), r.Input.MatchString)) {
			j.commandRule(r, cmd)
		}
	}
	if !cmd.DryRun {
		for _, r := range j.rules.anyCommand {
			j.commandRule(r, cmd)
		}
	}
}

// names reports whether one of the rule's patterns is cmd. A rehearsal passes,
// unless a project has ruled out the program as a whole.
func (r *rule) names(cmd *shell.Command) bool {
	return slices.ContainsFunc(r.Command, func(pattern shell.Pattern) bool {
		return (!cmd.DryRun || !r.builtin() && !strings.Contains(pattern.String(), " ")) && pattern.Matches(cmd)
	})
}

func (j *judgement) commandRule(r *rule, cmd *shell.Command) {
	found := j.commandCondition(r.When, cmd)
	if found.holds && r.Branch != nil {
		branch := gitCall{j, cmd}.changesBranch(r.Branch)
		found.holds, found.detail = branch.holds, strings.TrimSpace(found.detail+"\n"+branch.detail)
	}
	if !found.holds || j.under(r.UnlessUnder, cmd) || j.excusedAll(r, cmd, found.targets) {
		return
	}
	m := r.match()
	m.Why += found.because
	m.Subject, m.Targets, m.Loses, m.Detail = cmd.Text, found.targets, found.loses, found.detail
	j.add(cmd, m)
}

// excusedAll lets an [[allow]] for paths cover a command that puts only those
// paths at stake.
func (j *judgement) excusedAll(r *rule, cmd *shell.Command, targets []string) bool {
	for _, target := range targets {
		if at := j.locate(target); !j.excused(r, cmd, &at) {
			return false
		}
	}
	return len(targets) > 0 || j.excused(r, cmd, nil)
}

func (j *judgement) commandCondition(when policy.Condition, cmd *shell.Command) finding {
	if found := j.reachCondition(when, cmd); found.holds {
		return found
	}
	git := gitCall{j, cmd}
	switch {
	case when == "":
		return finding{holds: true}
	case when == policy.RunsDownload:
		return finding{holds: cmd.RunsDownload}
	case when == policy.RewritesKeptHistory:
		return finding{holds: git.rewritesKeptHistory()}
	case when == policy.DiscardsChanges && cmd.Program == "patch" && !cmd.Remote:
		return git.reversesDiff()
	case cmd.Program != "git" || cmd.Remote:
		return finding{}
	}
	switch when {
	case policy.DiscardsChanges:
		return git.losses().changes
	case policy.DropsCommits:
		return git.losses().commits
	case policy.DropsStash:
		return git.losses().stashes
	case policy.ForcesPush:
		return finding{holds: git.forcesPush()}
	case policy.DeletesRemoteRef:
		return finding{holds: git.deletesRemoteRef() && !git.deletesOnlyMerged()}
	case policy.PopsOthersStash:
		return git.popsOthersStash()
	case policy.CommitsSecret:
		return git.commitsSecret()
	case policy.SkipsHooks:
		return finding{holds: git.skipsHooks()}
	}
	return finding{}
}
