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
func (e *Engine) Quick(a interceptors.Action) (_ interceptors.Verdict, err error) {
	j := spareJudgements.Get().(*judgement)
	defer func() {
		if j.gaveUp {
			_, err = recover(), ErrMustWait
		}
		spareJudgements.Put(j)
	}()
	*j = judgement{Engine: e, action: a, quick: true}
	return j.judge(), nil
}

// mustWait comes before each step that could start git or walk a folder, so what follows it is
// free to wait. A quick judgement ends here, and unwinds to [Engine.Quick].
func (j *judgement) mustWait() {
	if !j.mayWait() {
		panic(ErrMustWait)
	}
}

// mayWait is mustWait for the shell analysis's questions. The analysis would swallow the panic, so it is left to finish.
func (j *judgement) mayWait() bool {
	j.gaveUp = j.quick
	return !j.quick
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
