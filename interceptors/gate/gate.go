// Package gate runs a project's own code in judgement of an action: its hook
// scripts, and the checks that a commit or a finished task must pass. Unlike the
// engine it starts programs and may take minutes, so keep it off the notification loop.
package gate

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"

	"guard/interceptors"
	"guard/interceptors/git"
	"guard/interceptors/policy"
)

// The ids of the rules that the gate reports.
const (
	// RuleCheck is a commit check that failed or ran out of time.
	RuleCheck = "commit-check"
	// RuleMessage is a commit message that does not match.
	RuleMessage = "commit-message"
	// RuleCompanion is a commit that lacks a file which must change with it.
	RuleCompanion = "commit-companion"
	// RuleAlone is a commit in a line that may first change the tree, where no
	// kernel interceptor will see the moment of the commit.
	RuleAlone = "commit-alone"
	// RuleDone is a check that failed when the agent wanted to finish a task.
	RuleDone = "done-check"
	// ScriptRulePrefix and a hook script's file name make the id of its refusals.
	ScriptRulePrefix = "hook:"
)

// Config is what a gate works by.
type Config struct {
	Policy  *policy.Policy
	Project git.Project
	// Dir is a private folder for the copy of the hook scripts. Where it is "",
	// the gate makes a temporary one, which Close removes.
	Dir string
	// Env is the environment of scripts and checks; nil stands for guard's own.
	Env []string
	// Start starts a commit check or a pre-commit script, and returns what the
	// gate is to wait for: cmd itself, or a launcher that took over its streams,
	// Dir and SysProcAttr. Nil stands for cmd.Start.
	Start func(cmd *exec.Cmd) (*exec.Cmd, error)
	// Lifted reports whether a person has lifted a rule. It may be nil.
	Lifted func(rule string) bool
	// Watcher may be nil.
	Watcher Watcher
}

// Gate is safe for concurrent use.
type Gate struct {
	config Config
	// scriptDir holds the private copy.
	scriptDir string

	// open ends at Close, which waits for working: the runs of checks.
	open    context.Context
	shut    context.CancelFunc
	working sync.WaitGroup

	mu      sync.Mutex
	passed  map[pass]bool
	turns   map[string]chan struct{}
	watched []watch
}

// New returns a gate, and takes the private copy of the hook scripts.
func New(config Config) (*Gate, error) {
	if config.Env == nil {
		config.Env = os.Environ()
	}
	if config.Watcher == nil {
		config.Watcher = unwatched{}
	}
	g := &Gate{config: config, passed: map[pass]bool{}, turns: map[string]chan struct{}{}}
	g.open, g.shut = context.WithCancel(context.Background())
	if err := g.copyScripts(); err != nil {
		g.Close()
		return nil, fmt.Errorf("copy the hook scripts: %w", err)
	}
	return g, nil
}

// Close ends the checks that are running, and removes their checkouts and the private copy.
func (g *Gate) Close() {
	g.mu.Lock()
	g.shut()
	g.mu.Unlock()
	g.working.Wait()
	if g.scriptDir != "" {
		_ = os.RemoveAll(g.scriptDir)
	}
}

// Rules returns the ids that a gate under this policy can report.
func Rules(p *policy.Policy) []string {
	var ids []string
	for _, script := range p.Scripts {
		if script.Event() != "" {
			ids = append(ids, ScriptRulePrefix+script.Name)
		}
	}
	return append(ids, RuleCheck, RuleMessage, RuleCompanion, RuleAlone, RuleDone)
}

func (g *Gate) lifted(rule string) bool { return g.config.Lifted != nil && g.config.Lifted(rule) }

func (g *Gate) unlifted(matches []interceptors.Match) []interceptors.Match {
	return slices.DeleteFunc(matches, func(m interceptors.Match) bool { return g.lifted(m.Rule) })
}

func stops(matches []interceptors.Match) bool {
	return slices.ContainsFunc(matches, func(m interceptors.Match) bool { return m.Decision.Stops() })
}
