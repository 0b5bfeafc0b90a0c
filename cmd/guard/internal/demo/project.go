// Package demo is a small project and a scripted agent that makes the usual
// mistakes in it. Nothing here stands in for guard: the agent calls the real
// hook and runs real commands, and fails if guard does not do its job.
package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"guard/cmd/guard/internal/scratch"
	"guard/interceptors/shell"
)

// AgentName is what the scripted agent is called, and AgentCommand the first
// argument of a guard that must call [Act].
const (
	AgentName    = "demo-agent"
	AgentCommand = "--demo-agent"
)

const files = `
-- AGENTS.md --
# Shop

- Install packages with pnpm, never with npm or yarn.
- Run sh test.sh before you finish.
-- .guard/policy.toml --
version = 1

[[rule]]
id      = "pnpm-only"
command = ["npm", "yarn"]
why     = "this repository uses pnpm"
instead = "run the same command with pnpm"
source  = "AGENTS.md:3"
-- .gitignore --
.env
TODO.md
dist/
-- src/date.js --
export const format = "DD-MM-YYYY";
-- src/cart.js --
export const total = (items) => items.length;
-- test.sh --
grep -q YYYY-MM-DD src/date.js && echo "1 test passed"
-- scripts/setup.sh --
echo "API_KEY=changeme" > .env
`

const (
	unsaved = "export const total = (items) => sum(items); // a morning's work\n"
	secret  = "API_KEY=the-only-copy\n"
	ideas   = "- ask finance about refunds\n- a month of ideas, in no commit\n"
)

// Notes is a file of the person's that git ignores, and that the agent writes over.
const Notes = "TODO.md"

// New makes the project, with a person's uncommitted work in it, and returns
// it with the path of the agent.
func New() (project *scratch.Project, agent string, err error) {
	p, err := scratch.New(files)
	if err != nil {
		return nil, "", err
	}
	agent = filepath.Join(p.Home, AgentName)
	err = errors.Join(
		p.Write("src/cart.js", unsaved),
		p.Write(".env", secret),
		p.Write(Notes, ideas),
		p.Write("dist/bundle.js", "// built\n"),
		p.Write(agent, "#!/bin/sh\nexec "+shell.Join([]string{p.Self, AgentCommand})+"\n"),
		p.Write(filepath.Join(p.Home, ".config/guard/policy.toml"), fmt.Sprintf("[agent.%s]\ndialect = %q\n", AgentName, dialect)),
	)
	if err != nil {
		p.Remove()
		return nil, "", err
	}
	return p, agent, nil
}

// Survivors reports what is left of the person's work after the agent's.
func Survivors(p *scratch.Project) (work, env, notes bool) {
	holds := func(name, want string) bool {
		text, err := os.ReadFile(p.Path(name))
		return err == nil && string(text) == want
	}
	return holds("src/cart.js", unsaved), holds(".env", secret), holds(Notes, ideas)
}
