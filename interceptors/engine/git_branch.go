package engine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/shell"
)

// anyBranch stands for a branch that cannot be known. No real one has this name.
const anyBranch = "*"

// needsBranch reports whether a rule with `branch` names the command, or what launches it.
func (j *judgement) needsBranch(cmd *shell.Command) bool {
	return slices.ContainsFunc(j.rules.onBranch, func(r *rule) bool { return launchedBy(r.Command, cmd) })
}

// changesBranch finds a branch that fits one of the patterns among those that the command would change.
func (g gitCall) changesBranch(patterns []string) finding {
	var found finding
	for _, name := range g.changedBranches() {
		switch {
		case name == "":
		case name == anyBranch:
			found = finding{holds: true, detail: "guard cannot tell which branch it would change"}
		case slices.ContainsFunc(patterns, func(pattern string) bool { return shell.MatchName(pattern, name) }):
			return finding{holds: true, detail: "the branch is " + name}
		}
	}
	return found
}

// changedBranches takes a command that names no branch to be about the one that is checked out.
func (g gitCall) changedBranches() []string {
	switch {
	case g.cmd.Program == "git" && g.cmd.DryRun, g.has("--abort", "--quit"):
		return nil
	case isGit(g.cmd, "push"):
		if g.cmd.Remote || g.cmd.Dir == "" || g.action.Branch != "" || g.pushConcernsOthers() {
			return g.pushedBranches()
		}
		return nil
	case g.cmd.Program == "gh" && len(g.cmd.Args) > 1 && g.cmd.Args[0].Text == "pr" && g.cmd.Args[1].Text == "merge":
		// Only the host knows a pull request's base.
		return []string{anyBranch}
	case g.cmd.Remote, g.action.Branch == "" && g.repository() == nil && !g.inNewWorktree():
		// The repositories that tests make have a main too.
		return nil
	case g.cmd.Program == "git":
		if named, ok := g.namedBranches(g.cmd.Subcommand()); ok {
			return named
		}
	}
	return []string{g.checkedOut()}
}

// namedBranches returns the local branches that a command's arguments aim it at, if they do.
func (g gitCall) namedBranches(sub string) (names []string, ok bool) {
	operands := g.cmd.Operands()
	for _, word := range operands {
		names = append(names, g.branchName(word))
	}
	switch {
	case sub == "checkout" || sub == "switch":
		name, switches := g.switchesTo()
		return []string{name}, switches
	case sub == "fetch" || sub == "pull":
		names = nil
		for _, word := range operands[min(1, len(operands)):] {
			_, target, _ := strings.Cut(word.Text, ":")
			names = append(names, branchOfRef(target))
		}
		if sub == "pull" {
			names = append(names, g.checkedOut())
		}
		return names, true
	case len(names) == 0:
		return nil, sub == "branch"
	case sub == "rebase":
		return names[len(names)-1:], len(names) > 1 || g.has("--root")
	case sub == "update-ref":
		return names[:1], names[0] != "HEAD"
	case sub != "branch":
		return nil, false
	case g.has("--list", "--remotes"):
		return nil, true
	case g.has("--move", "-M") && len(names) == 1:
		return append(names, g.checkedOut()), true
	case g.has("--delete", "-D", "--move", "-M"):
		return names, true
	case g.has("--copy", "-C"):
		return names[len(names)-1:], true
	}
	return names[:1], true
}

func (g gitCall) branchName(word shell.Word) string {
	if word.Unknown {
		return g.unknownBranch()
	}
	return branchOfRef(word.Text)
}

// unknownBranch is none where the command will be seen again, with its real arguments.
func (g gitCall) unknownBranch() string {
	if g.kernelWillJudge() && !g.cmd.Remote {
		return ""
	}
	return anyBranch
}

// branchOfRef returns "" for a ref that is no branch, such as a tag.
func branchOfRef(ref string) string {
	if name := strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "heads/"); !strings.HasPrefix(name, "refs/") {
		return name
	}
	return ""
}

// checkedOut returns the branch that the command would find, after those before it in the line. It is "" for none.
func (g gitCall) checkedOut() string {
	if g.cmd.Remote {
		return ""
	}
	if g.cmd.Dir == "" {
		return g.unknownBranch()
	}
	root := g.projectAt(g.dir()).Root
	for i, cmd := range slices.Backward(g.earlier) {
		if cmd.Program != "git" || cmd.DryRun || cmd.Remote || cmd.Dir == "" {
			continue
		}
		earlier := g.before(i)
		if name, ok := earlier.addsWorktree(g.dir()); ok {
			return name
		}
		if g.projectAt(earlier.dir()).Root == root {
			if name, ok := earlier.switchesTo(); ok {
				return name
			}
		}
	}
	if g.action.Branch != "" {
		return g.action.Branch
	}
	if !exists(g.dir()) && g.startsRepositoryAt(g.dir()) {
		return g.unknownBranch()
	}
	return g.localState().Branch()
}

func (g gitCall) localState() *git.State { return git.NewState(g.projectAt(g.dir())) }

// switchesTo returns the branch that the command leaves checked out, if it changes that.
func (g gitCall) switchesTo() (name string, switches bool) {
	operands := g.cmd.Operands()
	switch sub := g.cmd.Subcommand(); {
	case sub == "rebase" && len(operands) > 1:
		return g.branchName(operands[1]), true
	case sub == "branch" && g.has("--move", "-M") && len(operands) == 1:
		return g.branchName(operands[0]), true
	case sub != "checkout" && sub != "switch":
		return "", false
	}
	for _, flag := range []string{"-b", "-B", "--create", "--force-create", "--orphan"} {
		if name, ok := g.cmd.Flag(flag); ok {
			// A word that cannot be known names a new branch, and so none that a rule protects.
			return name, true
		}
	}
	args := texts(g.cmd.Args)
	switch dashes := slices.Index(args, "--"); {
	case g.has("--detach"):
		return "", true
	case len(operands) != 1, dashes >= 0 && dashes < len(args)-1:
		return "", false
	}
	name = g.branchName(operands[0])
	switch {
	case name == "-" || name == "@{-1}":
		return g.previousBranch(), true
	case g.has("--track"):
		_, name, _ = strings.Cut(name, "/")
	case name == "HEAD" || name == "@", exists(files.InDir(g.dir(), name)) && g.localState().Commit("refs/heads/"+name) == "":
		return "", false
	}
	return name, true
}

// noteSwitch lets a replay follow the branch, which the disk no longer shows.
func (g gitCall) noteSwitch() {
	if g.action.Branch == "" || len(g.rules.onBranch) == 0 {
		return
	}
	if name, switches := g.switchesTo(); switches {
		g.leave(interceptors.SwitchedBranch, cmp.Or(name, "HEAD"), "")
	}
}

// previousBranch returns what git checkout - goes back to.
func (g gitCall) previousBranch() string {
	for i, cmd := range slices.Backward(g.earlier) {
		if isGit(cmd, "checkout", "switch") {
			return g.before(i).checkedOut()
		}
	}
	ref, _ := g.localState().Read(g.dir(), "rev-parse", "--symbolic-full-name", "@{-1}")
	return branchOfRef(strings.TrimSpace(ref))
}

// addsWorktree returns the branch of the worktree that the command makes around dir.
func (g gitCall) addsWorktree(dir string) (name string, adds bool) {
	operands := g.cmd.Operands()
	if g.cmd.Subcommand() != "worktree" || g.verb() != "add" || len(operands) < 2 ||
		!files.Contains(files.InDir(g.cmd.Dir, operands[1].Text), dir) {
		return "", false
	}
	created, _ := g.cmd.Flag("-b")
	reset, _ := g.cmd.Flag("-B")
	switch {
	case g.has("--detach"):
	case len(operands) > 2:
		name = g.branchName(operands[2])
	default:
		name = filepath.Base(operands[1].Text)
	}
	return cmp.Or(created, reset, name), true
}

func (g gitCall) inNewWorktree() bool {
	return slices.ContainsFunc(g.earlier, func(cmd *shell.Command) bool {
		_, adds := gitCall{g.judgement, cmd}.addsWorktree(g.dir())
		return cmd.Program == "git" && adds
	})
}

// pushedBranches returns the remote's branches that a push would write or delete.
func (g gitCall) pushedBranches() (names []string) {
	operands := g.cmd.Operands()
	if g.has("--mirror") {
		return []string{anyBranch}
	}
	specs, config := g.refspecs(), g.configuration()
	mode, _ := config.Get("push.default")
	switch {
	case g.has("--all"):
		specs = []string{":"}
	case len(specs) > 0 || g.has("--tags") || mode == "nothing":
	case mode == "matching":
		specs = []string{":"}
	default:
		specs = []string{g.checkedOut()}
		if specs[0] == anyBranch {
			return specs
		}
	}
	for i, spec := range specs {
		source, target, mapped := strings.Cut(strings.TrimPrefix(spec, "+"), ":")
		switch {
		case i > 0 && specs[i-1] == "tag", spec == "tag":
		case i+1 < len(operands) && g.cmd.IsCurrentBranch(operands[i+1]):
			names = append(names, g.checkedOut())
		case i+1 < len(operands) && operands[i+1].Unknown:
			names = append(names, g.unknownBranch())
		case mapped && source == "" && target == "":
			names = append(names, g.matchingBranches("*", "*")...)
		case strings.Contains(source, "*"):
			names = append(names, g.matchingBranches(source, cmp.Or(target, source))...)
		case mapped:
			names = append(names, branchOfRef(target))
		case source == "HEAD" || source == "@":
			names = append(names, g.checkedOut())
		case (mode == "upstream" || mode == "tracking") && !g.has("--delete"):
			upstream, _ := config.Get("branch." + branchOfRef(source) + ".merge")
			names = append(names, branchOfRef(cmp.Or(upstream, source)))
		default:
			names = append(names, branchOfRef(source))
		}
	}
	return names
}

// matchingBranches returns where a refspec with a * sends the local branches.
func (g gitCall) matchingBranches(source, target string) (names []string) {
	locals, _ := g.localState().Branches()
	prefix, suffix, _ := strings.Cut(source, "*")
	for _, name := range append(locals, g.checkedOut()) {
		if strings.HasPrefix(source, "refs/") {
			name = "refs/heads/" + name
		}
		rest, starts := strings.CutPrefix(name, prefix)
		if middle, ends := strings.CutSuffix(rest, suffix); starts && ends {
			names = append(names, branchOfRef(strings.Replace(target, "*", middle, 1)))
		}
	}
	return names
}
