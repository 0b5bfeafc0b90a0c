package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
	"guard/recorder"
	retro "guard/recorder/report"
)

// weekFlags are period flags that cover the last seven days by default.
type weekFlags struct {
	periodFlags
	week bool
}

func (w *weekFlags) addTo(cmd *cobra.Command) {
	w.periodFlags.addTo(cmd)
	cmd.Flags().BoolVar(&w.week, "week", false, "seven days: the last seven, which is the default, or those from --since")
}

// resolve returns the period, and the project: "" for all.
func (w *weekFlags) resolve(c call) (retro.Period, string, error) {
	until := w.until.Time
	if w.week && until.IsZero() && !w.since.IsZero() {
		until = w.since.Local().AddDate(0, 0, 7)
	}
	period, err := retro.NewPeriod(w.since.Time, until, time.Now())
	if err != nil {
		return period, "", hints.Add(err, "--since must lie before --until, which is now unless you give it")
	}
	return period, c.scope(w.all), nil
}

func newReportCommand() *cobra.Command {
	var period weekFlags
	var format string
	formats := []string{"text", "md", "json", "html"}
	cmd := &cobra.Command{
		Use:   "report",
		Short: "Review the week: what happened, and what to change",
		Long: `Review this project's last seven days against the seven before. It leads with
what to change: corrections that recur and commands that keep failing before
another works, each with its line for AGENTS.md. Then come the tasks that need a
look or went in circles, how often a person stepped in over twelve weeks, tokens
and cost by model, and the rules that fired. In the HTML, a task opens to its diff.

It edits nothing. guard import --history fills it from your agents' own logs.`,
		Example: `  guard report --week
  guard report --week --all --format html > week.html
  guard report --since 2026-01-01 --until 2026-02-01 --json`,
		Args: cobra.NoArgs,
		RunE: inProject(func(c call) error {
			switch {
			case format == "markdown":
				format = "md"
			case !slices.Contains(formats, format):
				return hints.Add(fmt.Errorf("unknown format %q", format), "the formats are text, md, json and html")
			}
			if c.asJSON && format != "json" && c.Flags().Changed("format") {
				return errors.New("--json and --format " + format + " ask for different things")
			} else if c.asJSON {
				format = "json"
			}
			return runReport(c, period, format)
		}),
	}
	period.addTo(cmd)
	cmd.Flags().StringVar(&format, "format", "text", "the `FORMAT`: text, md, json or html")
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return withJSON(cmd)
}

func runReport(c call, flags weekFlags, format string) (err error) {
	request := retro.Request{Here: c.project, Timelines: format == "html"}
	if request.Period, request.Project, err = flags.resolve(c); err != nil {
		return err
	}
	// A fault in the user's policy costs only the name, and the report says "you".
	request.Me, _ = ownName(c)
	recorder.Reconcile(request.Project)
	week, err := fromRecord(func(store *recorder.Store) (*retro.Report, error) { return retro.Build(c.Context(), store, request) })
	if err != nil {
		return err
	}
	switch format {
	case "json":
		return printJSON(week)
	case "md":
		return week.WriteMarkdown(os.Stdout)
	case "html":
		return week.WriteHTML(os.Stdout)
	}
	return week.WriteText(os.Stdout, screenColumns(80), useColor())
}
