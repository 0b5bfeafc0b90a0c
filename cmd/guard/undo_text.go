package main

import (
	"fmt"
	"slices"

	"guard/interceptors"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/keep/repo"
)

// printUndo prints a plan, which has been carried out if done is set.
func printUndo(plan *recorder.Undo, done bool) {
	if plan.Idle != nil {
		fmt.Println("The latest, " + describeRef(*plan.Idle) + ", changed nothing that undo takes back.")
	}
	fmt.Println(undoHeading(plan, done))
	for _, step := range plan.Steps {
		line := undoVerb(step.Op) + wording.Printable(step.Path)
		if step.Merged {
			line = "  " + yellow.paint("merge  ") + "  " + wording.Printable(step.Path) + dim.paint("  (later edits stay)")
		}
		if step.Inferred {
			line += yellow.paint("  (inferred)")
		}
		fmt.Println(line)
	}
	for _, step := range plan.Git {
		fmt.Println(undoVerb(step.Op) + wording.Printable(step.Subject))
	}
	if slices.ContainsFunc(plan.Steps, func(step recorder.UndoStep) bool { return step.Inferred }) {
		fmt.Println("An inferred file changed while a command of the agent's ran. An edit of yours at that time goes too.")
	}
	if len(plan.Left) > 0 {
		fmt.Println("Left as they are:")
	}
	for _, left := range plan.Left {
		fmt.Println("  " + wording.Printable(left.Path) + dim.paint("  ("+wording.Printable(left.Why)+")"))
	}
	printStayingCommits(plan.Commits)
	for _, note := range plan.Notes {
		fmt.Println(wording.Printable(note))
	}
	for _, task := range plan.Stuck {
		fmt.Println("The work of " + describeRef(task) + " still stands. To see why: guard undo " + recorder.ShortID(task.ID))
	}
	printNextStep(plan, done)
}

func undoHeading(plan *recorder.Undo, done bool) string {
	target := describeRef(plan.Target)
	switch {
	case plan.Resumed && done:
		return "Finished taking back " + target + ":"
	case plan.Resumed:
		return "Taking back " + target + " was cut off. Finishing it would:"
	case plan.Exhausted:
		return "Nothing to undo: no earlier task is left."
	case plan.Redo && !plan.HasSteps():
		return "Nothing can be brought back from " + target + "."
	case plan.Redo && done:
		return "Brought back the work from " + target + ":"
	case plan.Redo:
		return "Bringing back the work from " + target + " would:"
	case !plan.HasSteps() && plan.Partial:
		return "Nothing of " + target + " can go back."
	case !plan.HasSteps():
		return "Nothing to undo in " + target + "."
	case done:
		return "Took back " + target + ":"
	}
	return "Undoing " + target + " would:"
}

func undoVerb(op interceptors.Op) string {
	if op == interceptors.Delete {
		return "  " + red.paint("remove ") + "  "
	}
	return "  " + green.paint("restore") + "  "
}

func printStayingCommits(commits []recorder.StayingCommit) {
	if len(commits) == 0 {
		return
	}
	fmt.Println("Each commit stays in the history:")
	for _, c := range commits {
		revert := append(recorder.GitIn(c.Repository), "revert")
		if c.Merge {
			revert = append(revert, "-m", "1")
		}
		line := "  " + repo.Short(c.ID) + " " + wording.Clip(c.Subject, 50)
		if c.Pushed {
			line += yellow.paint("  (pushed)")
		}
		fmt.Println(line + dim.paint("  "+wording.Printable(shell.Join(append(revert, repo.Short(c.ID))))))
	}
	fmt.Println("To take the work out of the branch too, commit the restored files, or use git revert in place of the undo.")
}

func printNextStep(plan *recorder.Undo, done bool) {
	again := "guard undo " + recorder.ShortID(plan.Target.ID) + " --yes"
	if plan.Resumed {
		again = "guard undo --yes"
	}
	switch {
	case plan.ID != "" && plan.Redo:
		fmt.Println("To take this back: guard undo " + recorder.ShortID(plan.ID) + " --yes")
	case plan.ID != "":
		fmt.Println("To bring it back: guard redo --yes")
	case !done && (plan.HasSteps() || plan.Resumed):
		fmt.Println("Nothing has changed yet. To do it: " + again)
	case plan.Earlier != "":
		fmt.Println("To go on to the task before it: guard undo " + recorder.ShortID(plan.Earlier))
	}
	if done && plan.Partial {
		fmt.Println("To try the rest again: guard undo " + recorder.ShortID(plan.Target.ID) + " --yes")
	}
}
