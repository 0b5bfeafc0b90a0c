package shell

// Pattern is a rule's description of a command: program, subcommands and flags.
type Pattern struct {
	text string
}

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }
