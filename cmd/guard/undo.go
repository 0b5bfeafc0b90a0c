package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"guard/interceptors"
	"guard/interceptors/wording"
	"guard/recorder"
)

func init() { register(groupRecord, newUndoCommand) }

func newUndoCommand() *cobra.Command {
	var yes, asJSON bool
	cmd := &cobra.Command{
		Use:   "undo [ID]",
		Short: "Take back what a task or session changed",
		Long: `Put back the files that a task or session wrote, with their modes and links,
uncommitted and untracked work included. Without --yes it only shows the plan.

It touches only files that the agent was seen to write and that nobody has
changed since, and lists the others. Commits, branches and git's index stay as
they are. An undo has an id and can itself be undone. Without an id it takes back
the latest task or undo of this project, so a second undo brings the work back.`,
		Example: `  guard undo
  guard undo --yes
  guard undo 019b5678-9abc.2 --yes`,
		Args:    cobra.MaximumNArgs(1),
		PreRunE: personOnly,
		RunE: func(_ *cobra.Command, args []string) error {
			plan, err := undo(args, yes)
			switch {
			case err != nil:
				return err
			case asJSON:
				err = printJSON(plan)
			default:
				printUndo(plan)
			}
			if err == nil && plan.Failures > 0 {
				return exitError{1, errors.New(wording.Count(plan.Failures, "file") + " could not be put back")}
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "change the files")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func undo(args []string, yes bool) (*recorder.Undo, error) {
	open := recorder.OpenReadOnly
	if yes {
		open = recorder.Open
	}
	store, err := open()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	ref, err := findRecorded(store, args, recorder.TaskRef, recorder.UndoRef)
	if err != nil {
		return nil, err
	}
	plan, err := store.PlanUndo(ref)
	if err != nil || !yes {
		return plan, err
	}
	return plan, store.Undo(plan)
}

func printUndo(plan *recorder.Undo) {
	target := describeRef(plan.Target)
	switch {
	case len(plan.Steps) == 0:
		fmt.Println("Nothing to undo in " + target + ".")
	case plan.ID == "":
		fmt.Println("Undoing " + target + " would:")
	default:
		fmt.Println("Took back " + target + ":")
	}
	for _, step := range plan.Steps {
		verb := green.paint("restore")
		if step.Op == interceptors.Delete {
			verb = red.paint("remove ")
		}
		fmt.Println("  " + verb + "  " + wording.Printable(step.Path))
	}
	if len(plan.Left) > 0 {
		fmt.Println("Left as they are:")
	}
	for _, left := range plan.Left {
		fmt.Println("  " + wording.Printable(left.Path) + dim.paint("  ("+wording.Printable(left.Why)+")"))
	}
	switch {
	case plan.ID != "":
		fmt.Println("To take this back: guard undo " + recorder.ShortID(plan.ID) + " --yes")
	case len(plan.Steps) > 0:
		fmt.Println("Nothing has changed yet. To do it: guard undo " + recorder.ShortID(plan.Target.ID) + " --yes")
	}
}
