package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/interceptors"
	"guard/interceptors/gate"
	"guard/interceptors/policy"
	"guard/interceptors/worktree"
	"guard/proxy/briefing/plan"
)

func newPlanVerifyCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "verify NAME",
		Short: "Run a plan's verification and write the results into it",
		Long: `Run each command under the plan's Verification with bash, in the project's root,
and write pass or fail, the date and the tree at the end of its line. A command
that the policy would refuse or ask about is not run, and fails. Lines with no
command are a person's word, and stay as they are.

The commands' output goes to stderr. The status is 1 if any command fails.`,
		Example: "  guard plan verify session-api",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return verifyPlan(cmd.Context(), args[0], asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func verifyPlan(ctx context.Context, name string, asJSON bool) error {
	project, found, err := findPlan(name)
	if err != nil {
		return err
	}
	if len(found.Checks) == 0 {
		return exitError{1, withHint(fmt.Errorf("%s lists nothing under Verification", found.Path), "add a line such as: - unit: `pnpm test`")}
	}
	runner, err := newCheckRunner(project)
	if err != nil {
		return err
	}
	defer runner.gate.Close()
	verified, err := plan.Verify(ctx, project, found, time.Now(), func(check plan.Check) bool { return runner.run(ctx, check.Command) })
	if err != nil {
		return err
	}
	if asJSON {
		err = printJSON(verified)
	} else {
		printChecks(verified.Checks)
	}
	if len(verified.Altered) > 0 {
		warn(fmt.Sprintf("the results are stale already, because %s changed while the commands ran: %s\nverify again, and have git ignore what the commands rewrite",
			count(len(verified.Altered), "file"), strings.Join(verified.Altered[:min(len(verified.Altered), 5)], ", ")))
	}
	if err == nil && verified.Failed() {
		return exitError{status: 1}
	}
	return err
}

func printChecks(checks []plan.Check) {
	for _, check := range checks {
		colour, text := yellow, check.Command
		switch check.Outcome {
		case plan.Pass:
			colour = green
		case plan.Fail:
			colour = red
		}
		if text == "" {
			text = check.Text + " (a person's word)"
		}
		fmt.Printf("%s  %s\n", colour.paint(fmt.Sprintf("%-7s", check.Outcome)), interceptors.Printable(text))
	}
	if !slices.ContainsFunc(checks, func(c plan.Check) bool { return c.Command != "" }) {
		warn("nothing was run; a command is written as: - unit: `pnpm test`")
	}
}

// checkRunner runs a plan's commands as guard's own children. Handing them to a
// session's supervisor would let an agent out of its sandbox by editing a plan.
type checkRunner struct {
	project worktree.Project
	engine  *interceptors.Engine
	gate    *gate.Gate
}

func newCheckRunner(project worktree.Project) (checkRunner, error) {
	rules, err := policy.Load(project)
	if err != nil {
		return checkRunner{}, err
	}
	for _, warning := range rules.Warnings {
		warn(warning)
	}
	if len(rules.Untrusted) > 0 {
		warn("not applied until you run guard trust: " + strings.Join(rules.Untrusted, "; "))
	}
	role := os.Getenv("GUARD_ROLE")
	if err := rules.CheckRole(role); err != nil {
		return checkRunner{}, err
	}
	// A plan is text that an agent writes, so it gets a session's limits everywhere.
	engine := interceptors.New(interceptors.Config{Policy: rules, Project: project, Env: os.Environ(), InSession: true, Role: role})
	scripts, err := gate.New(gate.Config{Policy: rules, Project: project})
	return checkRunner{project, engine, scripts}, err
}

func (r checkRunner) run(ctx context.Context, line string) bool {
	remark("running " + line)
	verdict := r.judge(ctx, line)
	if reason := verdict.Reason(); reason != "" {
		fmt.Fprintln(os.Stderr, reason)
	}
	if verdict.Decision.Stops() {
		return false
	}
	cmd := exec.CommandContext(ctx, "bash", "-c", line)
	cmd.Dir, cmd.Stdout, cmd.Stderr = r.project.Root, os.Stderr, os.Stderr
	err := cmd.Run()
	if err != nil {
		remark(fmt.Sprintf("%s: %v", line, err))
	}
	return err == nil
}

func (r checkRunner) judge(ctx context.Context, line string) interceptors.Verdict {
	r.engine.Refresh()
	action := interceptors.Action{Op: interceptors.Run, Interceptor: interceptors.Shell, Line: line, Dir: r.project.Root}
	verdict := r.engine.Judge(action)
	if !verdict.Decision.Stops() {
		verdict = verdict.With(r.gate.Scripts(ctx, action, verdict)...)
	}
	if !verdict.Decision.Stops() {
		verdict = verdict.With(r.gate.Commit(ctx, action, verdict, false)...)
	}
	return verdict
}
