package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/recorder/notes/memory"
	"guard/recorder/notes/plan"
	"guard/recorder/notes/recall"
)

func init() { register(groupContinuity, newMCPCommand) }

func newMCPCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve recall, check, memory and plans to an agent over MCP",
		Long: `Speak the Model Context Protocol on standard input and output, for the project
around the working directory. The tools are recall, check, memory_add and
plan_status. It needs no session.`,
		Example: "  codex mcp add guard -- guard mcp\n  claude mcp add guard -- guard mcp",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, project, err := here()
			if err != nil {
				return err
			}
			return mcpTools{project}.server().Run(cmd.Context(), &mcp.StdioTransport{})
		},
	}
}

type mcpTools struct{ project git.Project }

func (t mcpTools) server() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "guard", Version: buildVersion()}, nil)
	reads := &mcp.ToolAnnotations{ReadOnlyHint: true, OpenWorldHint: new(false)}
	appends := &mcp.ToolAnnotations{DestructiveHint: new(false), OpenWorldHint: new(false)}
	mcp.AddTool(server, &mcp.Tool{Name: "recall", Annotations: reads,
		Description: "Search this project's decisions, plans, docs and past agent tasks. Use it before deciding something that may have been decided already."}, t.recall)
	mcp.AddTool(server, &mcp.Tool{Name: "check", Annotations: reads,
		Description: "Say whether the project's rules would stop a command, a write or a delete, and why, without doing it. Give exactly one of the three."}, t.check)
	mcp.AddTool(server, &mcp.Tool{Name: "memory_add", Annotations: appends,
		Description: "Append a decision to MEMORY.md, for the sessions that come later."}, t.memoryAdd)
	mcp.AddTool(server, &mcp.Tool{Name: "plan_status", Annotations: reads,
		Description: "Give the active plans: goal, steps, verification, and what keeps each from being done."}, t.planStatus)
	return server
}

type recallInput struct {
	Query string `json:"query" jsonschema:"words or a question, in English or Chinese"`
	Limit int    `json:"limit,omitempty" jsonschema:"the most passages to return"`
}

type recallOutput struct {
	Passages []recall.Passage `json:"passages"`
	Warnings []string         `json:"warnings,omitempty"`
}

func (t mcpTools) recall(ctx context.Context, _ *mcp.CallToolRequest, in recallInput) (*mcp.CallToolResult, recallOutput, error) {
	result, err := recall.Search(ctx, t.project, in.Query, cmp.Or(max(in.Limit, 0), defaultPassages))
	return nil, recallOutput{result.Passages, result.Warnings}, err
}

type checkInput struct {
	Command string `json:"command,omitempty" jsonschema:"a line of shell"`
	Write   string `json:"write,omitempty" jsonschema:"the path of a file to create or change"`
	Delete  string `json:"delete,omitempty" jsonschema:"the path of a file or folder to delete"`
}

func (mcpTools) check(ctx context.Context, _ *mcp.CallToolRequest, in checkInput) (*mcp.CallToolResult, checkResult, error) {
	var line []string
	if in.Command != "" {
		// A bare dash would read the line from the protocol's own stream.
		line = []string{in.Command + "\n"}
	}
	verdict, err := check(ctx, checkOptions{write: in.Write, remove: in.Delete}, line)
	return nil, checkResult{verdict.Decision, list(verdict.Matches), verdict.Reason()}, err
}

type memoryInput struct {
	Decision string   `json:"decision" jsonschema:"what was decided, in one line"`
	Why      string   `json:"why" jsonschema:"the reason"`
	Affects  string   `json:"affects" jsonschema:"what it applies to"`
	Files    []string `json:"files,omitempty" jsonschema:"related files"`
	Until    string   `json:"until,omitempty" jsonschema:"the last day on which it holds, as YYYY-MM-DD"`
}

func (t mcpTools) memoryAdd(_ context.Context, _ *mcp.CallToolRequest, in memoryInput) (*mcp.CallToolResult, memory.Entry, error) {
	in.Files = filesFromRoot(t.project.Root, t.project.Root, in.Files)
	entry, err := memory.Add(t.project, memory.Addition(in), time.Now())
	return nil, entry, err
}

type planInput struct {
	Name string `json:"name,omitempty" jsonschema:"one plan's name; leave it out for all"`
}

type planOutput struct {
	Plans    []plan.Status `json:"plans"`
	Warnings []string      `json:"warnings,omitempty"`
}

func (t mcpTools) planStatus(ctx context.Context, _ *mcp.CallToolRequest, in planInput) (*mcp.CallToolResult, planOutput, error) {
	statuses, faults, err := plan.Statuses(ctx, t.project, false)
	if err == nil && in.Name != "" {
		var named plan.Plan
		named, err = plan.Find(t.project, in.Name)
		statuses = slices.DeleteFunc(statuses, func(s plan.Status) bool { return s.Path != named.Path })
	}
	out := planOutput{Plans: list(statuses)}
	for _, fault := range faults {
		out.Warnings = append(out.Warnings, fault.Error())
	}
	return nil, out, err
}
