package session

import (
	"cmp"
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

// lineage tells the launched agent's own processes from the commands that it runs.
type lineage struct {
	name string
	// agent is nil for a program that guard does not know.
	agent *agents.Agent
}

// isAgent reports whether p is the launched agent, or a part of it such as the
// native binary behind a Node launcher, as opposed to a command that it ran.
func (l lineage) isAgent(p *interceptors.Process) bool {
	if slices.Contains(builders, l.name) {
		return p == nil
	}
	for ; p != nil && p.Parent != nil; p = p.Parent {
		if !l.partOfAgent(p.Path, p.Argv) {
			return false
		}
	}
	return true
}

// command returns the outermost program, from p up, that is not the agent's own. It is nil where p is.
func (l lineage) command(p *interceptors.Process) (outermost *interceptors.Process) {
	for ; !l.isAgent(p); p = p.Parent {
		outermost = p
	}
	return outermost
}

func (l lineage) partOfAgent(path string, argv []string) bool {
	// This runs on the kernel interceptor's loop, so the name spares most programs a look at the disk.
	name := process.Name(argv)
	if slices.Contains(wrappers, name) || name == "guard" && process.IsGuard(path) || process.ReadsCommands(argv) {
		return true
	}
	return !process.IsShell([]string{l.name}) && slices.ContainsFunc(programAndScript(argv), func(arg string) bool {
		name := filepath.Base(arg)
		return name == l.name || l.agent != nil && strings.Contains(name, l.name)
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

// proposedLine returns the command line that an exec stands for, if the agent
// itself proposed it. Without hooks, that is what hook scripts are shown.
func (l lineage) proposedLine(exec interceptors.Action) (line string, ok bool) {
	if exec.Caller == nil {
		return commandLine(exec), l.agent == nil && !process.IsShell(exec.Argv)
	}
	if !l.isAgent(exec.Caller) || l.partOfAgent(exec.Path, exec.Argv) {
		return "", false
	}
	if text, ok := process.ShellText(exec.Argv); ok {
		line = unwrapLine(text, l.agent)
		// A sandbox's script has the line among its arguments.
		if whole := shell.Join(exec.Argv); line == "" && text != exec.Argv[len(exec.Argv)-1] && unwrapLine(whole, l.agent) != whole {
			line = unwrapLine(whole, l.agent)
		}
		return line, line != ""
	}
	// What a known agent runs without a shell is its own housekeeping.
	return commandLine(exec), l.agent == nil || process.IsShell(exec.Caller.Argv)
}

// unwrapLine takes an agent's wrapping off the text that it gave to a shell.
func unwrapLine(text string, agent *agents.Agent) string {
	if agent == nil {
		return text
	}
	return agent.Proposed(text)
}

// isDirectEdit reports whether a kernel action is the agent's own edit or names its
// file, as opposed to what a formatter or generator does on the way.
func (l lineage) isDirectEdit(action interceptors.Action) bool {
	p := action.Caller
	if p != nil && !l.isAgent(p) && namesFile(p, action.Path) {
		p = p.Parent
	}
	for p != nil && p.Parent != nil && process.IsShell(p.Argv) {
		if _, ok := process.ShellText(p.Argv); !ok {
			break
		}
		p = p.Parent
	}
	return l.isAgent(p)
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
	return cmp.Or(action.Line, shell.Join(action.Argv))
}
