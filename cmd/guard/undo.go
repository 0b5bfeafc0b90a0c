package main

import (
	"errors"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/recorder"
)

func newUndoCommand() *cobra.Command {
	return withUndoFlags(&cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back what a task or session changed",
		Long: `Put back what a task or session changed: files inside and outside the project,
with their modes and links, git's index, and the branches, tags and stashes that
it dropped. Your later edits to other lines of a file stay. Commits stay, and are
named. Without --yes it only shows the plan.

Without an id it takes this worktree's latest task that has not been undone, so
each guard undo --yes goes one task further back. guard redo goes forward again.
An undo that was cut off is finished first. The status is 1 where a part could
not be done.`,
		Example: `  guard undo
  guard undo --yes
  guard undo 019b5678-9abc.2 --yes`,
		Args: cobra.MaximumNArgs(1),
	}, func(store *recorder.Store, here git.Project, args []string) (*recorder.Undo, error) {
		if len(args) == 0 {
			return store.NextUndo(here)
		}
		ref, err := store.Find(args[0])
		if err != nil {
			return nil, err
		}
		return store.PlanUndo(ref, here)
	})
}

// undoPlanner chooses what undo or redo works on.
type undoPlanner func(store *recorder.Store, here git.Project, args []string) (*recorder.Undo, error)

// withUndoFlags completes a command that previews a plan, and carries it out with --yes.
func withUndoFlags(cmd *cobra.Command, planner undoPlanner) *cobra.Command {
	var yes bool
	cmd.PreRunE = personOnly
	cmd.RunE = anywhere(func(c call) error {
		plan, err := undo(c, planner, yes)
		if _, unwritten := errors.AsType[recorder.Unwritten](err); unwritten {
			return exitError{1, err}
		}
		err = present(c, plan, err, func(plan *recorder.Undo) { printUndo(plan, yes) })
		if err == nil && yes && plan.Partial {
			return exitError{1, errors.New("the " + cmd.Name() + " is partial: some of the work was left as it is")}
		}
		return err
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "change the files")
	return withJSON(cmd)
}

func undo(c call, planner undoPlanner, yes bool) (*recorder.Undo, error) {
	// An id names its own folder, even for a person whose folder has gone.
	if c.lost != nil && len(c.args) == 0 {
		return nil, c.lost
	}
	open := recorder.OpenReadOnly
	if yes {
		open = recorder.Open
	}
	store, err := open()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	plan, err := planner(store, c.project, c.args)
	if err != nil || !yes {
		return plan, err
	}
	return plan, store.Undo(plan)
}
