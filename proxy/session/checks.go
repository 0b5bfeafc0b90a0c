package session

import (
	"context"
	"os/exec"
	"sync"

	"guard/interceptors"
	"guard/interceptors/kernel"
)

// checkStarter starts commit checks and a plan's commands, each under a filter of
// its own: they are guard's children, and so outside the agent's.
type checkStarter struct {
	root  string
	judge kernel.Judge
	// serving ends when no process is left under any of the filters.
	serving sync.WaitGroup
}

// start returns the launcher that has become check.
func (c *checkStarter) start(check *exec.Cmd) (*exec.Cmd, error) {
	launch, err := kernel.NewLaunch()
	if err != nil {
		return nil, err
	}
	cmd := launch.Command()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = check.Stdin, check.Stdout, check.Stderr
	cmd.Dir, cmd.SysProcAttr, cmd.WaitDelay = check.Dir, check.SysProcAttr, check.WaitDelay
	if err := cmd.Start(); err != nil {
		launch.Close()
		return nil, err
	}
	if err = launch.Ready(c.root); err == nil {
		err = launch.Exec(check.Path, check.Args, check.Environ())
	}
	if err != nil {
		launch.Close()
		_ = cmd.Wait()
		return nil, err
	}
	// A failed loop closes the filter, and the check then fails by itself.
	c.serving.Go(func() { _ = launch.Serve(c.judge) })
	return cmd, nil
}

// checkJudge puts a check's actions to the rules like any other program's, but
// not to hook scripts: the agent proposed none of them.
type checkJudge struct{ *Session }

func (j checkJudge) Judge(action interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	return j.judgeCall(action, false)
}
