package agents

import (
	"cmp"
	"slices"

	"guard/interceptors/policy"
	"guard/proxy/agents/internal/argv"
	"guard/proxy/briefing"
)

func init() { policy.Dialects = dialects }

func dialects() (names []string) {
	for _, agent := range Known() {
		names = append(names, agent.Dialect)
	}
	return names
}

// described is an agent from the user's configuration. It behaves as the agent
// whose dialect it speaks, except that a flag of its own may take the briefing.
type described struct {
	adapter
	description policy.Agent
}

func describe(name string, description policy.Agent) *Agent {
	agent := Find(cmp.Or(description.Dialect, name), nil)
	if agent == nil {
		agent = &Agent{UsesShell: true, adapter: hookless{}}
	}
	agent.Name, agent.adapter = name, described{agent.adapter, description}
	return agent
}

func (d described) prepare(in Invocation, setup Setup) (Prepared, error) {
	flag, value := cmp.Or(d.description.InstructionsFileFlag, d.description.InstructionsFlag), setup.Briefing
	if flag == "" {
		return d.adapter.prepare(in, setup)
	}
	setup.Briefing = ""
	p, err := d.adapter.prepare(in, setup)
	p.Briefed, p.BriefByHook = true, false
	if err != nil || value == "" {
		return p, err
	}
	if d.description.InstructionsFileFlag != "" {
		dir, err := setup.write(file{briefingFile, value})
		if err != nil {
			return p, err
		}
		value = dir + "/" + briefingFile
	}
	if p.fitsArgument(value) {
		p.Args = slices.Insert(p.Args, 0, flag, value)
	}
	return p, nil
}

// hookless is an agent that speaks no known dialect.
type hookless struct{ defaults }

func (hookless) facts() facts { return facts{} }

func (hookless) inspect(in Invocation) Launch {
	return Launch{Dir: in.Dir, PassThrough: len(in.Args) == 1 && argv.Listed("--help --version", in.Args[0])}
}

func (hookless) native(Invocation) briefing.Native { return briefing.Native{} }

func (hookless) hooks(Invocation, Setup) HookStatus {
	return HookStatus{Why: "its description names no dialect", Fix: "if it takes a known agent's hooks, set dialect in its [agent] table"}
}

func (hookless) prepare(in Invocation, _ Setup) (Prepared, error) {
	return Prepared{Args: in.Args, Env: in.Env}, nil
}

func (hookless) decode(raw []byte) (Event, error) { return claude{}.decode(raw) }
