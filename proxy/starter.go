package proxy

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"

	"guard/interceptors/kernel"
	"guard/proxy/terminal"
)

var errKernelUnwanted = errors.New("it was switched off")

// starter starts the agent: through the kernel interceptor's launcher where
// there is one, and otherwise directly.
type starter struct {
	monitor *terminal.Monitor
	launch  *kernel.Launch
	fault   error
}

func newStarter(m *terminal.Monitor, noKernel bool) *starter {
	s := &starter{monitor: m, fault: errKernelUnwanted}
	if noKernel {
		return s
	}
	if s.launch, s.fault = kernel.NewLaunch(); s.fault == nil {
		if s.fault = m.Start(s.launch.Command()); s.fault != nil {
			s.launch.Close()
		}
	}
	if s.fault != nil {
		s.launch = nil
	}
	return s
}

// ready returns why the kernel interceptor is not live, or nil.
func (s *starter) ready(project string) error {
	if s.launch != nil {
		s.fault = s.launch.Ready(project)
	}
	return s.fault
}

func (s *starter) start(t *target, args, env []string, judge kernel.Judge) error {
	if launch := s.launch; launch != nil {
		if err := launch.Exec(t.Path, t.argv(args), env); err != nil {
			return fmt.Errorf("start %s: %w", t.name, err)
		}
		s.launch = nil
		go func() {
			if err := launch.Serve(judge); err != nil {
				s.monitor.Notice("warning: the kernel interceptor stopped: " + err.Error())
			}
		}()
		return nil
	}
	err := s.monitor.Start(&exec.Cmd{Path: t.Path, Args: t.argv(args), Env: env})
	if errors.Is(err, syscall.ENOEXEC) {
		err = s.monitor.Start(&exec.Cmd{Path: plainShell, Args: asScript(t.Path, args), Env: env})
	}
	if err != nil {
		return &StartError{Name: t.name, Err: err}
	}
	return nil
}

// abandon ends a launcher that was never told what to become.
func (s *starter) abandon() {
	if s.launch != nil {
		s.launch.Close()
		s.monitor.Wait()
	}
}
