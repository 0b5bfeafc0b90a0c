package process

import "slices"

// Running is a process on this machine.
type Running struct {
	PID, Parent int
	// Name is the system's short name for it, which for a script is the script's.
	Name string
	Argv []string
}

// BehindShells returns the process with this id or, where that is a shell which was given
// one command, the nearest above it that is not.
func BehindShells(pid int) Running {
	p, ok := Look(pid)
	for ok && slices.Contains(shells, p.Name) && p.Parent > 1 {
		if _, isWrapper := ShellText(p.Argv); !isWrapper {
			break
		}
		p, ok = Look(p.Parent)
	}
	return p
}
