package engine

import (
	"fmt"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/shell"
)

func (g gitCall) dropsCommits() finding {
	operands := g.cmd.Operands()
	switch g.cmd.Subcommand() {
	case "reset":
		if g.has("--hard") && len(operands) > 0 && operands[0].Text != "HEAD" && operands[0].Text != "@" {
			return g.movesBranch("", operands[0])
		}
	case "checkout":
		return g.recreatesBranch("-B")
	case "switch":
		return g.recreatesBranch("--force-create")
	case "branch":
		return g.branchDrops(operands)
	case "update-ref":
		if name, ok := strings.CutPrefix(g.verb(), "refs/heads/"); ok && g.has("-d") {
			return g.deletesBranches([]shell.Word{{Text: name, Unknown: operands[0].Unknown}})
		}
	}
	return finding{}
}

func (g gitCall) branchDrops(operands []shell.Word) finding {
	forced := g.has("--force")
	switch {
	case len(operands) == 0 || g.has("--remotes"):
	case g.has("-D") || forced && g.has("--delete"):
		return g.deletesBranches(operands)
	case g.has("-M", "-C") || forced && g.has("--move", "--copy"):
		return g.movesBranch(operands[len(operands)-1].Text, firstOrHead(operands[:len(operands)-1]))
	case forced:
		return g.movesBranch(operands[0].Text, firstOrHead(operands[1:]))
	}
	return finding{}
}

func (g gitCall) recreatesBranch(flag string) finding {
	if name, ok := g.cmd.Flag(flag); ok && name != "" {
		return g.movesBranch(name, firstOrHead(g.cmd.Operands()))
	}
	return finding{}
}

func firstOrHead(words []shell.Word) shell.Word {
	if len(words) == 0 {
		return shell.Word{Text: "HEAD"}
	}
	return words[0]
}

// movesBranch finds the commits that only this branch has, and would not have
// at its new place. The name is "" for the branch that is checked out.
func (g gitCall) movesBranch(name string, to shell.Word) finding {
	repo := g.repository()
	if repo == nil || to.Unknown && g.kernelWillJudge() || g.savedEarlier() {
		return finding{}
	}
	tip := "refs/heads/" + name
	if name == "" {
		tip, name = "HEAD", repo.Branch()
	}
	keepers := []string{"--exclude=" + name, "--branches"}
	// A place that is unknown, or yet to be fetched, may have none of them.
	if id := repo.Commit(to.Text); id != "" && !to.Unknown {
		keepers = append(keepers, id)
	}
	commits, err := repo.Unreachable(tip, keepers...)
	if err != nil {
		return gitFailed(err)
	}
	if len(commits) > 0 {
		ref := "HEAD"
		if name != "" {
			ref = "refs/heads/" + name
		}
		g.stakeInGit(interceptors.GitStake{Dir: repo.Root, Refs: []string{ref}})
	}
	for i := range commits {
		commits[i] = "commit " + commits[i]
	}
	return finding{holds: len(commits) > 0, loses: commits}
}

// savedEarlier reports whether the line has just made a branch or tag of HEAD,
// which is the usual way to make a reset safe.
func (g gitCall) savedEarlier() bool {
	return g.cmd.Subcommand() == "reset" && slices.ContainsFunc(g.earlier, func(cmd *shell.Command) bool {
		return isGit(cmd, "branch", "tag") && len(cmd.Args) == 2 && len(cmd.Operands()) == 1 && cmd.Dir == g.cmd.Dir
	})
}

// deletesBranches finds those that are neither merged nor pushed. Another side
// branch is no safe keeper: it may be the next to go.
func (g gitCall) deletesBranches(words []shell.Word) finding {
	repo := g.repository()
	if repo == nil || anyUnknown(words) && g.kernelWillJudge() {
		return finding{}
	}
	names := texts(words)
	if anyUnknown(words) || slices.Contains(names, "-") || slices.Contains(names, "@{-1}") {
		var err error
		if names, err = repo.Branches(); err != nil {
			return gitFailed(err)
		}
	}
	var found finding
	current := repo.Branch()
	for _, name := range names {
		if g.mergedEarlier(name) {
			continue
		}
		tip, keepers := "refs/heads/"+name, keepersOf(name, current)
		commits, err := repo.Unreachable(tip, keepers...)
		if err != nil {
			return gitFailed(err)
		}
		if len(commits) > 0 {
			g.stakeInGit(interceptors.GitStake{Dir: repo.Root, Refs: []string{tip}})
		}
		if len(commits) > 0 && !repo.Squashed(tip, keepers...) {
			found.holds, found.loses = true, append(found.loses, fmt.Sprintf("branch %s (at %s)", name, commits[0]))
		}
	}
	return found
}

func keepersOf(branch, current string) []string {
	var keepers []string
	// Git refuses to delete the branch that is checked out, so a line that
	// deletes it switches away first.
	if current != branch {
		keepers = append(keepers, "HEAD")
	}
	for _, trunk := range [...]string{"main", "master", "trunk", "develop"} {
		if trunk != branch {
			keepers = append(keepers, "refs/heads/"+trunk)
		}
	}
	return keepers
}

// mergedEarlier reports whether the line merges the branch first. Only the
// kernel interceptor can see whether that worked, so without it the answer is no.
func (g gitCall) mergedEarlier(branch string) bool {
	return g.kernelWillJudge() && slices.ContainsFunc(g.earlier, func(cmd *shell.Command) bool {
		return isGit(cmd, "merge") && slices.Contains(texts(cmd.Operands()), branch)
	})
}
