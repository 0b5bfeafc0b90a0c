package gate

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files/glob"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// stage is how far the gate goes with a commit.
type stage int

const (
	// early is a line whose git commit the kernel interceptor will see later.
	early stage = iota
	// preview does all but run the checks.
	preview
	final
)

// attempt is one git commit or git push that is about to run.
type attempt struct {
	*shell.Command
	action  interceptors.Action
	project git.Project
	// now is set where the files are as the commit will find them.
	now bool
}

// HasCommit reports, at little cost, whether [Gate.Commit] has anything to do.
func (g *Gate) HasCommit(v interceptors.Verdict) bool {
	return len(v.Commits) > 0 && (len(g.config.Policy.Commit.Parts) > 0 || g.has(policy.PreCommit))
}

func (g *Gate) readsTree() bool {
	return g.has(policy.PreCommit) ||
		slices.ContainsFunc(g.config.Policy.Commit.Parts, func(part policy.CommitPart) bool { return part.Checks != nil || part.Also != nil })
}

// Commit judges the commits in the engine's verdict on an action. Where the
// kernel interceptor is live, a line is only refused for what is plain already,
// and the rest waits for the exec of git. Call it last, for an action that
// nothing else stops. If ctx ends first, the commit is refused.
func (g *Gate) Commit(ctx context.Context, a interceptors.Action, v interceptors.Verdict, kernelLive bool) []interceptors.Match {
	if kernelLive && a.Stage == interceptors.Proposal {
		return g.commits(ctx, a, v, early)
	}
	return g.commits(ctx, a, v, final)
}

// Preview is [Gate.Commit] for an action that will not run: as if no kernel
// interceptor were live, and without the checks. It does run pre-commit scripts.
func (g *Gate) Preview(ctx context.Context, a interceptors.Action, v interceptors.Verdict) []interceptors.Match {
	return g.commits(ctx, a, v, preview)
}

func (g *Gate) commits(ctx context.Context, a interceptors.Action, v interceptors.Verdict, at stage) []interceptors.Match {
	if !g.HasCommit(v) {
		return nil
	}
	var matches []interceptors.Match
	for _, commit := range v.Commits {
		c := attempt{commit.Command, a, g.config.Project, commit.Alone || a.Stage == interceptors.Exec}
		if c.Dir != "" {
			c.project = git.Find(c.Dir)
		}
		if c.DryRun || !c.project.IsRepository() {
			continue
		}
		if c.Subcommand() == "push" {
			if !stops(matches) {
				matches = append(matches, g.judgePush(ctx, c, at)...)
			}
			continue
		}
		known, wrong := g.judgeMessage(c)
		if matches = append(matches, wrong...); at != early && !stops(matches) {
			matches = append(matches, g.judgeTree(ctx, c, at)...)
		}
		if at == final && !known && !stops(matches) {
			g.watch(ctx, c.project)
		}
	}
	return matches
}

func (g *Gate) judgeTree(ctx context.Context, c attempt, at stage) []interceptors.Match {
	if !g.readsTree() {
		return nil
	}
	if (!c.now || c.Dir == "") && !g.lifted(RuleAlone) {
		m := c.refusal(RuleAlone, "this project checks the tree before each commit, and here the tree cannot be known until the line runs")
		m.Instead = "run the earlier part first, then git commit as a command of its own"
		return []interceptors.Match{m}
	}
	t, err := readPending(ctx, c)
	if err != nil {
		return g.unlifted(c.unreadable(err))
	}
	if t.empty {
		return nil
	}
	if matches := g.unlifted(g.companions(c, t)); len(matches) > 0 {
		return matches
	}
	if matches := g.commitScripts(ctx, c, t); len(matches) > 0 || at == preview || g.lifted(RuleCheck) {
		return matches
	}
	return g.unlifted(g.check(ctx, c, t))
}

func (g *Gate) commitScripts(ctx context.Context, c attempt, t *pendingCommit) []interceptors.Match {
	if !g.has(policy.PreCommit) {
		return nil
	}
	// Not in the gate's private folder: a script may write to its index.
	dir, err := os.MkdirTemp("", "guard-index-")
	if err != nil {
		return g.unlifted(c.unreadable(err))
	}
	defer func() { _ = os.RemoveAll(dir) }()
	env, err := stagedEnv(ctx, c, t, dir)
	if err != nil {
		return g.unlifted(c.unreadable(err))
	}
	message, _ := c.message()
	return g.consult(ctx, proposal{
		Event: policy.PreCommit, Op: interceptors.Run, Command: commandLine(c.action), Dir: c.Dir,
		Files: t.changed, Message: message, Project: c.project.Root, Interceptor: c.action.Interceptor, env: env,
	})
}

func (c attempt) refusal(rule, why string) interceptors.Match {
	// A message of many lines would bury the reason.
	subject, _, _ := strings.Cut(c.Text, "\n")
	return interceptors.Match{Rule: rule, Decision: policy.Deny, Subject: subject, Why: why, Retry: true}
}

func (c attempt) unreadable(err error) []interceptors.Match {
	return []interceptors.Match{c.refusal(RuleCheck, "guard cannot tell what the commit holds: "+err.Error())}
}

// firstMatch returns the first of files that one of globs covers, or "".
func firstMatch(files []string, globs ...string) string {
	// A change anywhere in a package must start the checks for packages/*.
	for _, folder := range globs {
		globs = append(slices.Clip(globs), folder+"/**")
	}
	if i := slices.IndexFunc(files, glob.Compile(globs, "").Covers); i >= 0 {
		return files[i]
	}
	return ""
}

func (g *Gate) companions(c attempt, t *pendingCommit) []interceptors.Match {
	var matches []interceptors.Match
	for _, part := range g.config.Policy.Commit.Parts {
		cause := firstMatch(t.changed, part.Changed...)
		for _, companion := range part.Also {
			if cause != "" && firstMatch(t.changed, companion) == "" {
				m := c.refusal(RuleCompanion, fmt.Sprintf("the commit changes %s, so it must change %s too", cause, companion))
				m.Instead, m.Source = fmt.Sprintf("update %s, git add it, and commit again", companion), part.Origin.String()
				matches = append(matches, m)
			}
		}
	}
	return matches
}
