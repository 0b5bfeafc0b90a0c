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

// gitLosses is what one git command would lose.
type gitLosses struct {
	of                        *shell.Command
	changes, commits, stashes finding
}

// losses works them out once for all rules. That also lists the stakes, which are kept even where no rule asks.
func (g gitCall) losses() gitLosses {
	if g.lastLosses.of != g.cmd {
		g.lastLosses = gitLosses{g.cmd, g.discardsChanges(), g.dropsCommits(), g.dropsStash()}
		if g.writesIndex() {
			g.stakeStaged()
		}
	}
	return g.lastLosses
}

// discards takes a file that git would overwrite or remove. The agent may name
// its own work, but sweep away only what this task made.
func (g gitCall) discards(c change, named bool, found *finding) {
	g.hold(&c)
	g.stake(&c)
	if c.held.isPersons() && (!c.isDisposable() || c.op != interceptors.Delete) && !g.isBuildsToRemove(&c) || c.held.earlier && !named {
		found.add(c.path, g.display(c.location))
	}
}

// names reports whether one of the pathspecs is this very file.
func (g gitCall) names(pathspecs []shell.Word, path string) bool {
	return slices.ContainsFunc(pathspecs, func(word shell.Word) bool { return g.realPath(files.InDir(g.dir(), word.Text), false) == path })
}

// writesIndex reports whether a git command can replace or drop a staged version and leave the file alone.
// Those that overwrite the file too have their stakes from overwritesIn, and those that merge refuse to.
func (g gitCall) writesIndex() bool {
	switch g.cmd.Subcommand() {
	case "commit":
		return g.has("-a", "--all") || len(g.cmd.Operands()) > 0
	case "restore":
		return g.has("--staged")
	case "stash":
		return g.verb() != "list" && g.verb() != "show"
	case "add", "stage", "rm", "mv", "reset", "update-index", "read-tree", "apply":
		return true
	}
	return false
}

// stakeStaged stakes the versions that only the index has, unless the agent alone has written those files.
func (g gitCall) stakeStaged() {
	repo := g.repository()
	if repo == nil {
		return
	}
	changes, _ := repo.AllStaged()
	for _, c := range changes {
		if !c.OnlyInIndex() {
			continue
		}
		file := g.at(change{op: interceptors.Modify, cmd: g.cmd}, filepath.Join(repo.Root, c.Path))
		if g.hold(&file); !file.held.isAgents() {
			g.stakeInGit(interceptors.GitStake{Dir: repo.Root, Staged: true})
			return
		}
	}
}

// arrivesOver finds the untracked files that checking out another commit would
// replace. Git does that in silence to ignored ones, and by force to the rest.
func (g gitCall) arrivesOver(revision shell.Word, forced bool) (found finding) {
	if revision.Unknown || revision.Text == "HEAD" {
		return found
	}
	repo := g.repository()
	if repo == nil {
		return found
	}
	for _, rel := range repo.AddedBy(revision.Text) {
		path := filepath.Join(repo.Root, rel)
		if !exists(path) {
			continue
		}
		entry := repo.Lookup(rel)
		if entry.Tracked || entry.Ignored == "" && !forced {
			continue
		}
		c := g.at(change{op: interceptors.Modify, cmd: g.cmd, top: path}, path)
		g.hold(&c)
		g.stake(&c)
		if c.held.isPersons() && (c.held.owner == interceptors.Secret || entry.Ignored == "") {
			found.add(path, g.display(c.location))
		}
	}
	return found
}

// inSubmodules finds the edits that would be discarded in the submodules at or below the paths; with none, in all.
func (g gitCall) inSubmodules(paths []shell.Word, untrackedToo bool) (found finding) {
	repo := g.repository()
	if repo == nil {
		return found
	}
	for _, sub := range repo.Submodules() {
		chosen := len(paths) == 0 || anyUnknown(paths) || slices.ContainsFunc(paths, func(word shell.Word) bool {
			return files.Contains(g.realPath(files.InDir(g.dir(), word.Text), true), sub.Root)
		})
		switch {
		case !chosen:
		case untrackedToo:
			g.unsavedBelow(sub.Root, false, &found)
		default:
			found = found.and(g.overwritesIn(g.checked(g.state(sub)), sub.Root, discard{staged: true, whole: true}))
		}
	}
	return found
}

func (g gitCall) submoduleDiscards() finding {
	verb := g.verb()
	// Where the worktree has gone, git checks out by force whether it is told to or not.
	if repo := g.repository(); verb == "update" && repo != nil && repo.HasVacantSubmodule() {
		g.stakeInGit(interceptors.GitStake{Dir: repo.Root, VacantSubmodules: true})
	}
	if g.has("--force") && (verb == "update" || verb == "deinit") {
		return g.inSubmodules(g.cmd.Operands()[1:], verb == "deinit")
	}
	return finding{}
}

func (g gitCall) recursesIntoSubmodules() bool {
	if g.has("--recurse-submodules", "--no-recurse-submodules") {
		return g.has("--recurse-submodules")
	}
	if !exists(g.projectAt(g.dir()).Root + "/.gitmodules") {
		return false
	}
	value, _ := g.configuration().Get("submodule.recurse")
	return value == "true"
}

// inEachSubmodule returns a git command of git submodule foreach once for each place that it will run in.
func (j *judgement) inEachSubmodule(cmd *shell.Command) (commands []*shell.Command) {
	if cmd.Program != "git" || cmd.Dir != "" || j.running() {
		return nil
	}
	for via := cmd.Via; via != nil; via = via.Via {
		if !isGit(via, "submodule") || via.Dir == "" {
			continue
		}
		if repo := (gitCall{j, via}).repository(); repo != nil {
			for _, sub := range repo.Submodules() {
				there := *cmd
				there.Dir = sub.Root
				commands = append(commands, &there)
			}
		}
		break
	}
	return commands
}

func (f finding) and(other finding) finding {
	f.holds, f.targets, f.loses = f.holds || other.holds, append(f.targets, other.targets...), append(f.loses, other.loses...)
	f.detail = cmp.Or(f.detail, other.detail)
	return f
}

// movedInto returns what the line first moves to where this git clean reaches. Git's rehearsal knows nothing of that.
func (g gitCall) movedInto(repo *git.State, dir string, pathspecs []shell.Word) (sources []string) {
	if g.kernelWillJudge() {
		return nil
	}
	for _, cmd := range g.earlier {
		for _, effect := range cmd.Effects {
			rel, inside := files.Within(repo.Root, effect.Path)
			if cmd.Program == "git" || effect.From == "" || !inside || !files.Contains(dir, effect.Path) {
				continue
			}
			chosen := len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(word shell.Word) bool {
				return strings.ContainsAny(word.Text, "*?[:") || files.Contains(files.InDir(dir, word.Text), effect.Path)
			})
			if entry := repo.Lookup(rel); chosen && !entry.Tracked && (g.has("-x") || g.has("-X") == (entry.Ignored != "")) {
				sources = append(sources, effect.From)
			}
		}
	}
	return sources
}
