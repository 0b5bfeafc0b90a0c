package session

import (
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors"
	"guard/interceptors/shell"
	"guard/proxy/agents"
	"guard/proxy/session/process"
)

var (
	// builders are never an agent: what they start is the inside of a build.
	builders = []string{
		"make", "gmake", "ninja", "cmake", "just", "task", "npm", "pnpm", "yarn", "bun", "cargo",
		"go", "mvn", "mvnw", "gradle", "gradlew", "pip", "tox", "rake", "git",
	}
	runtimes = []string{"node", "bun", "deno", "python", "python3"}
	// wrappers stand between an agent and its shell.
	wrappers = []string{"bwrap", "sandbox-exec"}
)

// isAgent reports whether p is the launched agent, or a part of it such as the
// native binary behind a Node launcher, as opposed to a command that it ran.
func (s *Session) isAgent(p *interceptors.Process) bool {
	if slices.Contains(builders, s.Live.Agent) {
		return p == nil
	}
	for ; p != nil && p.Parent != nil; p = p.Parent {
		if !s.partOfAgent(p.Path, p.Argv) {
			return false
		}
	}
	return true
}

func (s *Session) partOfAgent(path string, argv []string) bool {
	// This runs on the kernel interceptor's loop, so the name spares most programs a look at the disk.
	name := process.Name(argv)
	if slices.Contains(wrappers, name) || name == "guard" && process.IsGuard(path) || process.ReadsCommands(argv) {
		return true
	}
	return !process.IsShell([]string{s.Live.Agent}) && slices.ContainsFunc(programAndScript(argv), func(arg string) bool {
		name := filepath.Base(arg)
		return name == s.Live.Agent || s.Agent != nil && strings.Contains(name, s.Live.Agent)
	})
}

// programAndScript returns the words of argv that can name what runs. Gemini
// starts itself again as node --max-old-space-size=N gemini.
func programAndScript(argv []string) []string {
	if slices.Contains(runtimes, process.Name(argv)) {
		argv = process.Operands(argv)
	}
	return argv[:min(2, len(argv))]
}

// outermost returns the command line that an exec stands for, if the agent
// itself proposed it. Without hooks, that is what hook scripts are shown.
func (s *Session) outermost(exec interceptors.Action) (line string, ok bool) {
	if exec.Caller == nil {
		return commandLine(exec), s.Agent == nil && !process.IsShell(exec.Argv)
	}
	if !s.isAgent(exec.Caller) || s.partOfAgent(exec.Path, exec.Argv) {
		return "", false
	}
	if text, ok := process.ShellText(exec.Argv); ok {
		line = proposedIn(text, s.Agent)
		return line, line != ""
	}
	// What a known agent runs without a shell is its own housekeeping.
	return commandLine(exec), s.Agent == nil || process.IsShell(exec.Caller.Argv)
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
	if p != nil && !s.isAgent(p) && namesFile(p, action.Path) {
		p = p.Parent
	}
	for p != nil && p.Parent != nil && process.IsShell(p.Argv) {
		if _, ok := process.ShellText(p.Argv); !ok {
			break
		}
		p = p.Parent
	}
	return s.isAgent(p)
}

// namesFile reports whether a program's arguments say that it will change path, as
// those of sed -i and cp do.
func namesFile(p *interceptors.Process, path string) bool {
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
