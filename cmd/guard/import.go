package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/interceptors/wording"
	"guard/recorder"
)

func init() { register(groupRecord, newImportCommand) }

func newImportCommand() *cobra.Command {
	var person string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "import [FILE...]",
		Short: "Add exported tasks to the record",
		Long: `Add the tasks of one or more exports, or of standard input, to the record. A line
needs only "task" and "start"; one that names no project joins this one.

Every line is checked first, and one bad line means that nothing is imported.
Importing a file again changes nothing; a later export of the same tasks updates them.`,
		Example: `  guard import team/*.jsonl && guard report --week --all
  ssh runner guard export --all | guard import`,
		PreRunE: personOnly,
		RunE: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 && isTerminal(os.Stdin) {
				return withHint(errors.New("nothing to import"), "name a file that guard export wrote, or pipe one in")
			} else if len(files) == 0 {
				files = []string{"-"}
			}
			done, err := importFiles(files, person)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(done)
			}
			fmt.Printf("Imported %s; %d updated, %d already there.\n", wording.Count(done.Added, "task"), done.Updated, done.Known)
			if done.Elsewhere > 0 {
				remark(wording.Count(done.Elsewhere, "task") + " came from other projects; --all covers them in reports and searches")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&person, "person", "", "whose tasks these are, where a line does not say")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func importFiles(files []string, person string) (none recorder.Imported, err error) {
	_, project, err := here()
	if err != nil {
		return none, err
	}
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
	im.Person, im.Project = person, project.ID()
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
