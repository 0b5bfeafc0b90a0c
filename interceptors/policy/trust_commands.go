package policy

import (
	"slices"

	"guard/interceptors/checksum"
	"guard/interceptors/git"
)

// UntrustedCommands returns those of a plan's commands that no person has agreed
// to run in this project. Trust is tied to each command's text.
func UntrustedCommands(project git.Project, commands []string) []string {
	s := storeOf(project)
	return slices.DeleteFunc(slices.Clone(commands), func(command string) bool { return s.exists("commands", checksum.Of(command)) })
}

// TrustCommands takes these commands out of [UntrustedCommands].
func TrustCommands(project git.Project, commands []string) error {
	return storeOf(project).trust("commands", commands)
}
