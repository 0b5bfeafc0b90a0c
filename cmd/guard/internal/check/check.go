// Package check judges a command or an edit that is not going to run.
package check

import (
	"context"
	"errors"
	"os"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/pipeline"
	"guard/interceptors/policy"
	"guard/proxy/agents"
)

// Request names one of a command, a write and a delete. It is the MCP tool's input.
type Request struct {
	Command string `json:"command,omitempty" jsonschema:"a line of shell"`
	Write   string `json:"write,omitempty" jsonschema:"the path of a file to create or change"`
	Delete  string `json:"delete,omitempty" jsonschema:"the path of a file or folder to delete"`
	// HasCommand tells an empty line, which passes, from no line at all.
	HasCommand bool `json:"-"`
}

// Result is the JSON of guard check.
type Result struct {
	Verdict policy.Decision      `json:"verdict"`
	Matches []interceptors.Match `json:"matches"`
	// Reason is the text that an agent would be given.
	Reason string `json:"reason,omitempty"`
}

// Action returns the request as an agent in dir would have proposed it.
func (r Request) Action(dir string) (interceptors.Action, error) {
	action := interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Hook, Dir: dir}
	runs, writes, deletes := r.HasCommand || r.Command != "", r.Write != "", r.Delete != ""
	switch {
	case runs && !writes && !deletes:
		action.Line = r.Command
	case writes && !runs && !deletes:
		// The engine makes it a modify if the file is there.
		action.Op, action.Path = interceptors.Create, files.Absolute(dir, r.Write)
	case deletes && !runs && !writes:
		action.Op, action.Path = interceptors.Delete, files.Absolute(dir, r.Delete)
		info, err := os.Lstat(action.Path)
		action.Recursive = err == nil && info.IsDir()
	default:
		return action, errors.New("give one command, one --write or one --delete")
	}
	return action, nil
}

// Judge runs the project's trusted hook scripts, but never the action or a commit check.
func Judge(ctx context.Context, rules *policy.Policy, project git.Project, action interceptors.Action) (Result, error) {
	p, err := pipeline.New(engine.Config{Policy: rules, Project: project, Agents: agents.Facts(), Memory: files.Authors()},
		pipeline.Programs{})
	if err != nil {
		return Result{}, err
	}
	defer p.Close()
	verdict := p.Preview(ctx, action)
	return Result{verdict.Decision, append([]interceptors.Match{}, verdict.Matches...), verdict.Reason()}, nil
}
