package recorder

import (
	"time"

	"guard/interceptors"
	"guard/interceptors/policy"
)

// Event is an action with its verdict.
type Event struct {
	Time        time.Time                `json:"time"`
	Interceptor interceptors.Interceptor `json:"interceptor"`
	// Op is "" for an event that is only a Note.
	Op        interceptors.Op `json:"op,omitempty"`
	Line      string          `json:"line,omitempty"`
	Argv      []string        `json:"argv,omitempty"`
	Dir       string          `json:"dir,omitempty"`
	Path      string          `json:"path,omitempty"`
	From      string          `json:"from,omitempty"`
	Recursive bool            `json:"recursive,omitempty"`
	// Under holds the argv of the programs above a kernel event, nearest first.
	// The recorder fills it in.
	Under [][]string `json:"under,omitempty"`

	Decision policy.Decision `json:"verdict"`
	// Matches holds the rules that the action met, the strictest first.
	Matches []interceptors.Match `json:"matches,omitempty"`
	// Answer is set where a question was settled, or a rule had been lifted.
	Answer Answer `json:"answer,omitempty"`
	// Status is a proposed command's exit status, where the agent tells it.
	Status *int `json:"status,omitempty"`
	// Subagent names the subagent that acted, where hooks tell.
	Subagent string `json:"subagent,omitempty"`
	// Note tells of something that is no action: an unknown tool or hook event,
	// or a process that could not be read.
	Note string `json:"note,omitempty"`

	// Carries, if set, tells the programs above it that are only the agent's means. Under has just their names.
	Carries func(*interceptors.Process) bool `json:"-"`

	// The recorder fills in the rest.

	Session string `json:"session"`
	// Task is "" only in a session that never had one.
	Task string `json:"task,omitempty"`
	// Inner marks housekeeping and what builds do inside. It is kept for
	// backtests, and left out of what a person reads. A session that knows may set it.
	Inner bool `json:"inner,omitempty"`
	// Count is how often an allowed action was seen; repeats share one event.
	Count int `json:"count"`

	caller *interceptors.Process
}

// NewEvent returns the event for a judged action. It copies and reads nothing,
// so it may be called for every exec.
func NewEvent(action interceptors.Action, verdict interceptors.Verdict) Event {
	return Event{
		Interceptor: action.Interceptor, Op: action.Op,
		Line: action.Line, Argv: action.Argv, Dir: action.Dir,
		Path: action.Path, From: action.From, Recursive: action.Recursive,
		Decision: verdict.Decision, Matches: verdict.Matches,
		caller: action.Caller,
	}
}

// Refused reports whether the action was stopped. The audit stops nothing.
// In an agent's log, a no is a person's answer to the agent's own question.
func (e Event) Refused() bool {
	return e.Answer == No && e.Interceptor == interceptors.Log ||
		e.Decision.Stops() && !e.Answer.Approves() && e.Interceptor != interceptors.Audit
}

// Answer is how a question was settled.
type Answer string

// The answers.
const (
	// Once, Always, InProject and No are a person's y, a, p and n.
	Once      Answer = "once"
	Always    Answer = "always"
	InProject Answer = "project"
	No        Answer = "no"
	// Granted: an earlier answer, or guard allow, covered it.
	Granted Answer = "granted"
	// Requested: the person's own prompt asked for it.
	Requested Answer = "requested"
	// TimedOut and Unattended are refusals that no person made.
	TimedOut   Answer = "timed out"
	Unattended Answer = "unattended"
)

// Approves reports whether the action went ahead.
func (a Answer) Approves() bool { return a != No && a.Given() || a == Granted || a == Requested }

// Given reports whether a person saw the question, and answered it.
func (a Answer) Given() bool { return a == Once || a == Always || a == InProject || a == No }

// Hit is one rule met by one event.
type Hit struct {
	Rule        string                   `json:"rule"`
	Decision    policy.Decision          `json:"verdict"`
	Subject     string                   `json:"subject"`
	Why         string                   `json:"why"`
	Instead     string                   `json:"instead,omitempty"`
	Source      string                   `json:"source,omitempty"`
	Answer      Answer                   `json:"answer,omitempty"`
	Interceptor interceptors.Interceptor `json:"interceptor,omitempty"`
	Time        time.Time                `json:"time,omitzero"`
	// Targets holds the paths that the rule protected. Exports leave them out.
	Targets []string `json:"-"`
}
