package engine

import (
	"errors"
	"slices"

	"guard/interceptors"
	"guard/interceptors/engine/ancestry"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
)

// judgement is the work on one action.
type judgement struct {
	*Engine
	action interceptors.Action
	grant  ancestry.Grant
	// quick forbids waiting.
	quick bool

	matches []interceptors.Match
	// causes holds the command behind each match, so that one command's many
	// files add up to one match for each rule.
	causes  []*shell.Command
	writes  []interceptors.Write
	commits []interceptors.Commit
	traces  []interceptors.Trace
	// stakes has each file once, by way of staked.
	stakes    []interceptors.Stake
	staked    map[string]bool
	gitStakes []interceptors.GitStake

	// These save asking the same twice in a row.
	lastLosses        gitLosses
	lastFolder        string
	lastRepository    git.Project
	build, buildKnown bool

	// ancestors holds the programs that led to the action, once they are needed.
	ancestors []*shell.Command
	// earlier holds the commands of the line that have been judged so far.
	earlier []*shell.Command
	// commands holds all those of the line. planned and unsaved are what plannedEffects and uncommitted have found.
	commands []*shell.Command
	planned  []shell.Effect
	unsaved  map[string][]string
	// generated counts the writes that unless_under has let through.
	generated int
	// refreshed holds the caches that have been checked for this action.
	refreshed []*git.State
	// walked counts files looked at, and gitCommands those looked into.
	walked, gitCommands int
}

// judge does the work. Its only error, like that of each step below it, is
// [ErrMustWait]: a step returns that before it tries a condition that could
// start git, so the conditions themselves are free to wait.
func (j *judgement) judge() error {
	j.action, j.grant = ancestry.Read(j.action)
	switch a := &j.action; {
	case a.Op == interceptors.Call:
		j.toolCall()
		return nil
	case a.Op == interceptors.Read:
		j.read(shell.Reading{Path: a.Path}, nil)
		return nil
	case a.Op != interceptors.Run:
		err := j.effect(shell.Effect{Op: shell.Op(a.Op), Path: a.Path, From: a.From, Recursive: a.Recursive, Content: a.Content}, nil)
		if err != nil || j.grant.Backup == "" {
			return err
		}
		// The backup is among the writes, unjudged: the edit was.
		j.grant.Lifted = true
		return j.effect(shell.Effect{Op: shell.Create, Path: j.grant.Backup}, nil)
	case j.grant.Lifted:
		return nil
	case a.Stage == interceptors.Exec:
		return j.exec()
	case j.quick:
		return ErrMustWait
	default:
		return j.line(a.Line, a.Dir, 0)
	}
}

func (j *judgement) verdict() interceptors.Verdict {
	verdict := interceptors.Verdict{Decision: policy.Allow, Writes: j.writes, Commits: j.commits, Traces: j.traces}
	verdict.Stakes, verdict.GitStakes = j.stakes, j.gitStakes
	verdict.Inherited = j.grant.By != "" || j.generated > 0 && j.generated == len(j.writes)
	if len(j.matches) == 0 {
		return verdict
	}
	return verdict.With(j.matches...)
}

// running reports whether the action is really under way, and not a proposal
// that can still be refused whole.
func (j *judgement) running() bool { return j.action.Stage == interceptors.Exec || j.syscall() }

// syscall reports whether the action is one step of a running program.
func (j *judgement) syscall() bool { return j.action.Stage == interceptors.SystemCall }

// past reports whether the action has already happened.
func (j *judgement) past() bool { return j.action.Stage == interceptors.Past }

// kernelWillJudge reports whether what cannot be known now may be left to the
// kernel interceptor.
func (j *judgement) kernelWillJudge() bool { return j.config.KernelLive && !j.running() }

func (j *judgement) exec() error {
	j.expireLayout()
	cmd, err := j.analyzeExec(j.action.Argv, j.action.Dir)
	if err != nil {
		return err
	}
	if j.quick && j.needsBranch(cmd) {
		return ErrMustWait
	}
	// The interpreter has no exec of its own.
	for via := cmd.Via; via != nil; via = via.Via {
		j.commandRules(via)
	}
	return j.command(cmd, 0)
}

func (j *judgement) analyzeExec(argv []string, dir string) (*shell.Command, error) {
	in := shell.Context{Dir: dir, Env: j.config.Env, Tree: gitTree{j}, Stdin: j.action.Stdin}
	if j.quick {
		return analyzeWithoutWaiting(argv, in)
	}
	return shell.AnalyzeExec(argv, in), nil
}

func (j *judgement) line(text, dir string, aliases int) error {
	env := j.config.Env
	if j.action.Env != nil {
		env = j.action.Env()
	}
	commands, err := shell.Analyze(text, shell.Context{Dir: dir, Env: env, Tree: gitTree{j}})
	if _, tooMuch := errors.AsType[*shell.LimitError](err); tooMuch {
		j.add(nil, interceptors.Match{
			Rule: interceptors.RuleTooLarge, Decision: policy.Deny, Subject: interceptors.Shorten(text),
			Why:     "guard cannot judge it: " + err.Error(),
			Instead: "split it into smaller commands, or write large text with the edit tool",
		})
	} else if err != nil {
		j.add(nil, interceptors.Match{
			Rule: interceptors.RuleUnparsable, Decision: policy.Deny, Subject: interceptors.Shorten(text),
			Why:     "guard cannot tell what it would do: " + err.Error(),
			Instead: "fix the quoting, or write it in plain bash syntax",
		})
	}
	if aliases == 0 {
		j.commands = commands
	}
	for _, cmd := range commands {
		if err := j.command(cmd, aliases); err != nil {
			return err
		}
	}
	return nil
}

// add records a match, or merges it into that of the same rule and command.
func (j *judgement) add(cause *shell.Command, m interceptors.Match) {
	for i := len(j.matches) - 1; i >= 0 && j.causes[i] == cause; i-- {
		if old := &j.matches[i]; old.Rule == m.Rule {
			// A walk gives the files of one target together.
			for _, target := range m.Targets {
				if n := len(old.Targets); n == 0 || old.Targets[n-1] != target {
					old.Targets = append(old.Targets, target)
				}
			}
			old.Loses = append(old.Loses, m.Loses...)
			return
		}
	}
	j.matches, j.causes = append(j.matches, m), append(j.causes, cause)
}

// leave adds a trace to the verdict. The files of one walk often give the same.
func (j *judgement) leave(kind interceptors.TraceKind, subject, value string) {
	trace := interceptors.Trace{Kind: kind, Subject: subject, Value: value}
	if n := len(j.traces); n == 0 || j.traces[n-1] != trace {
		j.traces = append(j.traces, trace)
	}
}

// checked returns the cache, having it look once for changes since its last use.
func (j *judgement) checked(tree *git.State) *git.State {
	if !j.quick && !slices.Contains(j.refreshed, tree) {
		j.refreshed = append(j.refreshed, tree)
		tree.Refresh()
	}
	return tree
}

// gitTree answers the shell analysis's questions.
type gitTree struct{ j *judgement }

func (t gitTree) TopLevel(dir string) string {
	if p := t.j.projectAt(dir); p.IsRepository() {
		return p.Root
	}
	return ""
}

func (t gitTree) Git(dir string, args ...string) (string, bool) {
	out, err := git.NewState(t.j.projectAt(dir)).Read(dir, args...)
	return out, err == nil
}

func (t gitTree) Draft(path string) bool { return t.j.isDraft(t.j.locate(t.j.realPath(path, true))) }

// projectAt is git.Find, with no system call for the usual case.
func (e *Engine) projectAt(dir string) git.Project {
	if at := e.locate(dir); at.zone == inProject && at.rel == "." {
		return at.tree.Project
	}
	return git.Find(dir)
}
