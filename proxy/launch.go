// Package proxy runs one session from start to end.
//
// [Launch] is the front, the process that the user started. It starts guard
// again as the supervisor, [Supervise], which is the agent's parent and alone
// holds the policy and writes the record. An agent's shells reach it through
// [Shell], and its hooks through package hookclient.
package proxy

import (
	"fmt"
	"os"
	"os/exec"

	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/proxy/session/live"
	"guard/proxy/terminal"
	"guard/recorder"
)

// StatusFailure is the exit status of guard's own failure to run an agent.
const StatusFailure = 125

// Options describes a launch.
type Options struct {
	// Argv is the agent's command, as the user gave it.
	Argv       []string
	Role       string
	Trust      bool
	Unattended bool
	NoKernel   bool
}

// Console is how a launch reaches the user while the agent is not running.
type Console interface {
	// Notice prints one of guard's remarks.
	Notice(text string)
	// Confirm asks a question of yes or no. With no terminal, asked is false.
	Confirm(text, question string) (yes, asked bool)
}

// Launch runs a command guarded, and returns how it ended. Where no session is
// needed, or one is running already, this process becomes the command instead.
// The error is a [StartError] where the program itself is at fault.
func Launch(options Options, console Console) (terminal.Exit, error) {
	t, err := findTarget(options.Argv)
	if err != nil {
		return terminal.Exit{}, err
	}
	if t.program.Bounced {
		return terminal.Exit{}, t.become(t.Args, t.Env)
	}
	settings, described, err := policy.LoadUser()
	// A login or --version starts no agent, so no fault in a policy stops it.
	if t.recognise(described); t.launch.PassThrough {
		return terminal.Exit{}, t.become(t.Args, t.Env)
	}
	if outer, inside := live.Around(); inside && !outer.Lingering() {
		return terminal.Exit{}, join(outer, t, options, console)
	}
	if err != nil {
		return terminal.Exit{}, err
	}
	project := git.Find(t.launch.Dir)
	options.Unattended = options.Unattended || settings.Unattended
	options.NoKernel = options.NoKernel || !settings.Kernel || t.launch.Contained
	if err := settleTrust(project, options.Trust, options.Unattended, console); err != nil {
		return terminal.Exit{}, err
	}
	return runFront(options, project, settings, console)
}

func runFront(options Options, project git.Project, settings policy.Settings, console Console) (terminal.Exit, error) {
	self, err := os.Executable()
	if err != nil {
		return terminal.Exit{}, fmt.Errorf("find guard's own program: %w", err)
	}
	id := recorder.NewID()
	recording := recorder.NewRecording(id, project.Root, settings)
	exit, err := terminal.Run(terminal.Front{
		Supervisor: exec.Command(self, supervisorArgs(id, options)...),
		Sink:       recording,
		Notice:     console.Notice,
	})
	// A full disk stops the store and the recording alike, and is told once.
	if err := recording.Close(exit.Secrets...); err != nil && !exit.Unrecorded {
		console.Notice("warning: " + err.Error())
	}
	return exit, err
}
