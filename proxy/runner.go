package proxy

import (
	"context"
	"os"
	"slices"
	"strings"

	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/proxy/internal/orphans"
	"guard/proxy/session"
	"guard/proxy/session/live"
)

// Lines describes command lines that guard is to run as its own children.
// Handing them to a session's supervisor would let an agent out of its sandbox.
type Lines struct {
	Project  git.Project
	NoKernel bool
	// Notice shows one of guard's remarks, and Tell a rule's own words.
	Notice, Tell func(text string)
}

// Run calls work with a function that runs a line under the project's rules, and
// reports whether it passed. What would need approval is refused. Call it from
// the main goroutine, locked to its thread since init.
func (l Lines) Run(work func(run func(ctx context.Context, line string) bool)) error {
	config, err := l.configure()
	if err != nil {
		return err
	}
	orphans.Adopt(func() {
		var runner *session.Runner
		if runner, err = session.NewRunner(config); err == nil {
			defer runner.Close()
			work(runner.Run)
		}
	})
	return err
}

func (l Lines) configure() (session.RunnerConfig, error) {
	rules, err := policy.Load(l.Project)
	if err != nil {
		return session.RunnerConfig{}, err
	}
	for _, warning := range rules.Warnings {
		l.Notice("warning: " + warning)
	}
	if len(rules.Untrusted) > 0 {
		l.Notice("warning: not applied until you run guard trust: " + strings.Join(rules.Untrusted, "; "))
	}
	config := session.RunnerConfig{
		Project: l.Project, Policy: rules, Role: os.Getenv("GUARD_ROLE"), Kernel: rules.Settings.Kernel && !l.NoKernel,
		Lifted: func(string) bool { return false }, Notice: l.Notice, Tell: l.Tell,
	}
	// A session has the one filter that a tree has room for, or was meant to have none.
	if outer, inside := live.Around(); inside {
		config.Kernel = false
		config.Lifted = func(rule string) bool { return slices.Contains(outer.Allowed(), rule) }
		if outer.Role != "" && outer.Project == l.Project.ID() {
			config.Role = outer.Role
		}
	}
	return config, rules.CheckRole(config.Role)
}
