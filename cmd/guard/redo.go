package main

import (
	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/recorder"
)

func newRedoCommand() *cobra.Command {
	return withUndoFlags(&cobra.Command{
		Use:   "redo",
		Short: "Bring back what guard undo took",
		Long: `Take back this worktree's latest undo, so that each guard redo --yes goes one task
forward. Your edits since the undo stay. Without --yes it only shows the plan.
The status is 1 where a part could not be done.`,
		Example: `  guard redo
  guard redo --yes`,
		Args: cobra.NoArgs,
	}, func(store *recorder.Store, here git.Project, _ []string) (*recorder.Undo, error) {
		return store.NextRedo(here)
	})
}
