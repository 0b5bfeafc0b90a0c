package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/report/backtest"
)

func newBacktestCommand() *cobra.Command {
	var flags weekFlags
	cmd := &cobra.Command{
		Use:   "backtest [POLICY]",
		Short: "Replay the recorded week under a changed policy",
		Long: `Judge the last seven days' recorded commands and writes again, and list what would
newly stop or pass. The policy is the project's file as it is written, trusted or
not, or the named file in its place. Nothing is run, hook scripts included.

Some verdicts depend on files and git state as they were at the time. Those are
judged against today's tree, and marked.`,
		Example: `  guard rules backtest
  guard rules backtest proposed.toml --since 30d`,
		Args: cobra.MaximumNArgs(1),
		RunE: inProject(func(c call) error {
			result, err := runBacktest(c, flags)
			return present(c, result, err, printBacktest)
		}),
	}
	flags.addTo(cmd)
	return withJSON(cmd)
}

func runBacktest(c call, flags weekFlags) (none backtest.Result, err error) {
	period, scope, err := flags.resolve(c)
	if err != nil {
		return none, err
	}
	request := backtest.Request{Filter: period.Filter(scope), Here: c.project, Policy: writtenPolicy}
	if len(c.args) > 0 {
		request.Policy = func(p git.Project) (*policy.Policy, error) {
			return policy.LoadFile(p, files.Absolute(c.dir, c.args[0]))
		}
	}
	// A broken file is reported even where there is nothing to replay.
	if _, err := request.Policy(c.project); err != nil {
		return none, err
	}
	return fromRecord(func(store *recorder.Store) (backtest.Result, error) { return backtest.Run(store, request) })
}

// writtenPolicy returns a project's policy as it would be once it is trusted.
func writtenPolicy(project git.Project) (*policy.Policy, error) {
	inForce, err := policy.Load(project)
	file := filepath.Join(project.Root, policy.ProjectFile)
	if _, absent := os.Stat(file); err != nil || absent != nil || len(inForce.Untrusted) == 0 {
		return inForce, err
	}
	return policy.LoadFile(project, file)
}

func printBacktest(r backtest.Result) {
	if r.Tasks == 0 {
		fmt.Println("No tasks were recorded in this period, so there is nothing to replay.\nTry --since 30d, or --all.")
		fmt.Println("guard import --history adds the sessions that your agents had without guard.")
	} else {
		fmt.Printf("Replayed %s of %s.\n", wording.Count(r.Events, "action"), wording.Count(r.Tasks, "task"))
		if len(r.Stopped)+len(r.Passed) == 0 {
			fmt.Println("Nothing would newly stop or pass.")
		}
	}
	printVerdictChanges("Would newly stop", red, r.Stopped)
	printVerdictChanges("Would newly pass", green, r.Passed)
	printVerdictChanges("Other changes", yellow, r.Other)
	printVerdictChanges("Cannot tell: these differ on today's tree, perhaps not by the policy", dim, r.Uncertain)
	if slices.ContainsFunc(slices.Concat(r.Stopped, r.Passed, r.Other, r.Uncertain), func(c backtest.Change) bool { return c.TreeGone }) {
		fmt.Println("\n* The verdict depended on a tree that is gone; today's stood in for it.")
	}
	if len(r.NotReplayed) > 0 {
		fmt.Println("\nNot replayed:")
	}
	for _, name := range r.NotReplayed {
		fmt.Println("  " + wording.Clip(name, 200))
	}
	if r.Skipped > 0 {
		fmt.Printf("\nLeft out %s of projects that are not on this machine.\n", wording.Count(r.Skipped, "task"))
	}
}

func printVerdictChanges(title string, color style, changes []backtest.Change) {
	if len(changes) == 0 {
		return
	}
	columns := pageColumns()
	fmt.Println("\n" + bold.paint(title))
	for i, c := range changes {
		if i == 0 || c.Rule != changes[i-1].Rule {
			fmt.Println("  " + color.paint(wording.Clip(c.Rule, columns-2)))
		}
		mark := ""
		if c.TreeGone {
			mark = " *"
		}
		verdicts := fmt.Sprintf("%-5s → %-5s", c.Before, c.After)
		fmt.Printf("    %s %4d× %s%s\n", verdicts, c.Times, wording.Clip(c.Subject, columns-26), mark)
		origin := "in " + recorder.ShortID(c.TaskID) + ": " + c.Task
		fmt.Println(strings.Repeat(" ", 24) + dim.paint(wording.Clip(origin, columns-24)))
	}
}
