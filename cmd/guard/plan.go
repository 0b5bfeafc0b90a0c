package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/recorder/notes/plan"
)

func newPlanCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "plan",
		Short: "Keep plans that outlive a session, and verify them",
		Long: `Keep plans in docs/plans/active/. Each session starts with the active plan's goal,
constraints, open steps, decisions and last verification.`,
		Example: `  guard plan new session-api
  guard plan verify session-api
  guard plan done session-api`,
	}, newPlanNewCommand(), newPlanListCommand(), newPlanVerifyCommand(), newPlanDoneCommand())
}

func newPlanNewCommand() *cobra.Command {
	var long bool
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write an empty, dated plan",
		Long: "Write a dated plan with Goal, Constraints, Steps, Decisions and Verification, and print its path.\n" +
			"What recall finds on its name follows on standard error.",
		Example: "  guard plan new session-api --long",
		Args:    cobra.ExactArgs(1),
		RunE: inProject(func(c call) error {
			path, err := plan.New(c.project, c.args[0], long, time.Now())
			if err == nil {
				fmt.Println(path)
				remarkWhatIsKnown(c.Context(), c.project, c.args[0], path)
			}
			return err
		}),
	}
	cmd.Flags().BoolVar(&long, "long", false, "add Context, Non-goals, Progress, Risks, Rollback and Handoff")
	return cmd
}

func newPlanListCommand() *cobra.Command {
	var completed bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "Show each active plan's progress",
		Long: `Show each active plan's steps and the state of its verification. A star marks the
plan that a session would start with.`,
		Example: "  guard plan list --json",
		Args:    cobra.NoArgs,
		RunE: inProject(func(c call) error {
			statuses, faults, err := plan.Statuses(c.Context(), c.project, completed)
			warn(lists.Map(faults, error.Error)...)
			return present(c, list(statuses), err, printPlans)
		}),
	}
	cmd.Flags().BoolVar(&completed, "completed", false, "list the completed plans instead")
	return withJSON(cmd)
}

func printPlans(statuses []plan.Status) {
	if len(statuses) == 0 {
		remark("no plans; guard plan new NAME writes one")
		return
	}
	// tabwriter counts characters, and a Chinese one takes two columns.
	width := len("PLAN")
	for _, status := range statuses {
		width = max(width, ansi.StringWidth(wording.Printable(status.Name)))
	}
	row := func(mark, name, steps, state, file string) {
		fmt.Printf("%s %s%s  %-7s  %-12s  %s\n", mark, name, strings.Repeat(" ", width-ansi.StringWidth(name)), steps, state, file)
	}
	row(" ", "PLAN", "STEPS", "VERIFICATION", "FILE")
	for _, status := range statuses {
		mark := " "
		if status.Current {
			mark = "*"
		}
		row(mark, wording.Printable(status.Name), fmt.Sprintf("%d/%d", status.Ticked, len(status.Steps)),
			status.State, wording.Printable(status.Path))
	}
}

func newPlanDoneCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "done NAME",
		Short: "Move a finished plan to docs/plans/completed/",
		Long: `Move a plan to docs/plans/completed/, but only if every step is ticked, every
command under Verification passed on the files as they are now, and every other
line there is a pass. Otherwise say what is open, and exit 1.`,
		Example: "  guard plan verify session-api && guard plan done session-api",
		Args:    onePlan,
		RunE: inProject(func(c call) error {
			found, err := plan.Find(c.project, c.args[0])
			if err != nil {
				return err
			}
			moved, obstacles, err := plan.Finish(c.Context(), c.project, found)
			if len(obstacles) > 0 {
				return exitError{1, errors.New("the plan " + found.Name + " is not done\n" + strings.Join(obstacles, "\n"))}
			}
			if err == nil {
				fmt.Println(wording.Printable(moved))
			}
			return err
		}),
	}
}

// onePlan lists the active plans where the name is missing.
func onePlan(cmd *cobra.Command, args []string) error {
	_, project, err := here()
	if len(args) > 0 || err != nil {
		return cobra.ExactArgs(1)(cmd, args)
	}
	plans, _ := plan.List(project, plan.ActiveDir)
	if len(plans) == 0 {
		return errors.New("name a plan; " + plan.ActiveDir + "/ holds none")
	}
	names := lists.Map(plans, func(p plan.Plan) string { return p.Name })
	return errors.New("name a plan; the active plans are: " + strings.Join(names, ", "))
}
