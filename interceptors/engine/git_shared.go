package engine

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/git"
)

// popsOthersStash finds a stash that was made in another worktree: all of them share one list.
func (g gitCall) popsOthersStash() finding {
	if g.cmd.Subcommand() != "stash" || g.verb() != "pop" {
		return finding{}
	}
	repo := g.repository()
	if repo == nil || len(repo.Worktrees()) < 2 {
		return finding{}
	}
	which, known := g.stashNamed()
	if !known {
		return finding{}
	}
	which -= g.stashesPushed(repo)
	stashes, _ := repo.Stashes() // Where git cannot list them, it cannot pop one.
	if which < 0 || which >= len(stashes) {
		return finding{}
	}
	for _, other := range repo.Worktrees()[1:] {
		if madeIn(other, repo, which, stashes[which]) {
			return finding{holds: true, detail: stashes[which] + " was made in " + other.Root}
		}
	}
	return finding{}
}

// stashesPushed counts those that the line has made and not yet popped. In a clean tree git stash makes none.
func (g gitCall) stashesPushed(repo *git.State) (count int) {
	mayHaveWritten := false
	for _, cmd := range g.earlier {
		stash := gitCall{g.judgement, cmd}
		if !isGit(cmd, "stash") {
			mayHaveWritten = mayHaveWritten || len(cmd.Effects) > 0
			continue
		}
		switch stash.verb() {
		case "pop", "drop":
			count--
		case "list", "show", "apply", "clear", "branch":
		default:
			args := []string{"status", "--porcelain", "--untracked-files=no"}
			if stash.has("--include-untracked", "--all") {
				args = args[:2]
			}
			if out, err := repo.Read(stash.dir(), args...); mayHaveWritten || err != nil || out != "" {
				count++
			}
		}
	}
	return count
}

// madeIn goes by the branch in a stash's description, and without one by the commit that it was made on.
func madeIn(worktree git.Project, repo *git.State, which int, description string) bool {
	text, _ := os.ReadFile(filepath.Join(worktree.GitDir, "HEAD"))
	head := strings.TrimSpace(string(text))
	if branch, ok := strings.CutPrefix(head, "ref: refs/heads/"); ok {
		return strings.Contains(description, "(WIP on "+branch+": ") || strings.Contains(description, "(On "+branch+": ")
	}
	return strings.Contains(description, "n (no branch): ") && repo.Commit("stash@{"+strconv.Itoa(which)+"}^") == head &&
		(repo.Branch() != "" || repo.Commit("HEAD") != head)
}

// deletesOnlyMerged reports whether each branch that a push deletes is a side branch
// whose work the remote's main branch has, as far as the last fetch shows.
func (g gitCall) deletesOnlyMerged() bool {
	repo, remote := g.repository(), g.destination()
	if repo == nil || g.has("--prune") || anyUnknown(g.cmd.Args) {
		return false
	}
	var trunk string
	for _, name := range [...]string{"HEAD", "main", "master"} {
		if trunk == "" {
			trunk = repo.Commit("refs/remotes/" + remote + "/" + name)
		}
	}
	head, _ := repo.Read(repo.Root, "symbolic-ref", "--quiet", "refs/remotes/"+remote+"/HEAD")
	return trunk != "" && !slices.ContainsFunc(g.refspecs(), func(spec string) bool {
		name, deletes := strings.CutPrefix(strings.TrimPrefix(spec, "+"), ":")
		name = strings.TrimPrefix(name, "refs/heads/")
		ref := "refs/remotes/" + remote + "/" + name
		return (deletes || g.has("--delete")) && (isLasting(name) || ref == strings.TrimSpace(head) || !isMerged(repo, ref, trunk))
	})
}

// isLasting reports whether people and deploys go on using a branch of this name after a merge.
func isLasting(branch string) bool {
	first, _, _ := strings.Cut(branch, "/")
	return slices.Contains([]string{"main", "master", "trunk", "develop", "dev", "next", "stable", "staging", "production", "prod"}, branch) ||
		strings.HasPrefix(first, "release")
}

// isMerged covers a merge, a rebase, and a squash whose files have not changed since.
func isMerged(repo *git.State, ref, trunk string) bool {
	commits, err := repo.Read(repo.Root, "cherry", trunk, ref)
	if err != nil || !strings.Contains(commits, "+") {
		return err == nil
	}
	own, ownErr := repo.List("diff", "--name-only", "--no-renames", "-z", trunk+"..."+ref, "--")
	differing, err := repo.List("diff", "--name-only", "--no-renames", "-z", trunk+".."+ref, "--")
	return ownErr == nil && err == nil && len(own) > 0 &&
		!slices.ContainsFunc(own, func(file string) bool { return slices.Contains(differing, file) })
}

// hooksPathMatters reports whether git would run other hooks, and fewer, without the present value of core.hooksPath.
func (g gitCall) hooksPathMatters() bool {
	project := g.projectAt(g.dir())
	// The last value is the one that guard gives its own git.
	values, _ := git.NewState(project).List("config", "-z", "--type=path", "--get-all", hooksPath)
	if len(values) < 2 {
		return false
	}
	folder := g.realPath(files.InDir(project.Root, values[len(values)-2]), true)
	entries, _ := os.ReadDir(folder)
	return folder != g.realPath(filepath.Join(project.CommonDir, "hooks"), true) &&
		slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return !strings.Contains(entry.Name(), ".") })
}

// rewritesKeptHistory spares a clone that the session made or that lies in temp space, which is where a rewrite belongs.
func (g gitCall) rewritesKeptHistory() bool {
	// BFG and these flags name the repository in their arguments.
	named := !strings.HasPrefix(g.cmd.Program, "git") || g.has("--target") || len(g.cmd.GlobalValues("--git-dir")) > 0
	if named || g.cmd.Remote || g.cmd.Dir == "" {
		return true
	}
	switch dir := g.dir(); {
	case g.follows("worktree"):
		return true
	case !exists(dir):
		return !g.follows("clone")
	default:
		return !g.projectAt(dir).IsRepository() || g.repository() != nil
	}
}
