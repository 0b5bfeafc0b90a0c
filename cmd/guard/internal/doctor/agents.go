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
		status := shim.Inspect(name)
		if status.Real != "" {
			checks = append(checks, examineAgent(name, agents.Find(name, rules.Agents), status.Real, dir, kernel))
		}
		if status.Real != "" || status.Shim != "" {
			checks = append(checks, examineName(status))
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
	if agent != nil && agent.Dialect != "" {
		self, _ := os.Executable()
		program, _ := shim.Find(name, nil, os.Environ())
		hooks = agent.Hooks(agents.Invocation{Path: path, Env: program.Probing(os.Environ()), Dir: dir}, agents.Setup{Guard: self})
	}
	if hooks.Live {
		live = append(live, string(interceptors.Hook))
	}
	if kernel {
		live = append(live, string(interceptors.Kernel))
	} else if agent == nil || agent.UsesShell {
		live = append(live, string(interceptors.Shell))
	}
	check.Detail = "live: " + strings.Join(append(live, string(interceptors.Audit)), ", ")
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
func examineName(status shim.Status) Check {
	check := Check{Area: areaAgents, Name: status.Name}
	switch {
	case status.Problem != "":
		check.Status, check.Detail, check.Fix = Fault, status.Problem, status.Fix
	case status.Guarded:
		check.Status, check.Detail = OK, "the name runs guard's shim, then "+status.Real
	default:
		check.Status, check.Detail = Note, "the name runs "+status.Runs+", unguarded"
		check.Fix = "type guard " + status.Name + ", or run guard shim install " + status.Name
	}
	return check
}
