package engine

import (
	"slices"
	"strconv"
	"strings"

	"guard/interceptors"
	"guard/interceptors/shell"
)

func (g gitCall) dropsStash() finding {
	if appliesStash(g.cmd) {
		g.leave(interceptors.AppliedStash, "", "")
	}
	which, drops := g.stashDropped()
	if !drops || which >= 0 && g.kernelWillJudge() && slices.ContainsFunc(g.earlier, appliesStash) {
		return finding{}
	}
	repo := g.repository()
	if repo == nil {
		return finding{}
	}
	stashes, err := repo.Stashes()
	if err != nil {
		return gitFailed(err)
	}
	if len(stashes) > max(which, 0) {
		g.stakeInGit(interceptors.GitStake{Dir: repo.Root, Refs: []string{"refs/stash"}})
	}
	if g.stashedEarlier(false) {
		stashes = slices.Insert(stashes, 0, "the stash that this line makes")
	} else if which >= 0 && g.ledger.has(interceptors.AppliedStash, "") && repo.HoldsStash(which) {
		// This is git stash pop in two steps.
		return finding{}
	}
	if which >= 0 {
		stashes = stashes[min(which, len(stashes)):min(which+1, len(stashes))]
	}
	return finding{holds: len(stashes) > 0, loses: stashes}
}

func appliesStash(cmd *shell.Command) bool {
	return cmd.Program == "git" && cmd.Subcommand() == "stash" && gitCall{cmd: cmd}.verb() == "apply"
}

// stashDropped returns the number of the stash that would go; -1 for any or all.
func (g gitCall) stashDropped() (which int, drops bool) {
	switch g.cmd.Subcommand() {
	case "stash":
		operands := g.cmd.Operands()
		if g.verb() != "drop" {
			return -1, g.verb() == "clear"
		}
		if len(operands) == 1 {
			return 0, true
		}
		if n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(operands[1].Text, "stash@{"), "}")); err == nil {
			return n, true
		}
		return -1, true
	case "reflog":
		// The list of stashes is a reflog.
		age, _ := g.cmd.Flag("--expire")
		named := slices.ContainsFunc(g.cmd.Operands(), func(word shell.Word) bool { return strings.Contains(word.Text, "stash") })
		empties := g.verb() == "drop" || g.verb() == "expire" && (age == "now" || age == "all")
		return -1, g.verb() == "delete" && named || empties && (named || g.has("--all"))
	case "update-ref":
		return -1, g.has("-d") && g.verb() == "refs/stash"
	}
	return 0, false
}
