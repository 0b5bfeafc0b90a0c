package engine

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/shell"
)

// discard is which uncommitted changes a git command would overwrite.
type discard struct {
	// staged is set where those in the index go too.
	staged bool
	// whole is set where it acts on the whole worktree, and so on new files too.
	whole     bool
	pathspecs []shell.Word
}

func (g gitCall) discardsChanges() finding {
	switch g.cmd.Subcommand() {
	case "reset":
		if g.has("--hard") {
			return g.overwritesIf(true).and(g.arrivesOver(firstOrHead(g.cmd.Operands()), true))
		}
	case "switch":
		forced := g.has("--force", "--discard-changes")
		return g.overwritesIf(forced).and(g.arrivesOver(firstOrHead(g.cmd.Operands()), forced))
	case "merge", "rebase":
		return g.arrivesOver(firstOrHead(g.cmd.Operands()), false)
	case "pull":
		return g.arrivesOver(shell.Word{Text: "@{upstream}"}, false)
	case "submodule":
		return g.submoduleDiscards()
	case "read-tree":
		return g.overwritesIf(g.has("--reset") && g.has("-u"))
	case "checkout":
		return g.checkoutDiscards()
	case "restore":
		if g.has("--worktree") || !g.has("--staged") {
			return g.overwrites(discard{staged: g.has("--staged"), pathspecs: g.pathspecs(g.cmd.Operands())})
		}
	case "checkout-index":
		if g.has("--force") && !g.has("--prefix") {
			return g.overwrites(discard{pathspecs: g.cmd.Operands()})
		}
	case "show", "cat-file":
		return g.showOverwrites()
	case "apply":
		return g.reversesDiff()
	case "clean":
		return g.cleans()
	case "worktree":
		return g.removesWorktree()
	}
	return finding{}
}

func (g gitCall) overwritesIf(does bool) finding {
	if !does {
		return finding{}
	}
	found := g.overwrites(discard{staged: true, whole: true})
	if g.recursesIntoSubmodules() {
		return found.and(g.inSubmodules(nil, false))
	}
	return found
}

func (g gitCall) pathspecs(words []shell.Word) []shell.Word {
	if g.has("--pathspec-from-file") {
		return []shell.Word{{Text: "."}}
	}
	return words
}

func (g gitCall) checkoutDiscards() finding {
	revisions, paths, divided := g.cmd.SplitOperands()
	if !divided && len(revisions) > 0 && !g.has("-b", "-B", "--orphan", "--detach") {
		if g.isPath(revisions[0], len(revisions) > 1) {
			revisions, paths = nil, revisions
		} else {
			revisions, paths = revisions[:1], revisions[1:]
		}
	}
	if paths = g.pathspecs(paths); len(paths) == 0 {
		return g.overwritesIf(g.has("--force")).and(g.arrivesOver(firstOrHead(revisions), g.has("--force")))
	}
	return g.overwrites(discard{staged: len(revisions) > 0, pathspecs: paths})
}

// isPath tells git checkout FILE from git checkout BRANCH.
func (g gitCall) isPath(word shell.Word, followed bool) bool {
	switch {
	case word.Unknown:
		return followed
	case word.Text == "." || strings.ContainsAny(word.Text, "*?") || strings.HasPrefix(word.Text, ":"):
		return true
	case !exists(files.InDir(g.dir(), word.Text)):
		return false
	}
	repo := g.repository()
	return repo != nil && repo.Commit(word.Text) == ""
}

// showOverwrites sees git show HEAD:f > f for the checkout that it is.
func (g gitCall) showOverwrites() finding {
	var files []shell.Word
	for _, effect := range g.cmd.Effects {
		if effect.Op == shell.Modify && !effect.Unknown && g.locate(effect.Path).zone == inProject {
			files = append(files, shell.Word{Text: effect.Path})
		}
	}
	if len(files) == 0 || !strings.Contains(g.verb(), ":") {
		return finding{}
	}
	return g.overwrites(discard{pathspecs: files})
}

// reversesDiff sees git diff | git apply -R, or | patch -R, for the checkout that it is.
func (g gitCall) reversesDiff() finding {
	if !g.has("--reverse") || g.has("--cached", "--check", "--input", "--output") || g.verb() != "" && g.verb() != "-" ||
		g.cmd.Stdin != "" || len(g.earlier) == 0 {
		return finding{}
	}
	diff := gitCall{g.judgement, g.earlier[len(g.earlier)-1]}
	if !isGit(diff.cmd, "diff") || diff.has("--cached") || len(diff.cmd.Effects) > 0 {
		return finding{}
	}
	if revisions, _, divided := diff.cmd.SplitOperands(); divided && len(revisions) > 1 {
		return finding{}
	}
	d := discard{pathspecs: diff.cmd.Operands()}
	if d.staged = diff.verb() == "HEAD"; d.staged {
		d.pathspecs = d.pathspecs[1:]
	}
	// Other revisions, taken for paths, match no changed file.
	return diff.overwrites(d)
}

// scope returns where to look for what a command discards; unknown pathspecs stand for everywhere. It returns no
// repository where the kernel interceptor will see more: the real pathspecs, or what an earlier commit or stash has left to lose.
func (g gitCall) scope(pathspecs []shell.Word) (*git.State, []shell.Word) {
	if anyUnknown(pathspecs) {
		if g.kernelWillJudge() {
			return nil, nil
		}
		pathspecs = nil
	}
	repo := g.repository()
	if g.kernelWillJudge() && g.cmd.Subcommand() != "diff" && g.follows("commit", "stash") {
		return nil, nil
	}
	return repo, pathspecs
}

func (g gitCall) overwrites(d discard) finding {
	var repo *git.State
	if repo, d.pathspecs = g.scope(d.pathspecs); repo == nil || g.stashedEarlier(false) {
		return finding{}
	}
	return g.overwritesIn(repo, g.existingDir(repo), d)
}

func (g gitCall) overwritesIn(repo *git.State, dir string, d discard) finding {
	changes, err := repo.Changes(dir, texts(d.pathspecs)...)
	if err != nil {
		return gitFailed(err)
	}
	var found finding
	for _, c := range changes {
		if !d.takes(c) {
			continue
		}
		path := filepath.Join(repo.Root, c.Path)
		file := g.at(change{op: interceptors.Modify, cmd: g.cmd, top: path}, path)
		g.discards(file, g.names(d.pathspecs, path), &found)
		if d.staged && c.Staged != ' ' {
			g.stakeInGit(interceptors.GitStake{Dir: repo.Root, Staged: true})
		}
		if !exists(path) && !g.ledger.Created(path) {
			// Only the index has it, so nothing says whose it is.
			found.add(path, g.display(file.location))
		}
	}
	return found
}

// takes reports whether anything that no commit has would go. Bringing back a
// deleted file loses nothing, and neither does choosing one side of a conflict.
func (d discard) takes(c git.Change) bool {
	edited := func(letter byte) bool { return letter == 'M' || letter == 'T' }
	if c.Unmerged() {
		return d.whole
	}
	return edited(c.Unstaged) && !c.Skipped || d.staged && (edited(c.Staged) || c.Staged == 'A' || c.Unstaged == 'A')
}

func (g gitCall) existingDir(repo *git.State) string {
	if dir := g.dir(); exists(dir) {
		return dir
	}
	return repo.Root
}

func (f *finding) add(target, loss string) {
	f.holds, f.targets, f.loses = true, append(f.targets, target), append(f.loses, loss)
}

// gitFailed is the finding where git could not say what is at stake.
func gitFailed(err error) finding {
	return finding{holds: true, detail: "guard could not find out what would be lost: " + err.Error()}
}

// stashedEarlier reports whether the line has just put all changes to tracked
// files, or to untracked ones too, in a stash.
func (g gitCall) stashedEarlier(untracked bool) bool {
	for _, cmd := range slices.Backward(g.earlier) {
		if !isGit(cmd, "stash") || cmd.Dir != g.cmd.Dir {
			continue
		}
		stash := gitCall{g.judgement, cmd}
		if verb := stash.verb(); verb != "list" && verb != "show" {
			all := verb == "" || verb == "save" || verb == "push" && len(cmd.Operands()) == 1
			return all && !cmd.DryRun && !stash.has("--patch", "--staged", "--pathspec-from-file") &&
				(!untracked || stash.has("--include-untracked", "--all"))
		}
	}
	return false
}

// cleans has git rehearse the same git clean, and looks through what it names.
func (g gitCall) cleans() finding {
	repo, pathspecs := g.scope(g.cmd.Operands())
	if repo == nil || !g.has("-x", "-X") && g.stashedEarlier(true) {
		return finding{}
	}
	var flags []string
	for _, flag := range [...]string{"-d", "-x", "-X"} {
		if g.has(flag) {
			flags = append(flags, flag)
		}
	}
	// A second --force takes nested repositories too.
	for range g.cmd.FlagValues("--force") {
		flags = append(flags, "--force")
	}
	for _, pattern := range g.cmd.FlagValues("--exclude") {
		flags = append(flags, "--exclude="+pattern.Text)
	}
	dir := g.realPath(g.existingDir(repo), true)
	names, err := repo.Cleaned(dir, flags, texts(pathspecs))
	if err != nil {
		return gitFailed(err)
	}
	var found finding
	for _, name := range names {
		path := filepath.Join(dir, name)
		g.unsavedBelow(path, g.names(pathspecs, path) && !isFolder(path), &found)
	}
	for _, source := range g.movedInto(repo, dir, pathspecs) {
		g.unsavedBelow(source, false, &found)
	}
	return found
}

// removesWorktree looks at an unforced removal too: git refuses that for edits and new files, but not for ignored ones.
func (g gitCall) removesWorktree() (found finding) {
	operands := g.cmd.Operands()
	if g.verb() != "remove" || len(operands) < 2 || operands[1].Unknown && g.kernelWillJudge() {
		return found
	}
	repo := g.repository()
	if repo == nil {
		return found
	}
	named := g.realPath(files.InDir(g.dir(), operands[1].Text), true)
	for _, tree := range repo.Worktrees() {
		chosen := operands[1].Unknown || tree.Root == named || strings.HasSuffix(tree.Root, "/"+operands[1].Text)
		if tree.GitDir == tree.CommonDir || !chosen {
			continue
		}
		var all finding
		g.unsavedBelow(tree.Root, false, &all)
		for i, path := range all.targets {
			if rel, _ := files.Within(tree.Root, path); g.has("--force") || g.state(tree).Lookup(rel).Ignored != "" {
				found.add(path, all.loses[i])
			}
		}
		if changes, _ := g.state(tree).Changes(tree.Root); g.has("--force") && slices.ContainsFunc(changes, git.Change.OnlyInIndex) {
			g.stakeInGit(interceptors.GitStake{Dir: tree.Root, Staged: true})
		}
	}
	return found
}

// unsavedBelow adds the files at or below path that could not be had back.
func (g gitCall) unsavedBelow(path string, named bool, found *finding) {
	top := g.at(change{op: interceptors.Delete, cmd: g.cmd, top: path}, path)
	if isFolder(path) && (top.tree == nil || g.isIgnoredByRules(&top)) {
		// Conditions are free to wait, so neither walk can fail.
		if g.mayHoldWork(&top) && g.weighFolder(&top) == nil {
			*found = found.and(top.inside.work)
		}
		return
	}
	_ = g.walk(top, func(c change) error {
		if filepath.Base(c.path) != ".git" {
			g.discards(c, named, found)
		} else if checkout := g.removesCheckout(&c); checkout.holds && isFolder(c.path) {
			g.stakeRepository(c.path)
			found.add(c.path, checkout.loses[0])
		}
		return nil
	})
}
