package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/redact"
)

func newImportCommand() *cobra.Command {
	var person string
	var fromLogs bool
	var past historyOptions
	cmd := &cobra.Command{
		Use:   "import [FILE… | --history [AGENT…]]",
		Short: "Add exported tasks, or the agents' own past sessions, to the record",
		Long: `Add the tasks of one or more exports, or of standard input, to the record. A line
needs only "task" and "start"; one that names no project joins this one.

Every line is checked first, and one bad line means that nothing is imported.
Importing a file again changes nothing; a later export of the same tasks updates them.

With --history, read the logs that the agents keep of their own sessions in this
project, so that reports, searches and backtests cover them. It changes none of
their files, runs nothing, and masks secrets. A later run adds only what is new.`,
		Example: `  guard import --history
  guard import --history codex claude --all
  guard import team/*.jsonl && guard report --week --all
  ssh runner guard export --all | guard import`,
		PreRunE: personOnly,
		RunE: inProject(func(c call) error {
			if fromLogs {
				return past.run(c)
			} else if past.all || past.again {
				return hints.Add(errors.New("--all and --again go with --history"), "try guard import --history --all")
			}
			if len(c.args) == 0 && isTerminal(os.Stdin) {
				return hints.Add(errors.New("nothing to import"), "name a file that guard export wrote, pipe one in, or add --history")
			} else if len(c.args) == 0 {
				c.args = []string{"-"}
			}
			done, err := importFiles(c.project, c.args, person)
			return present(c, done, err, printImported)
		}),
	}
	cmd.Flags().StringVar(&person, "person", "", "the `NAME` of whose tasks these are, where a line does not say")
	cmd.Flags().BoolVar(&fromLogs, "history", false, "read the agents' own logs of past sessions")
	cmd.Flags().BoolVar(&past.again, "again", false, "read every log afresh, and bring back what was pruned")
	addAllFlag(cmd, &past.all)
	cmd.MarkFlagsMutuallyExclusive("history", "person")
	return withJSON(cmd)
}

func printImported(done recorder.Imported) {
	fmt.Printf("Imported %s; %d updated, %d already there.\n", wording.Count(done.Added, "task"), done.Updated, done.Known)
	if done.Elsewhere > 0 {
		remark(wording.Count(done.Elsewhere, "task") + " came from other projects; --all covers them in reports and searches")
	}
}

func importFiles(project git.Project, files []string, person string) (none recorder.Imported, err error) {
	store, err := recorder.Open()
	if err != nil {
		return none, err
	}
	defer store.Close()
	recorder.Identify(project.ID())
	im, err := store.NewImport()
	if err != nil {
		return none, err
	}
	defer im.Close()
	meter := newProgress()
	defer meter.clear()
	im.Person, im.Project, im.Secrets = person, project.ID(), redact.ForProject(project.Root, os.Environ())
	im.Progress = func(read, stored int) {
		if stored == 0 {
			meter.show("checked", read, 0)
		} else {
			meter.show("imported", stored, read)
		}
	}
	for _, name := range files {
		if err := readImport(im, name); err != nil {
			return none, err
		}
	}
	return im.Commit()
}

func readImport(im *recorder.Import, name string) error {
	if name == "-" {
		return im.Read("stdin", os.Stdin)
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return im.Read(name, file)
}
