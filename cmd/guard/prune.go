package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
	"guard/interceptors/wording"
	"guard/recorder"
)

func newPruneCommand() *cobra.Command {
	var olderThan momentFlag
	var all, dryRun bool
	cmd := &cobra.Command{
		Use:   "prune --older-than AGE",
		Short: "Remove old sessions from the record",
		Long: `Remove this project's sessions that were over before a date or age: their rows,
recordings and copies together, and imported tasks of that age. Live sessions stay.

Recordings and copies also expire by themselves, after keep_days under
[settings] (30 by default). Rows never do.`,
		Example: `  guard prune --older-than 90d
  guard prune --all --older-than 2026-01-01 --dry-run`,
		Args:    cobra.NoArgs,
		PreRunE: personOnly,
		RunE: inProject(func(c call) error {
			if olderThan.IsZero() {
				return hints.Add(errors.New("--older-than is missing"), "say what is old, as in: guard prune --older-than 90d")
			}
			pruned, err := recorder.Prune(c.scope(all), olderThan.Time, dryRun)
			return present(c, pruned, err, func(pruned recorder.Pruned) {
				verb := "Removed"
				if dryRun {
					verb = "Would remove"
				}
				fmt.Printf("%s %s, %s, and %.1f MB of recordings and snapshots.\n",
					verb, wording.Count(pruned.Sessions, "session"), wording.Count(pruned.Tasks, "task"), float64(pruned.Bytes)/1e6)
			})
		}),
	}
	cmd.Flags().Var(&olderThan, "older-than", "an age such as 90d, or a date")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only count")
	addAllFlag(cmd, &all)
	return withJSON(cmd)
}
