// Package shell works out, without running anything, what a command line would
// run and which files it would touch.
package shell

// Op is what is done to a file.
type Op string

// The operations on a file.
const (
	Create Op = "create"
	Modify Op = "modify"
	Delete Op = "delete"
	// Read is only for rules: a command has its Reads apart from its Effects.
	Read Op = "read"
)

// Command is one program that a line would run. A launcher and the program
// that it starts are a Command each.
type Command struct {
	// Program is the bare name: "git" for /usr/bin/git, "supabase" for
	// supabase@latest, "python" for python3.12. It is "" for redirections that
	// stand alone, and where the name cannot be known.
	Program string
	Args    []Word
	// Dir is where it runs; "" if that cannot be known.
	Dir string
	// Env holds the NAME=value pairs that the line itself sets for it.
	Env []string
	// Stdin is what it would read, where that is known.
	Stdin string
	// Text is the part of the line that it came from.
	Text string
	// Via is the launcher, shell or interpreter that starts it, if any.
	Via *Command

	// DryRun is set where it only shows what it would do, or its help.
	DryRun bool
	// Remote is set where it runs in a container or on another machine, so
	// that its paths are not this machine's. Its Effects are those that reach
	// this machine through a bind mount.
	Remote bool
	// RunsDownload is set where it executes text that was just downloaded.
	RunsDownload bool

	// Effects include those of its redirections.
	Effects []Effect
	// Reads holds the files whose text it prints for the agent, or sends away.
	Reads []Reading
	// Shown is set where what it prints reaches whoever ran the line, unfiltered.
	Shown bool
	Reach Reach

	// arguments is Args as the program would read them; see parsed.
	arguments arguments
	// statements is what a database client is told to run.
	statements []string
	// taken is set where what it prints goes to a pipe, a word or a file.
	taken bool
}

// Word is one expanded argument.
type Word struct {
	Text string
	// Unknown is set where the value depends on something that has to run;
	// Text then holds the word as it was written.
	Unknown bool

	// partial is an unknown word's value, with a mark for each unknown part.
	partial string
	// swept is set on a word that a glob or a listing of files produced.
	swept bool
	// vanished is set on an unquoted variable that is empty here. It is kept,
	// since where the line really runs it may well be a flag's value.
	vanished bool
	// from is the file or command whose whole text a substitution put in it.
	from *origin
}

// Effect is one change to a file or folder.
type Effect struct {
	Op Op
	// Path is absolute and clean. Where Unknown is set, it is the folder that
	// the target is known to lie below, or "".
	Path    string
	Unknown bool
	// Recursive is set where all that lies below Path is affected too, and
	// on each file that a sweep such as find -delete or rm src/* picks.
	Recursive bool
	// From is set on the arrival of a move. A move is this one effect: it
	// also takes From away.
	From string
	// Content is the file's whole new text, where that is known.
	Content *string
}

// Context is the world that a line is analysed in. Files are read with os.
type Context struct {
	// Dir is the absolute working directory.
	Dir string
	// Env holds NAME=value pairs. A variable that is not among them is unset.
	Env []string
	// Tree may be nil, and what only git knows is then unknown.
	Tree Tree
	// Stdin, which may be nil, returns an exec's standard input, or "" where
	// that cannot be read. It is called only for a patch that names no file.
	Stdin func() string
}

// Tree is what git knows.
type Tree interface {
	// TopLevel returns the root of the worktree that holds dir, or "".
	TopLevel(dir string) string
	// Git returns the output of a git command that only reads: ls-files, a diff
	// of names, or a list of branches. It is asked only where the answer decides
	// which files or branches a line would change.
	Git(dir string, args ...string) (output string, ok bool)
	// Draft reports whether the session created the file, and nobody has committed it.
	Draft(path string) bool
}
