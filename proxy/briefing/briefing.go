// Package briefing works out what an agent is told: the AGENTS.md chain, the
// rules in force, its role, memory and plans, and the instructions that arrive
// only when it works on the files that they are about.
package briefing

import (
	"path/filepath"
	"strings"
	"time"

	"guard/interceptors/checksum"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/recorder/notes/document"
)

// Request describes one launch.
type Request struct {
	// Dir is the folder that the agent works in.
	Dir     string
	Project git.Project
	// Policy may be nil, and then no rules are mentioned.
	Policy *policy.Policy
	// Role is "" or a key of Policy.Roles.
	Role   string
	Native Native
	// Env is the agent's environment; nil stands for guard's own.
	Env []string
}

// Briefing is what one session's agent is told. It is safe for concurrent use.
type Briefing struct {
	// Text is what guard must add to what the agent loads by itself: at its
	// start, after compaction, and for each subagent. It is often empty.
	Text string
	// Full also holds the part of the chain that the agent loads by itself.
	Full string
	// Receipt accounts for both.
	Receipt Receipt
	// Warnings are for the user, a line each.
	Warnings []string
	// Version is a short digest of the instruction files; "" if there are none.
	Version string
	// Plan is the name of the active plan, or "".
	Plan string

	sources *sources
	demand  demand
}

// sources is what a briefing is drawn from. It is fixed once Build returns.
type sources struct {
	Request
	Conventions
	reader document.Reader
	// own holds what the agent loads by itself, and told what guard has read
	// for the start; together they are all that the model begins with.
	own, told loads
	scoped    []scoped
}

// Build reads the instructions for a launch. It never fails: what cannot be
// read is left out, with a warning. It reads no folder of the tree but those on the way
// to Dir and those that it knows by name, and starts git only for [Native.Checkout].
func Build(request Request) *Briefing {
	if dir, err := filepath.EvalSymlinks(request.Dir); err == nil {
		request.Dir = dir
	}
	s := &sources{Request: request, Conventions: request.Native.Conventions, reader: document.Reader{Project: request.Project}}
	s.own = s.ownFiles(s.Native.Files)

	b := builder{sources: s, now: time.Now()}
	b.result = &Briefing{sources: s, Receipt: Receipt{Agent: s.Native.Agent, Items: []Item{}}}
	b.result.demand.given, b.result.demand.unreported = map[string]map[string]bool{}, map[string][]Item{}
	if s.Chain.Untrusted {
		b.chain()
	} else {
		// These two cost more than all the rest, and the agent is waiting.
		addMemory, addPlans := b.meanwhile((*builder).memory), b.meanwhile((*builder).plans)
		b.chain()
		b.projectInstructions()
		b.contexts()
		b.agentFiles()
		b.scopedInstructions()
		b.skills()
		b.rules()
		addMemory()
		addPlans()
	}
	b.profile()
	b.passage(Item{Path: "[role." + s.Role + "]", Kind: KindRole}, roleText(s.Policy, s.Role))
	b.result.Text, b.result.Full, b.result.Version = join(b.added...), join(b.full...), s.told.version()
	return b.result
}

// RoleText returns the paths and instructions of a role, for a subagent
// of that type. It is "" where no role has that name, and for the
// session's own role, which Text holds already.
func (b *Briefing) RoleText(name string) string {
	if name == b.sources.Role {
		return ""
	}
	return roleText(b.sources.Policy, name)
}

// join puts a blank line between passages, and a newline after the last.
func join(passages ...string) string {
	var kept []string
	for _, passage := range passages {
		if passage != "" {
			kept = append(kept, strings.TrimSuffix(passage, "\n")+"\n")
		}
	}
	return strings.Join(kept, "\n")
}

// titled returns a passage under a heading that says where it comes from.
func titled(title, body string) string { return "# " + title + "\n\n" + body }

func (l loads) version() string {
	if len(l) == 0 {
		return ""
	}
	var all strings.Builder
	for _, file := range l {
		all.WriteString(file.Name + "\x00" + file.Body() + "\x00")
	}
	return checksum.Of(all.String())[:12]
}
