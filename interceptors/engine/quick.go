package engine

import (
	"errors"
	"sync"

	"guard/interceptors"
	"guard/interceptors/shell"
)

// ErrMustWait says that a verdict needs git, or a walk through a folder. Call
// [Engine.Judge] from a goroutine that may wait.
var ErrMustWait = errors.New("the verdict must wait for git")

// spareJudgements saves Quick its largest allocation.
var spareJudgements = sync.Pool{New: func() any { return new(judgement) }}

// Quick is Judge for the notification loop: it never waits and never starts
// git. Its only error is [ErrMustWait].
func (e *Engine) Quick(a interceptors.Action) (interceptors.Verdict, error) {
	j := spareJudgements.Get().(*judgement)
	defer spareJudgements.Put(j)
	*j = judgement{Engine: e, action: a, quick: true}
	if err := j.judge(); err != nil {
		return interceptors.Verdict{}, err
	}
	return j.verdict(), nil
}

// needsRepository reports whether a condition may ask git about the command.
// The subcommands that tools run all the time can lose nothing.
func (j *judgement) needsRepository(cmd *shell.Command) bool {
	onlyReads := isGit(cmd, "", "cat-file", "check-ignore", "diff", "diff-files", "diff-index", "for-each-ref", "log", "ls-files", "ls-tree",
		"merge-base", "rev-list", "rev-parse", "show", "status", "symbolic-ref")
	return cmd.Program == "git" && (!onlyReads || len(cmd.Effects) > 0)
}

// mayLoseWork reports whether a condition may ask git whose work the file holds.
func (c *change) mayLoseWork() bool {
	takesContent := c.op == interceptors.Delete || c.op == interceptors.Modify && (c.from != "" || c.content != nil)
	return c.zone == inProject && (c.unknown || takesContent && !c.isDisposable()) || takesContent && c.held.isPersons()
}

// analyzeWithoutWaiting fails where the analysis needs git or standard input.
func analyzeWithoutWaiting(argv []string, in shell.Context) (*shell.Command, error) {
	tree := &unansweredTree{Tree: in.Tree}
	in.Tree = tree
	if in.Stdin != nil {
		in.Stdin = func() string {
			tree.err = ErrMustWait
			return ""
		}
	}
	cmd := shell.AnalyzeExec(argv, in)
	return cmd, tree.err
}

// unansweredTree fails the questions that need git. The analysis takes no
// errors, so it keeps the failure.
type unansweredTree struct {
	shell.Tree
	err error
}

func (t *unansweredTree) Git(string, ...string) (string, bool) {
	t.err = ErrMustWait
	return "", false
}

func (t *unansweredTree) Draft(string) bool {
	t.err = ErrMustWait
	return false
}
