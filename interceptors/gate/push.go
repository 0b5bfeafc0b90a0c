package gate

import (
	"context"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/git"
	"guard/interceptors/policy"
)

func (g *Gate) hasCommitChecks() bool {
	return slices.ContainsFunc(g.config.Policy.Commit.Parts, func(part policy.CommitPart) bool { return part.Checks != nil })
}

// judgePush checks what git commit never saw. Only the tip of each pushed branch
// is checked, since a later commit may have mended an earlier one.
func (g *Gate) judgePush(ctx context.Context, c attempt, at stage) []interceptors.Match {
	if at == early || !g.hasCommitChecks() || c.HasFlag("--delete") {
		return nil
	}
	if !c.now && !g.lifted(RuleAlone) {
		m := c.refusal(RuleAlone, "this project checks commits before they are pushed, and here they cannot be known until the line runs")
		m.Instead = "run the earlier part first, then git push as a command of its own"
		return []interceptors.Match{m}
	}
	if at == preview || g.lifted(RuleCheck) {
		return nil
	}
	for _, tip := range c.pushedTips(ctx) {
		if failed := g.checkTip(ctx, c, tip); failed != nil {
			return failed
		}
	}
	return nil
}

// pushedTips returns the commits that the push would put on the remote's refs.
func (c attempt) pushedTips(ctx context.Context) []string {
	var names []string
	if operands := c.Operands(); len(operands) > 1 {
		for _, spec := range operands[1:] {
			source, _, _ := strings.Cut(strings.TrimPrefix(spec.Text, "+"), ":")
			switch {
			case spec.Unknown:
				names = append(names, "HEAD")
			case strings.Contains(source, "*"):
				names = append(names, "--glob="+source)
			case source != "":
				names = append(names, c.commitCalled(ctx, source))
			}
		}
	} else if c.HasFlag("--all", "--mirror") {
		names = []string{"--branches"}
	} else if !c.HasFlag("--tags") {
		names = []string{"HEAD"}
	}
	if c.HasFlag("--tags", "--mirror") {
		names = append(names, "--tags")
	}
	if names == nil {
		return nil
	}
	// Where git cannot name them, it cannot push them either.
	tips, _ := c.project.Command(ctx, slices.Concat([]string{"rev-list", "--no-walk"}, names, []string{"--"})...).Lines()
	return tips
}

// commitCalled takes a name that does not exist for a branch which the line is about to start at HEAD.
func (c attempt) commitCalled(ctx context.Context, name string) string {
	if id, err := c.project.Command(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}").Line(); err == nil {
		return id
	}
	return "HEAD"
}

func (g *Gate) checkTip(ctx context.Context, c attempt, tip string) []interceptors.Match {
	unpushed, err := c.project.Command(ctx, "rev-list", tip, "--not", "--remotes", "--").Lines()
	if err != nil {
		return c.unreadable(err)
	}
	if len(unpushed) == 0 || allByGitCommit(ctx, c.project, unpushed) {
		return nil
	}
	t, err := readPushed(ctx, c.project, tip)
	if err != nil {
		return c.unreadable(err)
	}
	ctx, release, err := g.takeTurn(ctx, c.project.Root)
	if err != nil {
		return c.busy()
	}
	defer release()
	passed, failed := g.runChecks(ctx, c, AtPush, t)
	if len(passed) > 0 && t.onDisk() {
		g.rememberOnDisk(t.disk, currentWorktree(ctx, c.project), passed)
	}
	return failed
}

// allByGitCommit reports whether the reflogs say that git commit made each commit.
// Such a one has met the gate, or is a person's own.
func allByGitCommit(ctx context.Context, project git.Project, commits []string) bool {
	moves, _ := project.Command(ctx, "log", "--walk-reflogs", "--format=%H %gs", "--grep-reflog=^commit", "HEAD", "--branches", "--").Lines()
	made := map[string]bool{}
	for _, move := range moves {
		id, _, _ := strings.Cut(move, " ")
		made[id] = true
	}
	return !slices.ContainsFunc(commits, func(id string) bool { return !made[id] })
}

// readPushed describes a branch's tip. What it changes is all that its unpushed commits do.
func readPushed(ctx context.Context, project git.Project, tip string) (*pendingCommit, error) {
	changed, err := project.Command(ctx, "log", "-z", "--format=", "--name-only", "--no-renames", "-m", tip, "--not", "--remotes", "--").
		NoTimeout().List()
	if err != nil {
		return nil, err
	}
	t, err := readExisting(ctx, project, tip)
	t.changed = changed
	return t, err
}

func readExisting(ctx context.Context, project git.Project, commit string) (*pendingCommit, error) {
	l := project.Lister(ctx, "")
	t := &pendingCommit{head: commit}
	t.compare(l, project.Root, l.Revision(commit), l.Disk(l.Index()))
	return t, l.Err
}
