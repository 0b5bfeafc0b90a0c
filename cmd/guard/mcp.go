package main

import (
	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/mcp"
)

func newMCPCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve recall, check, memory and plans to an agent over MCP",
		Long: `Speak the Model Context Protocol on standard input and output, for the project
around the working directory. The tools are recall, check, memory_add and
plan_status. It needs no session.`,
		Example: "  codex mcp add guard -- guard mcp\n  claude mcp add guard -- guard mcp",
		Args:    cobra.NoArgs,
		RunE: inProject(func(c call) error {
			return mcp.Server{Project: c.project, Version: buildVersion(), Check: checkInRole("")}.Run(c.Context())
		}),
	}
}
