package session

import (
	"slices"

	"guard/interceptors"
	"guard/proxy/session/process"
)

// carries reports whether p only takes an agent's command on its way: a part of the agent or of
// its sandbox, or the shell with its wrapping. Codex has five for each call, and each repeats the rest.
func (l lineage) carries(p *interceptors.Process) bool {
	if p.Parent == nil {
		return true
	}
	// What a shell starts is the command itself, whatever its name.
	for above := p.Parent; above.Parent != nil; above = above.Parent {
		if process.IsShell(above.Argv) || !l.isOwnProgram(above) {
			return false
		}
	}
	if text, ok := process.ShellText(p.Argv); ok {
		return unwrapLine(text, l.agent) != text
	}
	return l.isOwnProgram(p)
}

func (l lineage) isOwnProgram(p *interceptors.Process) bool {
	return l.partOfAgent(p.Path, p.Argv) || slices.Index(p.Argv, "/proc/self/exe") == 0
}
