package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/notes/plan"
	"guard/recorder/redact"
	"guard/recorder/report/digest"
)

func newDigestCommand() *cobra.Command {
	var flags weekFlags
	cmd := &cobra.Command{
		Use:   "digest",
		Short: "Sum up the recorded work by day, and by plan or branch",
		Long: `Sum up this project's last seven days from the record: each day's tasks, then the
same tasks as stories, one for each plan or, without a plan, each branch. The
words are the prompts, the agents' own, and what guard memory distill has added.`,
		Example: `  guard memory digest
  guard memory digest --since 30d --json`,
		Args: cobra.NoArgs,
		RunE: inProject(func(c call) error {
			period, project, err := flags.resolve(c)
			if err != nil {
				return err
			}
			recorder.Reconcile(project)
			d, err := fromRecord(func(store *recorder.Store) (digest.Digest, error) {
				return digest.Build(store, period.Filter(project), time.Local, plan.NameOf)
			})
			secrets := redact.ForSharing(os.Environ())
			for _, story := range d.Stories {
				secrets.Learn(story.Project)
			}
			secrets.Mask(&d)
			return present(c, d, err, func(d digest.Digest) {
				if len(d.Days) == 0 {
					fmt.Printf("No tasks were recorded in %s. Try --since 30d, or --all.\n", period)
				} else {
					printDigest(d, project == "")
				}
			})
		}),
	}
	flags.addTo(cmd)
	return withJSON(cmd)
}

func printDigest(d digest.Digest, withProjects bool) {
	columns := pageColumns()
	fmt.Println(bold.paint("Days"))
	for _, day := range d.Days {
		printWork(day.Tasks[0].Start.Format("Mon 2006-01-02"), day.Work, columns)
		printSummary(day.Summary, columns)
		for _, t := range day.Tasks {
			printDigestTask(t, "15:04", columns)
			if t.Summary != "" {
				fmt.Println(strings.Repeat(" ", 17) + dim.paint(wording.Clip(t.Summary, columns-17)))
			}
		}
	}
	fmt.Println("\n" + bold.paint("Stories"))
	for _, story := range d.Distilled {
		fmt.Println("\n" + bold.paint(wording.Clip(story.Title, columns)))
		fmt.Printf("  %s\n", dim.paint(wording.Count(len(story.Tasks), "task")+", until "+story.Last.Local().Format(time.DateOnly)))
		printSummary(story.Text, columns)
	}
	for _, story := range d.Stories {
		printWork(storyTitle(story, withProjects), story.Work, columns)
		for _, t := range story.Tasks {
			printDigestTask(t, time.DateOnly, columns)
		}
		if story.Summary != "" {
			fmt.Println("  " + wording.Clip("last word: "+story.Summary, columns-2))
		}
	}
}

func printSummary(text string, columns int) {
	for line := range strings.Lines(ansi.Wrap(wording.Printable(text), columns-2, "")) {
		fmt.Println("  " + strings.TrimSuffix(line, "\n"))
	}
}

func storyTitle(story digest.Story, withProject bool) string {
	title := "no plan or branch"
	switch branches := strings.Join(story.Branches, ", "); {
	case story.Plan != "" && branches != "":
		title = "plan " + story.Plan + ", on " + branches
	case story.Plan != "":
		title = "plan " + story.Plan
	case branches != "":
		title = "branch " + branches
	}
	if withProject {
		return filepath.Base(story.Project) + ": " + title
	}
	return title
}

func printWork(title string, w digest.Work, columns int) {
	facts := []string{wording.Count(len(w.Tasks), "task")}
	if w.WorkedMS > 0 {
		facts = append(facts, roundDuration(time.Duration(w.WorkedMS)*time.Millisecond))
	}
	if w.Added+w.Removed > 0 {
		facts = append(facts, fmt.Sprintf("+%d -%d lines", w.Added, w.Removed))
	}
	fmt.Println("\n" + bold.paint(wording.Clip(title, columns)))
	fmt.Println("  " + dim.paint(wording.Clip(strings.Join(slices.Concat(facts, w.Agents), ", "), columns-2)))
	if len(w.Files) > 0 {
		fmt.Println("  " + dim.paint(wording.Clip(wording.Count(len(w.Files), "file")+": "+strings.Join(w.Files, ", "), columns-2)))
	}
}

func printDigestTask(t digest.Task, layout string, columns int) {
	text := t.Text
	if t.Person != "" {
		text = t.Person + ": " + text
	}
	fmt.Printf("  %s  %s %s\n", t.Start.Format(layout), resultStyle(t.Result).paint(fmt.Sprintf("%-7s", t.Result)),
		wording.Clip(text, columns-len(layout)-12))
}
