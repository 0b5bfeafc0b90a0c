package proxy

import (
	"errors"
	"fmt"
	"os/exec"

	"guard/interceptors/execute"
	"guard/interceptors/kernel"
)

var errKernelUnwanted = errors.New("it was switched off")

// startLauncher starts the kernel interceptor's launcher, or says why there is none.
func (s *supervisor) startLauncher() error {
	if s.NoKernel {
		return errKernelUnwanted
	}
	launch, err := kernel.NewLaunch()
	if err != nil {
		return err
	}
	if err := s.monitor.Start(launch.Command()); err != nil {
		launch.Close()
		return err
	}
	s.launch = launch
	return nil
}

// startAgent goes through the launcher where there is one, and otherwise starts the agent directly.
func (s *supervisor) startAgent(args, env []string) error {
	t := s.target
	if s.launch != nil {
		if err := s.launch.Exec(t.Path, t.argv(args), env); err != nil {
			return fmt.Errorf("start %s: %w", t.name, err)
		}
		go func() {
			if err := s.launch.Serve(s.router); err != nil {
				s.warn("the kernel interceptor stopped: " + err.Error())
			}
		}()
		return nil
	}
	asChild := func(path string, argv, env []string) error {
		return s.monitor.Start(&exec.Cmd{Path: path, Args: argv, Env: env})
	}
	if err := execute.File(t.Path, t.argv(args), env, asChild); err != nil {
		return &StartError{Name: t.name, Err: err}
	}
	return nil
}
