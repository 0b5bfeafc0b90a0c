package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"guard/interceptors/files"
	"guard/interceptors/hints"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/keep"
)

func newRestoreCommand() *cobra.Command {
	var restoring recorder.Restoring
	var all bool
	cmd := &cobra.Command{
		Use:   "restore [PATH…]",
		Short: "List what guard has kept, or bring it back",
		Long: `With no path, list what agents deleted or overwrote and guard has a copy of.

With paths, bring back the newest kept version of each file, or of the files in a
folder, a deleted repository included. What that replaces is kept in turn. A deleted
branch or tag goes by its name, and dropped stashes by the name "stash".

It works while the session is live, and needs no database.`,
		Example: `  guard restore
  guard restore notes.md data/
  guard restore .env --from 019b5678-9abc.2 --to /tmp/old
  guard restore stash`,
		RunE: inProject(func(c call) error {
			switch restoring.Dir, restoring.Names = c.dir, c.args; {
			case len(c.args) > 0:
				return restoreCopies(c, restoring)
			case restoring.From != "" || restoring.To != "":
				return hints.Add(errors.New("--from and --to need a path"), "name a file or a folder, as in: guard restore . --from ID")
			}
			return listCopies(c, all)
		}),
	}
	cmd.Flags().StringVar(&restoring.From, "from", "", "a version's `ID`, or a task's or session's for the version from before it")
	cmd.Flags().StringVar(&restoring.To, "to", "", "put them in this `DIR`, and not in their old places")
	addAllFlag(cmd, &all)
	return withJSON(cmd)
}

func listCopies(c call, all bool) error {
	copies, err := recorder.Copies(c.scope(all))
	switch {
	case err != nil:
		return err
	case c.asJSON:
		return printJSON(list(copies))
	case len(copies) == 0:
		fmt.Println("Nothing is kept.")
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PATH\tSIZE\tWHEN\tID\tTASK\tCOMMAND")
	for _, kept := range copies {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", describeCopy(c.dir, kept), humanize.Bytes(uint64(kept.Size)),
			localMinute(kept.Time), kept.ID, recorder.ShortID(kept.Task), wording.Clip(kept.Command, 60))
	}
	return table.Flush()
}

func describeCopy(dir string, c recorder.Copy) string {
	name := wording.Printable(files.NameFrom(files.Resolve(dir), c.Path))
	switch {
	case c.Kind == keep.Ref:
		ref := wording.Printable(strings.TrimSuffix(c.Ref+": "+wording.Clip(c.Message, 40), ": "))
		if name == "." {
			return ref
		}
		return ref + " (in " + name + ")"
	case c.Kind == keep.Staged:
		return name + " (staged)"
	case c.Sealed:
		return name + " (sealed)"
	}
	return name
}

func restoreCopies(c call, restoring recorder.Restoring) error {
	if err := personOnly(c.Command, nil); err != nil {
		return err
	}
	restored, err := recorder.Restore(c.Context(), restoring)
	if err != nil {
		return exitError{1, err}
	}
	failures := 0
	for _, r := range restored {
		if r.Error != "" {
			failures++
		}
		if !c.asJSON {
			printRestored(restoring.Dir, r)
		}
	}
	if c.asJSON {
		err = printJSON(restored)
	}
	if err == nil && failures > 0 {
		return exitError{1, errors.New(wording.Count(failures, "file") + " could not be brought back")}
	}
	return err
}

func printRestored(dir string, r recorder.Restored) {
	name := wording.Printable(files.NameFrom(files.Resolve(dir), r.To))
	switch {
	case r.Error != "":
		fmt.Println(red.paint("failed    ") + name + dim.paint("  ("+wording.Line(r.Error)+")"))
	case r.Unchanged:
		fmt.Println("unchanged " + name)
	case r.Replaced != "":
		fmt.Println(green.paint("restored  ") + name + dim.paint("  (what it replaced is kept: --from "+r.Replaced+")"))
	default:
		fmt.Println(green.paint("restored  ") + name)
	}
}
