package doctor

import (
	"os"
	"slices"
	"strings"

	"guard/interceptors/wording"
	"guard/proxy/agents"
)

const areaEditors = "Editors"

// route is one agent's settings as a way into a host.
type route struct {
	agents.Host
	agent string
	// why is "" where the hook in those settings would run.
	why       string
	installed bool
}

// examineEditors reads the agents' settings. It does not look for the editors themselves.
func examineEditors(dir string) (checks []Check) {
	var hosts []string
	routes := map[string][]route{}
	for _, agent := range agents.Known() {
		why, installed := agent.Uncovered(agents.Invocation{Env: os.Environ(), Dir: dir})
		for _, host := range agent.Hosts() {
			if routes[host.Name] == nil {
				hosts = append(hosts, host.Name)
			}
			routes[host.Name] = append(routes[host.Name], route{host, agent.Name, why, installed})
		}
	}
	for _, host := range hosts {
		checks = append(checks, examineEditor(routes[host]))
	}
	slices.SortStableFunc(checks, func(a, b Check) int { return strings.Compare(a.Fix, b.Fix) })
	return checks
}

func examineEditor(routes []route) Check {
	check := Check{Area: areaEditors, Name: routes[0].Name, Status: Note}
	var live []string
	var needs, dead string
	for _, r := range routes {
		switch {
		case r.why == "" && r.Needs == "":
			check.Status, check.Detail = OK, "covered by the hook in "+r.agent+"'s settings"
			return check
		case r.why == "":
			live, needs = append(live, r.agent), r.Needs
		case r.installed:
			dead += "; not by " + r.agent + "'s: " + r.why
		}
	}
	if len(live) > 0 {
		check.Detail = "covered by the hook of " + wording.List(live, "or") + ", only if " + needs + dead
		return check
	}
	best := routes[max(0, slices.IndexFunc(routes, func(r route) bool { return r.Needs == "" }))]
	check.Detail, check.Fix = "not covered", "guard setup --everywhere "+best.agent
	if at := slices.IndexFunc(routes, func(r route) bool { return r.installed }); at >= 0 {
		check.Status, check.Detail = Fault, "not covered: "+routes[at].why
		check.Fix = "mend that, or run guard setup --everywhere " + routes[at].agent + " again"
	}
	return check
}
