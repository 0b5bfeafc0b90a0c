package briefing

// Native says what an agent loads by itself, so that guard repeats none of it.
// The zero value describes a program that loads nothing.
type Native struct {
	// Agent is the agent's name, for the receipt.
	Agent string

	// CodexChain is set for an agent that loads the AGENTS.md chain by Codex's
	// rules, within Codex's budget.
	CodexChain bool
	// CodexOverrides holds the KEY=VALUE of each -c flag, in order, and
	// CodexProfile the value of --profile. Codex's own files are read here.
	CodexOverrides []string
	CodexProfile   string

	// Files holds the absolute paths of other files that the agent loads whole
	// at its start, such as CLAUDE.md. Those that do not exist are passed over,
	// and a link counts as its target.
	Files []string
	// Imports is set where those files may pull in others by writing @PATH.
	Imports bool

	// Nested holds the names of files that the agent loads by itself when it
	// first works in their folder, such as CLAUDE.md or AGENTS.md.
	Nested []string
	// CopilotInstructions is set for an agent that reads both
	// .github/copilot-instructions.md and .github/instructions.
	CopilotInstructions bool
	// SkillDirs holds the folders, from the project root, in which the agent
	// finds skills: ".claude/skills", for one.
	SkillDirs []string
}
