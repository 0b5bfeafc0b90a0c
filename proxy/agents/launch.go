package agents

import (
	"slices"
	"strings"
	"time"

	"guard/interceptors/files"
	"guard/proxy/briefing"
)

// HookTimeout is how long every agent is told to wait for guard's hook. Most of
// them run the tool once it has passed, so an answer must come well before.
const HookTimeout = time.Hour

// Invocation is an agent's command as the user gave it.
type Invocation struct {
	// Path is the real program, never a shim of guard's.
	Path string
	// Args does not include the program's name.
	Args []string
	Env  []string
	// Dir is the absolute folder that the program is started in.
	Dir string
}

// Launch is what an invocation's arguments mean.
type Launch struct {
	// PassThrough is set where no agent starts, as with login or --version.
	PassThrough bool
	// Dir is the folder that the agent works in, which a flag may have moved.
	Dir string
	// Leaves is a sentence for the user where the work happens outside guard's
	// process tree, and "" where it stays inside.
	Leaves string
	// Contained is set where the agent starts itself again in a container. The kernel and shell interceptors
	// see nothing of that, and the former's no_new_privs would keep a rootless engine from starting it.
	Contained bool
	// Headless is set where the arguments ask for one prompt to be worked on with no screen.
	Headless bool
	// EchoesHooks is set for a headless agent that reports a stop hook's reason as a further prompt.
	EchoesHooks bool
}

// Setup is what a session gives to one launch.
type Setup struct {
	// StateDir is a private folder that lasts as long as the session. Launches
	// that join the session may share it.
	StateDir string
	// Guard is the absolute path that hooks run, as `GUARD hook NAME`.
	Guard string
	// Briefing is the text that guard must add for this agent; it may be "".
	Briefing string
	// PipedStdin and PipedStdout are set where that stream is not a terminal.
	PipedStdin, PipedStdout bool
}

// Prepared is an invocation with guard's hooks and briefing added.
type Prepared struct {
	// Args and Env replace the invocation's.
	Args []string
	Env  []string
	// Hooks is set where the agent should call guard's hook.
	Hooks bool
	// Briefed is set where the briefing reaches the model, by any means.
	Briefed bool
	// BriefByHook is set where the session must add [Agent.Owed] to the context
	// of each reply.
	BriefByHook bool
	// UsesShell is the agent's, outside a container.
	UsesShell bool
	// Notices say what is switched off or missing, and how to mend it. They do
	// not say which other interceptors remain, which only the session knows.
	Notices []string
}

// HookStatus says whether an agent would call guard's hook.
type HookStatus struct {
	Live bool
	// Why and Fix are set where it would not.
	Why string
	Fix string
	// Lacks holds the flags that this release is too old for, which guard does without.
	Lacks []string
}

const askTheManager = "ask whoever manages them"

func newPrepared(agent string, in Invocation, status HookStatus) Prepared {
	p := Prepared{Args: in.Args, Env: in.Env, Hooks: status.Live, Briefed: true}
	if !status.Live {
		p.Notices = []string{agent + " will not call guard's hooks: " + status.Why + "; " + status.Fix}
	}
	return p
}

// maxArgument is the longest argument that Linux lets a program be given.
const maxArgument = 128<<10 - 1

// fitsArgument reports whether a briefing can be passed as an argument, and
// where it cannot, notes that the agent goes without.
func (p *Prepared) fitsArgument(text string) bool {
	if len(text) <= maxArgument && !strings.Contains(text, "\x00") {
		return true
	}
	p.Briefed = false
	p.Notices = append(p.Notices,
		"the briefing cannot be passed as an argument, which holds at most 128 KiB of text; guard context shows what is in it")
	return false
}

func elsewhere(what string) string {
	return what + " works in a process that guard did not start, so guard cannot stop, brief or record that work"
}

// Inspect reads an invocation's arguments. It starts no program.
func (a *Agent) Inspect(in Invocation) Launch { return a.adapter.inspect(in) }

// Leftovers is described at [interceptors.AgentFacts]. An agent that guard does not know, which is nil, has none.
func (a *Agent) Leftovers() []string {
	if a == nil {
		return nil
	}
	return a.adapter.facts().Leftovers
}

// Native says what the agent loads by itself. With no Path, that is what its newest release loads.
func (a *Agent) Native(in Invocation) briefing.Native {
	// The agents go by the real path, whatever $PWD says.
	in.Dir = files.Resolve(in.Dir)
	native := a.adapter.native(in)
	all := Conventions(Invocation{Env: in.Env, Dir: a.Inspect(in).Dir})
	if native.LoadsChain {
		all.Chain = native.Conventions.Chain
	}
	native.Agent, native.Conventions = a.Name, all
	return native
}

// Hooks says whether this invocation would call guard's hook. Of setup it needs
// only Guard. It may run the agent's program, but never a model.
func (a *Agent) Hooks(in Invocation, setup Setup) HookStatus { return a.adapter.hooks(in, setup) }

// Prepare adds guard's hooks and briefing for this one launch, and leaves the
// agent's own configuration as it is. Hooks that cannot be added are a notice;
// an error means that the files for the launch could not be written.
func (a *Agent) Prepare(in Invocation, setup Setup) (Prepared, error) {
	in.Args, in.Env = slices.Clone(in.Args), slices.Clone(in.Env)
	p, err := a.adapter.prepare(in, setup)
	p.UsesShell = a.UsesShell && !a.Inspect(in).Contained
	return p, err
}
