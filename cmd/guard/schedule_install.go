package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/schedule"
	"guard/interceptors/hints"
	"guard/interceptors/wording"
	"guard/proxy/shim"
)

func newScheduleInstallCommand() *cobra.Command {
	var with string
	var remove, dryRun bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Have the system call tick each minute",
		Long: `Set up one systemd user timer, launchd agent or crontab line that calls guard
schedule tick each minute. It serves all jobs, those added later too.`,
		Example: "  guard schedule install\n  guard schedule install --remove",
		Args:    cobra.NoArgs,
		PreRunE: personOnly,
		RunE: func(*cobra.Command, []string) error {
			jobs := schedule.Open()
			if remove {
				return removeTimer(jobs)
			}
			name := cmp.Or(schedule.TimerName(with), jobs.Installed())
			if name == "" {
				name = schedule.SystemTimer()
			}
			return installTimer(jobs, name, dryRun)
		},
	}
	cmd.Flags().StringVar(&with, "with", "", "the `TIMER`: systemd, launchd or cron; by default, what this machine runs")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "only print what would be written")
	cmd.Flags().BoolVar(&remove, "remove", false, "take the timer out; the jobs stay")
	cmd.MarkFlagsMutuallyExclusive("remove", "dry-run")
	return cmd
}

func installTimer(jobs schedule.Schedule, name schedule.TimerName, dryRun bool) error {
	timer, err := name.Timer()
	if err != nil {
		return fmt.Errorf("--with: %w", err)
	}
	self, err := shim.LastingPath()
	if err != nil {
		return err
	}
	call, err := schedule.NewCall(self)
	if err != nil {
		return err
	}
	if dryRun {
		for _, entry := range timer.Entries(call) {
			fmt.Printf("# %s\n%s", wording.Printable(entry.Place), entry.Text)
		}
		return nil
	}
	if err := jobs.Install(name, call); err != nil {
		return hints.Add(err, "--with names another timer; or have anything else run guard schedule tick each minute")
	}
	for _, entry := range timer.Entries(call) {
		fmt.Println("Wrote " + wording.Printable(entry.Place))
	}
	fmt.Printf("%s now runs the jobs that are due, each minute.\n", name)
	return nil
}

func removeTimer(jobs schedule.Schedule) error {
	name := jobs.Installed()
	if name == "" {
		fmt.Println("No timer is installed.")
		return nil
	}
	if err := jobs.Uninstall(); err != nil {
		return err
	}
	fmt.Printf("%s no longer runs guard's jobs.\n", name)
	return nil
}
