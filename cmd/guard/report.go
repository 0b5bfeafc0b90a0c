package main

import (
	"os"
	"time"

	"github.com/spf13/cobra"

	"guard/recorder"
	retro "guard/recorder/report"
)

func init() { register(groupRecord, newReportCommand) }

func newReportCommand() *cobra.Command {
	var period periodFlags
	var asJSON bool
	var format string
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Review the week: what happened, and what to change",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			filter, err := period.filter()
			if err != nil {
				return err
			}
			if filter.Since.IsZero() {
				filter.Since = time.Now().AddDate(0, 0, -7)
			}
			store, err := recorder.OpenReadOnly()
			if err != nil {
				return err
			}
			defer store.Close()
			week, err := retro.Build(store, filter)
			if err != nil {
				return err
			} else if asJSON || format == "json" {
				return printJSON(week)
			}
			return week.WriteText(os.Stdout)
		},
	}
	period.addTo(cmd)
	addJSONFlag(cmd, &asJSON)
	cmd.Flags().Bool("week", false, "the last seven days")
	cmd.Flags().StringVar(&format, "format", "text", "text or json")
	return cmd
}
