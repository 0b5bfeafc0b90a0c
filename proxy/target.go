package proxy

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/term"

	"guard/interceptors/execute"
	"guard/interceptors/files"
	"guard/interceptors/policy"
	"guard/proxy/agents"
	"guard/proxy/shim"
)

// target is the command that a launch is about.
type target struct {
	agents.Invocation
	// name is the program as the user wrote it.
	name    string
	program shim.Program
	// agent is nil for a program that guard does not know.
	agent  *agents.Agent
	launch agents.Launch
}

func findTarget(argv []string) (*target, error) {
	// Not os.Getwd, which believes $PWD. Agents ask the system, which knows neither links nor other cases.
	dir, err := syscall.Getwd()
	if err != nil {
		return nil, files.NoWorkingDirectory(err)
	}
	t := &target{name: argv[0], Invocation: agents.Invocation{Args: argv[1:], Env: os.Environ(), Dir: dir}}
	if t.program, err = shim.Find(t.name, t.Args, t.Env); err != nil {
		return nil, &StartError{Name: t.name, Err: err}
	}
	t.Path, t.launch.Dir = t.program.Path, dir
	return t, nil
}

func (t *target) recognise(described map[string]policy.Agent) {
	if t.agent = agents.Find(t.name, described); t.agent != nil {
		t.launch = t.agent.Inspect(t.Invocation)
	}
}

// agentName is the program's name in the record.
func (t *target) agentName() string {
	if t.agent != nil {
		return t.agent.Name
	}
	return filepath.Base(t.name)
}

// prepare adds the hooks and the briefing, where guard knows how.
func (t *target) prepare(stateDir, briefing string) (agents.Prepared, error) {
	if t.agent == nil {
		return agents.Prepared{Args: t.Args, Env: t.Env, UsesShell: true}, nil
	}
	self, err := os.Executable()
	if err != nil {
		return agents.Prepared{}, err
	}
	in := t.Invocation
	in.Env = t.program.Probing(in.Env)
	prepared, err := t.agent.Prepare(in, agents.Setup{
		StateDir: stateDir, Guard: self, Briefing: briefing,
		PipedStdin: !isTerminal(os.Stdin), PipedStdout: !isTerminal(os.Stdout),
	})
	if t.agent.Relayed(t.Args) {
		t.Path, prepared.Args = self, slices.Concat([]string{RelayCommand, t.agent.Dialect, t.Path}, prepared.Args)
	}
	return prepared, err
}

func (t *target) argv(args []string) []string { return slices.Concat([]string{t.name}, args) }

// admitted passes on the session's ruling on the command itself.
func (t *target) admitted(refused bool, message string, notice func(string)) error {
	if message != "" {
		notice(strings.TrimSpace(strings.TrimPrefix(message, "guard: ")))
	}
	if refused {
		return &StartError{Name: t.name, Err: syscall.EACCES}
	}
	return nil
}

// become replaces this process with the program, and returns only on failure.
func (t *target) become(args, env []string) error {
	return &StartError{Name: t.name, Err: execute.File(t.Path, t.argv(args), t.program.Environ(args, env), syscall.Exec)}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// StartError says that the program could not be found or started.
type StartError struct {
	Name string
	Err  error
}

func (e *StartError) Error() string {
	if errors.Is(e.Err, execute.NoInterpreterError{}) {
		return e.Name + ": " + e.Err.Error()
	}
	if e.Status() == StatusNotFound {
		return e.Name + ": command not found"
	}
	if errno, ok := errors.AsType[syscall.Errno](e.Err); ok {
		return e.Name + ": " + errno.Error()
	}
	return e.Err.Error()
}

func (e *StartError) Unwrap() error { return e.Err }

// StatusNotFound is the exit status for a program that is not there.
const StatusNotFound = 127

const statusNotRunnable = 126

// Status returns what a shell would exit with.
func (e *StartError) Status() int {
	if errors.Is(e.Err, exec.ErrNotFound) || errors.Is(e.Err, os.ErrNotExist) {
		return StatusNotFound
	}
	return statusNotRunnable
}

// statusNotDone takes the place of a headless agent's 0 where the done gate's checks have not passed.
const statusNotDone = 1

// headless reports whether the run's status is likely to be all that a caller reads of it.
func (t *target) headless() bool {
	return t.launch.Headless || !isTerminal(os.Stdin) || !isTerminal(os.Stdout)
}
