package doctor

import (
	"maps"
	"os"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/shim"
)

const areaAgents = "Agents"

func examineAgents(dir string, rules *policy.Policy, probes []Check) []Check {
	names := slices.Concat(slices.Collect(maps.Keys(rules.Agents)), shim.Installed())
	for _, agent := range agents.Known() {
		names = append(names, agent.Name)
	}
	slices.Sort(names)
	kernel := slices.ContainsFunc(probes, func(c Check) bool { return c.Name == string(interceptors.Kernel) && c.Status == OK })

	var checks []Check
	for _, name := range slices.Compact(names) {
		status, agent := shim.Inspect(name), agents.Find(name, rules.Agents)
		if status.Real != "" {
			checks = append(checks, examineAgent(name, agent, status.Real, dir, kernel))
		}
		if status.Real != "" || status.Shim != "" {
			checks = append(checks, examineName(status, agent, dir))
		}
	}
	if len(checks) == 0 {
		return []Check{{Area: areaAgents, Name: "agents", Status: Note,
			Detail: "none that guard knows is on PATH; guard PROGRAM guards any other"}}
	}
	return checks
}

func examineAgent(name string, agent *agents.Agent, path, dir string, kernel bool) Check {
	check := Check{Area: areaAgents, Name: name, Status: OK}
	var live []string
	hooks := agents.HookStatus{Why: "guard knows of none that it takes"}
	var contained bool
	if agent != nil && agent.Dialect != "" {
		self, _ := os.Executable()
		program, _ := shim.Find(name, nil, os.Environ())
		in := agents.Invocation{Path: path, Env: program.Probing(os.Environ()), Dir: dir}
		hooks, contained = agent.Hooks(in, agents.Setup{Guard: self}), agent.Inspect(in).Contained
	}
	if hooks.Live {
		live = append(live, string(interceptors.Hook))
	}
	var remark string
	switch {
	case contained:
		remark = "; the kernel and shell interceptors cannot see into its container"
	case kernel:
		live = append(live, string(interceptors.Kernel))
	case agent == nil || agent.UsesShell:
		live = append(live, string(interceptors.Shell))
	}
	check.Detail = "live: " + strings.Join(append(live, string(interceptors.Audit)), ", ") + remark
	if !hooks.Live {
		check.Status, check.Fix = Note, hooks.Fix
		check.Detail += "; no hooks, since " + hooks.Why
		if hooks.Fix != "" {
			check.Status = Fault
		}
	}
	if len(hooks.Lacks) > 0 {
		check.Detail += "; too old for " + wording.List(hooks.Lacks, "and") + ", which guard does without"
		if check.Status == OK {
			check.Status, check.Fix = Note, "update "+name
		}
	}
	return check
}

// examineName says what typing an agent's name really runs.
func examineName(status shim.Status, agent *agents.Agent, dir string) Check {
	check := Check{Area: areaAgents, Name: status.Name}
	switch {
	case status.Problem != "":
		check.Status, check.Detail, check.Fix = Fault, status.Problem, status.Fix
	case status.Guarded:
		check.Status, check.Detail = OK, "the name runs guard's shim, then "+status.Real
	default:
		check.Status, check.Detail = Note, "the name runs "+status.Runs+", "+withoutShim(agent, dir)
		check.Fix = "type guard " + status.Name + ", or run guard shim install " + status.Name
	}
	return check
}

// withoutShim says what guards an agent that guard does not launch.
func withoutShim(agent *agents.Agent, dir string) string {
	// A described agent may read its hooks from anywhere.
	if agent == nil || agent.Name != agent.Dialect {
		return "unguarded"
	}
	switch why, installed := agent.UncoveredByName(agents.Invocation{Env: os.Environ(), Dir: dir}); {
	case !installed:
		return "unguarded"
	case why != "":
		return "which the installed hook does not cover: " + why
	}
	return "with the installed hook and the audit alone"
}
