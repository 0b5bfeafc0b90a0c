package session

import (
	"context"
	"os/exec"

	"guard/interceptors"
	"guard/interceptors/kernel"
)

// startCheck starts a commit check under a filter of its own: it is the
// supervisor's child, and so outside the agent's.
func (s *Session) startCheck(check *exec.Cmd) (*exec.Cmd, error) {
	launch, err := startFiltered(check, s.Project.Root)
	if err != nil {
		return nil, err
	}
	// A failed loop closes the filter, and the check then fails by itself.
	go func() { _ = launch.Serve(checkJudge{s}) }()
	return launch.Command(), nil
}

// startFiltered starts a launcher that becomes check once it is served.
func startFiltered(check *exec.Cmd, project string) (*kernel.Launch, error) {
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
	if err = launch.Ready(project); err == nil {
		err = launch.Exec(check.Path, check.Args, check.Environ())
	}
	if err != nil {
		launch.Close()
		_ = cmd.Wait()
		return nil, err
	}
	return launch, nil
}

// checkJudge puts a check's actions to the rules like any other program's, but
// not to hook scripts: the agent proposed none of them.
type checkJudge struct{ *Session }

func (j checkJudge) Judge(action interceptors.Action) (kernel.Answer, func(context.Context) kernel.Answer) {
	return j.judgeCall(action, false)
}
