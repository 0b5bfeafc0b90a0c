package interceptors

// AgentFacts is what judging needs to know of one agent. The engine knows no
// agent by name: each agent's adapter supplies these.
type AgentFacts struct {
	// Name is how the name of its program starts.
	Name string
	// InstalledIn holds parts of the path of its program, for where that has
	// another name: "/claude/versions/".
	InstalledIn []string
	// Home is its folder in the user's home, and HomeVariable moves that.
	Home, HomeVariable string
	// ShellFolders holds the folders in Home that it has a shell write for it, and that hold nobody's work.
	ShellFolders []string
	// Settings holds the files where it saves things itself, as patterns for a
	// folder's name and a file's: ".claude/*". It may do so while it leaves
	// HookKeys as they are.
	Settings []string
	// HookKeys holds the dotted keys that decide which hooks run. OffKeys holds
	// those that turn hooks off if true, and NoteKeys those below HookKeys where
	// it only keeps notes.
	HookKeys, OffKeys, NoteKeys []string
	// Placeholders holds the names of the empty files and folders that its
	// sandbox makes in the project, and removes again, around each tool call.
	Placeholders []string
	// Leftovers holds the names of the empty files that its sandbox makes beside a .git, which it also makes
	// if need be, and leaves there. Its own process opens each for appending.
	Leftovers []string
	// MasksFiles is set where its sandbox hides files anywhere behind mounts. Its own process
	// opens each for appending, so that it exists, and later removes the empty ones. Its
	// tools neither append nor delete.
	MasksFiles bool
	// Worktrees is the folder, from a repository's root, that holds the worktrees which it
	// makes, and removes one file at a time.
	Worktrees string
}
