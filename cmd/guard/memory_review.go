package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/notes/distill"
	"guard/recorder/notes/document"
	"guard/recorder/notes/profile"
)

func newReviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Accept or reject what distill has proposed",
		Long: `Show each proposal with the tasks that it cites, and take one key: y writes it to
MEMORY.md, AGENTS.md or your profile, and n rejects it for good.`,
		Example: "  guard memory review",
		Args:    cobra.NoArgs,
		PreRunE: personOnly,
		RunE: inProject(func(c call) error {
			store, err := recorder.Open()
			if err != nil {
				return err
			}
			defer store.Close()
			proposals, err := store.Notes(c.project.ID(), recorder.Waiting)
			switch {
			case err != nil:
				return err
			case c.asJSON:
				return printJSON(proposals)
			case len(proposals) == 0:
				fmt.Println("No proposal waits. guard memory distill makes them.")
				return nil
			}
			return review(store, c.project, proposals)
		}),
	}
	cmd.Flags().Bool("json", false, "only list those that wait, as JSON")
	return cmd
}

func review(store *recorder.Store, project git.Project, proposals []recorder.Note) error {
	restore, err := singleKeys()
	if err != nil {
		return err
	}
	defer restore()
	say("y accepts, n rejects for good, space skips, q quits")
	var accepted, rejected int
	var faults error
	for i, n := range proposals {
		destination := document.Reader{Project: project}.Name(distill.Destination(project, n))
		presentProposal(store, n, fmt.Sprintf("%d/%d  %s for %s", i+1, len(proposals), n.Kind, destination))
		key, outcome := readKey("yn "), "skipped"
		switch key {
		case 'y':
			if err = distill.Accept(store, project, n, time.Now()); err == nil {
				accepted, outcome = accepted+1, green.paint("added to "+wording.Printable(destination))
			}
		case 'n':
			if err = distill.Reject(store, project, n); err == nil {
				rejected, outcome = rejected+1, "rejected"
			}
		}
		if key == quitKey {
			break
		}
		if err != nil {
			outcome, faults, err = red.paint("it still waits: "+wording.Printable(err.Error())), exitError{status: 1}, nil
		}
		say("  " + outcome)
	}
	say(fmt.Sprintf("\nAccepted %d and rejected %d; %d left.", accepted, rejected, len(proposals)-accepted-rejected))
	return faults
}

// presentProposal shows all of what would be written, and as much of the evidence as fits.
func presentProposal(store *recorder.Store, n recorder.Note, title string) {
	const mostTasks = 5
	say("\n" + dim.paint(wording.Printable(title)) + "\n" + bold.paint(wording.Printable(n.Text)))
	for _, field := range [][2]string{{"why", n.Reason}, {"affects", n.Scope}, {"supersedes", n.Supersedes}} {
		if field[1] != "" {
			say(fmt.Sprintf("  %s: %s", field[0], wording.Printable(field[1])))
		}
	}
	for _, id := range n.Tasks[:min(mostTasks, len(n.Tasks))] {
		for task, err := range store.Tasks(recorder.Filter{Task: id}) {
			if err == nil {
				line := fmt.Sprintf("%s %s %s", task.Start.Local().Format(time.DateOnly), recorder.ShortID(id), task.Text)
				say("  " + dim.paint(wording.Clip(line, 2*screenColumns(80)-4)))
			}
		}
	}
	if len(n.Tasks) > mostTasks {
		say("  " + dim.paint(wording.More(len(n.Tasks)-mostTasks)))
	}
}

func newProfileCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "profile",
		Short: "Print the habits that every agent is told",
		Long: `Print your profile: the habits that you have accepted in guard memory review, or
written in ~/.config/guard/profile.md. Every agent gets it, in every project.`,
		Example: "  guard memory profile",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text, err := profile.Read()
			if text != "" {
				fmt.Println(wording.PrintableLines(text))
			} else if err == nil {
				remark("no profile yet; guard memory review adds to " + profile.Path() + ", and so can you")
			}
			return err
		},
	}
}
