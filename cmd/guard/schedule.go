package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/schedule"
	"guard/interceptors/hints"
	"guard/interceptors/lists"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
)

func newScheduleCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "schedule",
		Short: "Run commands at set times, with no daemon",
		Long: `Run commands at set times. guard has no daemon: install has the system call tick
each minute, and tick runs what is due.`,
		Example: `  guard schedule add distill --cron '@every 6h' -- guard memory distill
  guard schedule install
  guard schedule list`,
	}, newScheduleAddCommand(), newScheduleListCommand(), newScheduleRemoveCommand(), newScheduleTickCommand(), newScheduleInstallCommand())
}

func newScheduleAddCommand() *cobra.Command {
	var cron string
	var noCatchUp bool
	cmd := &cobra.Command{
		Use:   "add NAME --cron EXPR -- COMMAND [ARG…]",
		Short: "Add a job",
		Long: `Add a job, which will run in this folder and with this PATH. Times that pass while
the machine is off are made up once. For a pipe or a redirection, use sh -c.`,
		Example: `  guard schedule add retro --cron '0 15 * * FRI' -- sh -c 'guard report >week.txt'`,
		PreRunE: personOnly,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 || cron == "" {
				return hints.Add(errors.New("give a name, --cron, and a command after --"),
					"guard schedule add NAME --cron '@every 6h' -- COMMAND")
			}
			dir, err := os.Getwd()
			if err != nil {
				return err
			}
			if _, err := exec.LookPath(args[1]); err != nil && !errors.Is(err, exec.ErrDot) {
				return hints.Add(fmt.Errorf("there is no program %q to run", args[1]), "give each word by itself, or a line as: sh -c 'LINE'")
			}
			jobs := schedule.Open()
			job := schedule.Job{Name: args[0], Cron: cron, CatchUp: !noCatchUp, Command: args[1:], Dir: dir, Path: os.Getenv("PATH")}
			added, err := jobs.Add(job)
			if err != nil {
				return err
			}
			fmt.Printf("Added %s. Its first run is at %s.\n", added.Name, localMinute(added.Next))
			remarkIfNotTicking(jobs)
			return nil
		},
	}
	cmd.Flags().StringVar(&cron, "cron", "", "an `EXPR` of five fields in cron's syntax, or such as '@every 6h'")
	cmd.Flags().BoolVar(&noCatchUp, "no-catch-up", false, "skip a time that was missed")
	return cmd
}

func remarkIfNotTicking(jobs schedule.Schedule) {
	switch timer := jobs.Installed(); {
	case jobs.Ticking():
	case timer == "":
		remark("nothing runs the jobs yet; guard schedule install has the system do it")
	default:
		warn(fmt.Sprintf("%s has not called guard for some minutes; guard schedule install sets it up again", timer))
	}
}

func newScheduleListCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:     "list",
		Short:   "Show each job's last status, log and next time",
		Example: "  guard schedule list --json",
		Args:    cobra.NoArgs,
		RunE: anywhere(func(c call) error {
			jobs := schedule.Open()
			statuses, faults := jobs.List()
			warn(lists.Map(faults, error.Error)...)
			switch {
			case c.asJSON:
				return printJSON(list(statuses))
			case len(statuses) == 0:
				remark("no jobs; guard schedule add makes one")
				return nil
			}
			for _, status := range statuses {
				printJob(status)
			}
			remarkIfNotTicking(jobs)
			return nil
		}),
	})
}

func printJob(job schedule.Status) {
	row := func(label, text string) { fmt.Printf("  %-5s %s\n", label, wording.Printable(text)) }
	when, next := job.Cron, localMinute(job.Next)
	if !job.CatchUp {
		when += ", no catch-up"
	}
	if !job.Next.After(time.Now()) {
		next = "due since " + next
	}
	fmt.Printf("%s  %s\n", bold.paint(wording.Printable(job.Name)), wording.Printable(when))
	row("runs", shell.Join(job.Command))
	row("in", job.Dir)
	row("last", describeRun(job))
	if job.Log != "" {
		row("log", job.Log)
	}
	row("next", next)
}

func describeRun(job schedule.Status) string {
	switch job.State {
	case schedule.NeverRun:
		return string(job.State)
	case schedule.Failed:
		return fmt.Sprintf("failed with status %d, started %s", job.Last.Exit, localMinute(job.Last.Start))
	}
	return fmt.Sprintf("%s, started %s", job.State, localMinute(job.Last.Start))
}

func newScheduleRemoveCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Remove a job and its log",
		Example: "  guard schedule remove retro",
		Args:    cobra.ExactArgs(1),
		PreRunE: personOnly,
		RunE: func(_ *cobra.Command, args []string) error {
			if err := schedule.Open().Remove(args[0]); err != nil {
				return err
			}
			fmt.Printf("Removed %s.\n", args[0])
			return nil
		},
	}
}

func newScheduleTickCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "tick",
		Short:   "Run the jobs that are due, and wait for them",
		Example: "  guard schedule tick",
		Args:    cobra.NoArgs,
		PreRunE: personOnly,
		RunE: func(*cobra.Command, []string) error {
			ran, err := schedule.Open().Tick()
			for _, job := range ran {
				fmt.Println(wording.Printable(job.Name + ": " + describeRun(job)))
			}
			return err
		},
	}
}
