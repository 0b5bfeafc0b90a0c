package interceptors

// Owner says whose some bytes are, and so what losing them would cost.
type Owner uint8

// The owners, from the cheapest loss to the dearest.
const (
	// InGit is content that a commit has.
	InGit Owner = iota
	// Output is what a build or a tool can make again.
	Output
	// AgentsOwn is exactly what this conversation left, where nobody's work was before.
	AgentsOwn
	// Person is all else.
	Person
	// Secret is a person's work that the table of kinds names as secret.
	Secret
)

// Stake is a file or link whose present bytes an action would destroy. It may
// lie anywhere, and is to be kept before the action goes ahead.
type Stake struct {
	// Path is absolute.
	Path  string
	Owner Owner
	// Op is Delete or Modify.
	Op Op
	// ByGit is set where git would write another version over the file, as git reset --hard does.
	ByGit bool
}

// GitStake is what an action would destroy in a repository, beside its files.
type GitStake struct {
	// Dir is the top of the worktree.
	Dir string
	// Staged is set where versions that only the index has would go.
	Staged bool
	// VacantSubmodules is Staged for each submodule whose git folder has outlasted its worktree.
	VacantSubmodules bool
	// Refs holds the full names of those that would go or move back. "refs/stash" stands for every stash.
	Refs []string
	// Whole is set where the repository itself would go.
	Whole bool
}
