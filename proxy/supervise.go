package proxy

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"guard/interceptors/environ"
	"guard/interceptors/git"
	"guard/interceptors/kernel"
	"guard/interceptors/policy"
	"guard/proxy/session"
	"guard/proxy/session/live"
	"guard/proxy/session/wire"
	"guard/proxy/terminal"
	"guard/recorder"
)

// SupervisorCommand is the first argument of a guard that must call [Supervise].
const SupervisorCommand = "--supervise"

func supervisorArgs(id string, o Options) []string {
	return slices.Concat([]string{
		SupervisorCommand, "-id=" + id, "-role=" + o.Role,
		"-unattended=" + strconv.FormatBool(o.Unattended), "-no-kernel=" + strconv.FormatBool(o.NoKernel), "--",
	}, o.Argv)
}

// Supervise is the life of the supervisor. Call it from the main goroutine,
// with the arguments after [SupervisorCommand].
func Supervise(args []string) error {
	var s supervisor
	flags := flag.NewFlagSet("supervisor", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&s.id, "id", "", "")
	flags.StringVar(&s.Role, "role", "", "")
	flags.BoolVar(&s.Unattended, "unattended", false, "")
	flags.BoolVar(&s.NoKernel, "no-kernel", false, "")
	if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
		return errors.New(SupervisorCommand + " is for guard's own use")
	}
	s.Argv = flags.Args()
	collectLater()
	go policy.Preload()
	return terminal.Supervise(func(m *terminal.Monitor) {
		s.monitor = m
		s.run()
	})
}

// headroom moves Go's collections from every 4 MB to every 16 MB, and is never touched.
var headroom atomic.Pointer[[8 << 20]byte]

// collectLater keeps the collector out of the launch. Making the headroom would itself set it off.
func collectLater() {
	usual := debug.SetGCPercent(400)
	time.AfterFunc(time.Second, func() {
		headroom.Store(new([8 << 20]byte))
		debug.SetGCPercent(usual)
	})
}

type supervisor struct {
	Options
	id      string
	monitor *terminal.Monitor

	target   *target
	folder   *live.Session
	listener net.Listener
	// session is that of the project which the agent starts in.
	session *session.Session
	router  *session.Router
	// launch is nil where the agent starts without the launcher.
	launch *kernel.Launch
	// filtered is set where the agent is under the kernel interceptor.
	filtered bool
}

func (s *supervisor) run() {
	exit := terminal.Exit{Code: StatusFailure}
	if err := s.start(); err != nil {
		if s.launch != nil {
			// The launcher was never told what to become.
			s.launch.Close()
			s.monitor.Wait()
		}
		if start, ok := errors.AsType[*StartError](err); ok {
			exit.Code = start.Status()
		}
		s.fail(err)
		if s.router != nil {
			exit.Unrecorded = !s.router.Finish(exit)[0].Recorded
		}
	} else {
		exit = s.monitor.Wait()
		outcomes := s.router.Finish(exit)
		exit.Unrecorded = !outcomes[0].Recorded
		for _, o := range outcomes {
			exit.Secrets = append(exit.Secrets, o.Secrets...)
		}
		if exit.CutOff {
			// The front would have done this, and with it has gone whoever could be told of a failure.
			_ = recorder.ScrubRecording(s.id, exit.Secrets)
		}
		if exit.Status() == 0 && slices.ContainsFunc(outcomes, func(o session.Outcome) bool { return o.Unmet }) && s.target.headless() {
			exit.Code = statusNotDone
		}
		s.summarise(outcomes, s.monitor.HasDescendants())
	}
	// With nothing left to guard, all is tidied before the front returns.
	if !s.monitor.HasDescendants() {
		s.close()
		s.monitor.Release(exit)
		return
	}
	if s.router != nil {
		s.sublet()
		s.router.Linger()
	}
	s.monitor.Release(exit)
	s.monitor.WaitDescendants()
	s.close()
}

func (s *supervisor) start() error {
	rent()
	// The launcher starts up while the policy is read.
	kernelFault := s.startLauncher()
	config, err := s.read()
	if err != nil {
		return err
	}
	if config.Live, err = s.open(config); err != nil {
		return err
	}
	t := s.target
	prepared, err := t.prepare(s.folder.Dir, config.Briefing.Text)
	if err != nil {
		return fmt.Errorf("prepare %s: %w", t.agentName(), err)
	}
	if s.launch != nil {
		kernelFault = s.launch.Ready(config.Project.Root)
	}
	has := session.Protection{Kernel: kernelFault == nil, Hooks: prepared.Hooks, Briefed: prepared.Briefed, BriefByHook: prepared.BriefByHook}
	if has.Kernel {
		s.filtered = true
	} else if env, err := interceptShells(prepared.Env, filepath.Dir(s.folder.Dir)); err != nil {
		s.warn("the shell interceptor is off: " + err.Error())
	} else {
		prepared.Env, has.Shell = env, prepared.UsesShell
	}
	if s.session, err = session.Start(config, has); err != nil {
		return err
	}
	s.router = session.NewRouter(s.session)
	s.announce(has, kernelFault, prepared.Notices)
	go wire.Serve(s.listener, s.router.Answer)

	refused, message := s.session.Admit(wire.Shell{Argv: s.Argv, Dir: t.Dir, Env: t.Env})
	if err := t.admitted(refused, message, s.monitor.Notice); err != nil {
		return err
	}
	if !has.Kernel && !has.Hooks {
		// Nothing will hold the first write back, so give the snapshot a head start.
		select {
		case <-s.session.SnapshotReady():
		case <-time.After(snapshotLead):
		}
	}
	return s.startAgent(prepared.Args, t.program.Environ(prepared.Args, prepared.Env))
}

const snapshotLead = 300 * time.Millisecond

// read finds the program, and reads the policy and the instructions.
func (s *supervisor) read() (config session.Config, err error) {
	if s.target, err = findTarget(s.Argv); err != nil {
		return config, err
	}
	t := s.target
	_, described, err := policy.LoadUser()
	if err != nil {
		return config, err
	}
	t.recognise(described)
	config = session.Config{
		Argv: s.Argv, Env: t.Env, Dir: t.launch.Dir, Project: git.Find(t.launch.Dir), Agent: t.agent,
		Unattended: s.Unattended, OnScreen: isTerminal(os.Stderr), User: s.monitor, EchoesHooks: t.launch.EchoesHooks,
	}
	if config.Policy, err = policy.Load(config.Project); err != nil {
		return config, err
	}
	if err := config.Policy.CheckRole(s.Role); err != nil {
		return config, err
	}
	config.Briefing = session.Brief(t.agent, t.Invocation, config.Dir, config.Policy, s.Role)
	return config, nil
}

// open makes the session's folder and socket, and points the agent at them.
func (s *supervisor) open(config session.Config) (_ *live.Session, err error) {
	t := s.target
	s.folder, err = live.Create(config.Info(s.id, t.agentName(), s.Role))
	if err != nil {
		return nil, err
	}
	if s.listener, err = wire.Listen(s.folder.Socket()); err != nil {
		return nil, fmt.Errorf("open the session's socket: %w", err)
	}
	contextFile := filepath.Join(s.folder.Dir, "context.md")
	if err := os.WriteFile(contextFile, []byte(config.Briefing.Full), 0o600); err != nil {
		s.warn(err.Error())
	}
	t.Env = environ.With(t.Env, live.SessionVariable, s.id)
	t.Env = environ.With(t.Env, live.SocketVariable, s.folder.Socket())
	t.Env = environ.With(t.Env, live.ContextVariable, contextFile)
	// A shell that outlived an earlier session may still have these.
	t.Env = environ.With(environ.With(t.Env, wire.MemberVariable, ""), wire.ShellChainVariable, "")
	return s.folder, nil
}

func (s *supervisor) close() {
	if s.router != nil {
		s.router.Close()
	}
	// The folder goes before the socket closes: a hook that finds the socket
	// dead and the folder there takes the supervisor for killed.
	if s.folder != nil {
		s.folder.Remove()
	}
	if s.listener != nil {
		s.listener.Close()
	}
	live.Sweep()
}
