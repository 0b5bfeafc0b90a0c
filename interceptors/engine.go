package interceptors

import (
	"guard/interceptors/policy"
	"guard/interceptors/worktree"
)

// Config is what an engine judges by.
type Config struct {
	Policy  *policy.Policy
	Project worktree.Project
	// Env is the environment that guard started with.
	Env []string
	// World is nil outside a session.
	World World
	// KernelLive says that the kernel interceptor will see each real exec and
	// write, so a line whose targets cannot be known may go ahead.
	KernelLive bool
	// InSession turns on the rules that keep an agent from changing guard itself.
	InSession bool
	// Role confines writes in the project to that role's paths. An action may
	// narrow it further.
	Role string
}

// World is what only a live session knows. Paths are absolute. Its methods are
// called from many goroutines and must not block.
type World interface {
	// Created reports whether this session created the file or folder.
	Created(path string) bool
	// MadeByTask reports whether the current task wrote the file, and found it
	// clean or absent when it first did.
	MadeByTask(path string) bool
	// Lifted reports whether a person has lifted the rule for this session.
	Lifted(rule string) bool
}

// Engine turns actions into verdicts. It is safe for concurrent use.
type Engine struct {
	config Config
}

// New returns an engine. It starts no git and reads no tree.
func New(config Config) *Engine { return &Engine{config: config} }

// Judge returns the verdict on an action. It may have to wait for git.
func (e *Engine) Judge(Action) Verdict { return NewVerdict() }

// Quick is Judge for the notification loop: it never waits and never starts
// git. Where it reports false, call Judge from another goroutine.
func (e *Engine) Quick(a Action) (Verdict, bool) { return e.Judge(a), true }

// Changed tells the engine of an action that went ahead.
func (e *Engine) Changed(Action) {}

// Refresh tells the engine that a person may have changed the tree. It is
// cheap: call it at each prompt and tool call.
func (e *Engine) Refresh() {}

// Dirty reports whether the file holds anything that is not committed. It may
// have to wait for git.
func (e *Engine) Dirty(string) bool { return false }

// Output reports whether the path is ignored build output.
func (e *Engine) Output(string) bool { return false }
