package session

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/shell"
	"guard/proxy/agents"
)

// subtree is a process and its descendants. It is made at the exec, before the
// Process exists, and settles on the first one that fits.
type subtree struct {
	parent *interceptors.Process
	argv   []string
	root   *interceptors.Process
}

func newSubtree(exec interceptors.Action) *subtree {
	return &subtree{parent: exec.Caller, argv: exec.Argv}
}

// is reports whether the action is the very exec that the subtree was made at.
func (t *subtree) is(action interceptors.Action) bool {
	return len(action.Argv) > 0 && len(t.argv) > 0 && &action.Argv[0] == &t.argv[0]
}

func (t *subtree) holds(p *interceptors.Process) bool {
	for ; p != nil; p = p.Parent {
		if t.root == nil && p.Parent == t.parent && slices.Equal(p.Argv, t.argv) {
			t.root = p
		}
		if p == t.root {
			return true
		}
	}
	return false
}

var (
	shells = []string{"sh", "bash", "zsh", "dash", "ksh", "fish"}
	// builders are never an agent: what they start is the inside of a build.
	builders = []string{
		"make", "gmake", "ninja", "cmake", "just", "task", "npm", "pnpm", "yarn", "bun", "cargo",
		"go", "mvn", "mvnw", "gradle", "gradlew", "pip", "tox", "rake", "git",
	}
	runtimes = []string{"node", "bun", "deno", "python", "python3"}
	// wrappers stand between an agent and its shell.
	wrappers = []string{"bwrap", "sandbox-exec", "guard"}
)

func programName(argv []string) string {
	if len(argv) == 0 {
		return ""
	}
	return strings.TrimPrefix(filepath.Base(argv[0]), "-")
}

func isShell(argv []string) bool { return slices.Contains(shells, programName(argv)) }

// shellText returns the text of sh -c TEXT.
func shellText(argv []string) (string, bool) {
	if !isShell(argv) {
		return "", false
	}
	command := false
	for i := 1; i < len(argv); i++ {
		switch arg := argv[i]; {
		case arg == "-o" || arg == "+o" || arg == "-O" || arg == "+O" || arg == "--rcfile" || arg == "--init-file":
			i++
		case strings.HasPrefix(arg, "--"):
		case strings.HasPrefix(arg, "-") || strings.HasPrefix(arg, "+"):
			command = command || strings.Contains(arg, "c")
			if strings.HasSuffix(arg, "o") {
				i++
			}
		default:
			return arg, command
		}
	}
	return "", false
}

// readsCommands reports whether argv is a shell that takes its commands from
// standard input, so that each of its children is a command of the agent's.
func readsCommands(argv []string) bool {
	return isShell(argv) && !slices.ContainsFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// isAgent reports whether p is the launched agent, or a part of it such as the
// native binary behind a Node launcher, as opposed to a command that it ran.
func (s *Session) isAgent(p *interceptors.Process) bool {
	if slices.Contains(builders, s.Live.Agent) {
		return p == nil
	}
	for ; p != nil && p.Parent != nil; p = p.Parent {
		if !s.partOfAgent(p.Argv) {
			return false
		}
	}
	return true
}

func (s *Session) partOfAgent(argv []string) bool {
	if slices.Contains(wrappers, programName(argv)) || readsCommands(argv) {
		return true
	}
	return !slices.Contains(shells, s.Live.Agent) && slices.ContainsFunc(programAndScript(argv), func(arg string) bool {
		name := filepath.Base(arg)
		return name == s.Live.Agent || s.Agent != nil && strings.Contains(name, s.Live.Agent)
	})
}

// programAndScript returns the words of argv that can name what runs. Gemini
// starts itself again as node --max-old-space-size=N gemini.
func programAndScript(argv []string) []string {
	if slices.Contains(runtimes, programName(argv)) {
		argv = operands(argv)
	}
	return argv[:min(2, len(argv))]
}

// outermost returns the command line that an exec stands for, if the agent
// itself proposed it. Without hooks, that is what hook scripts are shown.
func (s *Session) outermost(exec interceptors.Action) (line string, ok bool) {
	if exec.Caller == nil {
		return commandLine(exec), s.Agent == nil && !isShell(exec.Argv)
	}
	if !s.isAgent(exec.Caller) || s.partOfAgent(exec.Argv) {
		return "", false
	}
	if text, ok := shellText(exec.Argv); ok {
		line = proposedIn(text, s.Agent)
		return line, line != ""
	}
	// What a known agent runs without a shell is its own housekeeping.
	return commandLine(exec), s.Agent == nil || isShell(exec.Caller.Argv)
}

// proposedIn takes an agent's wrapping off the text that it gave to a shell.
func proposedIn(text string, agent *agents.Agent) string {
	if agent == nil {
		return text
	}
	return agent.Proposed(text)
}

// direct reports whether a kernel action is the agent's own edit or names its
// file, as opposed to what a formatter or generator does on the way.
func (s *Session) direct(action interceptors.Action) bool {
	p := action.Caller
	if p != nil && !s.isAgent(p) && names(p, action.Path) {
		p = p.Parent
	}
	for p != nil && p.Parent != nil && isShell(p.Argv) {
		if _, ok := shellText(p.Argv); !ok {
			break
		}
		p = p.Parent
	}
	return s.isAgent(p)
}

// names reports whether a program's arguments say that it will change path, as
// those of sed -i and cp do.
func names(p *interceptors.Process, path string) bool {
	// AnalyzeExec leaves out the writes that will be seen as they happen.
	commands, _ := shell.Analyze(shell.Join(p.Argv), shell.Context{Dir: p.Dir})
	return slices.ContainsFunc(commands, func(command *shell.Command) bool {
		return slices.ContainsFunc(command.Effects, func(e shell.Effect) bool { return e.Path == path || e.From == path })
	})
}

func commandLine(action interceptors.Action) string {
	if action.Line != "" {
		return action.Line
	}
	return shell.Join(action.Argv)
}
