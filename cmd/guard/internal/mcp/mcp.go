// Package mcp serves recall, check, memory and plans over the Model Context Protocol.
package mcp

import (
	"cmp"
	"context"
	"slices"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"guard/cmd/guard/internal/check"
	"guard/interceptors/git"
	"guard/recorder/notes/memory"
	"guard/recorder/notes/plan"
	"guard/recorder/notes/recall"
)

// Server holds the tools of one project.
type Server struct {
	Project git.Project
	Version string
	// Check answers as guard check does, under the policy as it is at each call.
	Check func(context.Context, check.Request) (check.Result, error)
}

// Run speaks on standard input and output until the client leaves.
func (s Server) Run(ctx context.Context) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "guard", Version: s.Version}, nil)
	reads := &sdk.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	appends := &sdk.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	addTool(server, "recall", reads, s.recall,
		"Search this project's decisions, plans, docs and past agent tasks. "+
			"Use it before deciding something that may have been decided already.")
	addTool(server, "check", reads, s.Check,
		"Say whether the project's rules would stop a command, a write or a delete, and why, without doing it. "+
			"Give exactly one of the three.")
	addTool(server, "memory_add", appends, s.memoryAdd,
		"Append a decision to MEMORY.md, for the sessions that come later.")
	addTool(server, "plan_status", reads, s.planStatus,
		"Give the active plans: goal, steps, verification, and what keeps each from being done.")
	return server.Run(ctx, &sdk.StdioTransport{})
}

func addTool[In, Out any](
	server *sdk.Server, name string, hints *sdk.ToolAnnotations, call func(context.Context, In) (Out, error), description string,
) {
	tool := &sdk.Tool{Name: name, Annotations: hints, Description: description}
	sdk.AddTool(server, tool, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		out, err := call(ctx, in)
		return nil, out, err
	})
}

type recallInput struct {
	Query string `json:"query" jsonschema:"words or a question, in English or Chinese"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most passages to return"`
}

type recallOutput struct {
	Passages []recall.Passage `json:"passages"`
	Warnings []string         `json:"warnings,omitempty"`
}

func (s Server) recall(ctx context.Context, in recallInput) (recallOutput, error) {
	result, err := recall.Search(ctx, s.Project, in.Query, cmp.Or(max(in.Limit, 0), recall.DefaultLimit))
	return recallOutput{result.Passages, result.Warnings}, err
}

type memoryInput struct {
	Decision string   `json:"decision" jsonschema:"what was decided, in one line"`
	Why      string   `json:"why" jsonschema:"the reason"`
	Affects  string   `json:"affects" jsonschema:"what it applies to"`
	Files    []string `json:"files,omitempty" jsonschema:"related files"`
	Until    string   `json:"until,omitempty" jsonschema:"the last day on which it holds, as YYYY-MM-DD"`
}

func (s Server) memoryAdd(_ context.Context, in memoryInput) (memory.Entry, error) {
	in.Files = memory.FilesFromRoot(s.Project.Root, s.Project.Root, in.Files)
	return memory.Add(s.Project, memory.Addition(in), time.Now())
}

type planInput struct {
	Name string `json:"name,omitempty" jsonschema:"one plan's name; leave it out for all"`
}

type planOutput struct {
	Plans    []plan.Status `json:"plans"`
	Warnings []string      `json:"warnings,omitempty"`
}

func (s Server) planStatus(ctx context.Context, in planInput) (planOutput, error) {
	statuses, faults, err := plan.Statuses(ctx, s.Project, false)
	if err == nil && in.Name != "" {
		var named plan.Plan
		named, err = plan.Find(s.Project, in.Name)
		statuses = slices.DeleteFunc(statuses, func(status plan.Status) bool { return status.Path != named.Path })
	}
	out := planOutput{Plans: append([]plan.Status{}, statuses...)}
	for _, fault := range faults {
		out.Warnings = append(out.Warnings, fault.Error())
	}
	return out, err
}
