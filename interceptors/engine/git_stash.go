package engine

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors"
	"guard/interceptors/checksum"
	"guard/interceptors/engine/authorship"
	"guard/interceptors/engine/content"
	"guard/interceptors/git"
	"guard/interceptors/shell"
)

func (g gitCall) dropsStash() finding {
	if appliesStash(g.cmd) {
		g.leave(interceptors.AppliedStash, "", "")
	}
	g.noteOwnStashed()
	g.stakePopped()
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
	switch {
	case g.stashedEarlier(false):
		stashes = slices.Insert(stashes, 0, "the stash that this line makes")
	case which >= 0 && g.ledger.has(interceptors.AppliedStash, "") && repo.HoldsStash(which):
		// This is git stash pop in two steps.
		return finding{}
	case which >= 0 && !g.follows("stash") && g.holdsOnlyOwn(repo, which):
		return finding{}
	}
	if which >= 0 {
		stashes = stashes[min(which, len(stashes)):min(which+1, len(stashes))]
	}
	return finding{holds: len(stashes) > 0, loses: stashes}
}

// stakePopped stakes a stash whose staged versions git stash pop would drop. The files get only the unstaged ones.
func (g gitCall) stakePopped() {
	if g.cmd.Subcommand() != "stash" || g.verb() != "pop" || g.has("--index") {
		return
	}
	repo := g.repository()
	if repo == nil {
		return
	}
	// After an earlier stash command, the number may stand for another stash.
	if which, known := g.stashNamed(); !known || g.follows("stash") && !g.kernelWillJudge() || hasStagedVersions(repo, which) {
		g.stakeInGit(interceptors.GitStake{Dir: repo.Root, Refs: []string{"refs/stash"}})
	}
}

// hasStagedVersions reports whether a stash's index has a version that is neither the commit's nor the file's.
func hasStagedVersions(repo *git.State, which int) bool {
	stash := "stash@{" + strconv.Itoa(which) + "}"
	// Git fails where there is no such stash. A combined diff lists what differs from both of the others.
	names, _ := repo.List("diff", "--name-only", "--no-renames", "-z", stash+"^2", stash+"^1", stash, "--")
	return len(names) > 0
}

func appliesStash(cmd *shell.Command) bool {
	return isGit(cmd, "stash") && gitCall{cmd: cmd}.verb() == "apply"
}

// stashNamed returns the number of the stash that git stash pop or drop is about.
func (g gitCall) stashNamed() (which int, known bool) {
	operands := g.cmd.Operands()
	if len(operands) < 2 {
		return 0, true
	}
	which, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(operands[1].Text, "stash@{"), "}"))
	return which, err == nil
}

// stashDropped returns the number of the stash that would go; -1 for any or all.
func (g gitCall) stashDropped() (which int, drops bool) {
	switch g.cmd.Subcommand() {
	case "stash":
		if which, known := g.stashNamed(); known && g.verb() == "drop" {
			return which, true
		}
		return -1, g.verb() == "drop" || g.verb() == "clear"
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

// noteOwnStashed remembers the agent's own files as a stash takes them, since git then replaces them.
func (g gitCall) noteOwnStashed() {
	if verb := g.verb(); g.cmd.Subcommand() != "stash" || verb != "" && verb != "push" && verb != "save" {
		return
	}
	at := g.locate(g.dir())
	if at.zone != inProject {
		return
	}
	for _, path := range g.uncommitted(at) {
		if g.ledger.authors.Author(path) != authorship.ThisTask {
			continue
		}
		if text, ok := content.Read(path); ok {
			g.leave(interceptors.StashedOwn, path, checksum.Of(text))
		}
	}
}

// holdsOnlyOwn reports whether each file in a stash is as the agent had left it.
func (g gitCall) holdsOnlyOwn(repo *git.State, which int) bool {
	stash, own := repo.Commit("stash@{"+strconv.Itoa(which)+"}"), 0
	// A stash is a commit of the worktree, whose further parents hold the index and any untracked files.
	for _, part := range [...]string{stash, stash + "^2", stash + "^3"} {
		args := []string{"diff", "--name-only", "--no-renames", "--diff-filter=d", "-z", stash + "^1", part, "--"}
		if part == stash+"^3" {
			if repo.Commit(part) == "" {
				break
			}
			args = []string{"ls-tree", "-r", "--name-only", "-z", part}
		}
		names, err := repo.List(args...)
		if err != nil {
			return false
		}
		for _, name := range names {
			sum, noted := g.ledger.trace(interceptors.StashedOwn, filepath.Join(repo.Root, name))
			if own++; !noted || own > maxAsked {
				return false
			}
			if text, err := repo.Read(repo.Root, "cat-file", "blob", part+":"+name); err != nil || checksum.Of(text) != sum {
				return false
			}
		}
	}
	return own > 0
}
