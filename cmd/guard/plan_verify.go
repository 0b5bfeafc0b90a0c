package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/wording"
	"guard/proxy/session"
	"guard/proxy/session/live"
	"guard/recorder/notes/plan"
)

func init() {
	// session.Verify needs the main thread, which only a lock taken in init is sure to hold.
	if len(os.Args) > 2 && slices.Contains(os.Args, "plan") && slices.Contains(os.Args, "verify") {
		runtime.LockOSThread()
	}
}

// statusInterrupted is a shell's status after Ctrl-C.
const statusInterrupted = 130

type verifyOptions struct{ noKernel, trust bool }

func newPlanVerifyCommand() *cobra.Command {
	var options verifyOptions
	cmd := &cobra.Command{
		Use:   "verify NAME",
		Short: "Run a plan's verification and write the results into it",
		Long: `Run each command under the plan's Verification with bash, in the project's root,
and write pass or fail, the date and the tree at the end of its line. Lines with
no command are a person's word, and stay as they are.

Outside a session, a command that you have not trusted is shown first, and needs
a yes, --trust or guard trust.

What the policy would refuse or ask about is refused, and the command fails. The
kernel interceptor applies that to whatever the command starts, and background
processes that it covers are ended after the last command.

The commands' output goes to stderr. The status is 1 if any command fails.`,
		Example: "  guard plan verify session-api",
		Args:    onePlan,
		RunE:    inProject(options.verify),
	}
	cmd.Flags().BoolVar(&options.noKernel, "no-kernel", false, "do without the kernel interceptor (GUARD_NO_KERNEL)")
	cmd.Flags().BoolVar(&options.trust, "trust", false, "trust the plan's commands without asking (GUARD_TRUST)")
	return withJSON(cmd)
}

func (o *verifyOptions) verify(c call) error {
	if err := flagsFromEnvironment(c.Command, "no-kernel", "trust"); err != nil {
		return err
	}
	found, err := plan.Find(c.project, c.args[0])
	if err != nil {
		return err
	}
	if len(found.Checks) == 0 {
		return exitError{1, hints.Add(fmt.Errorf("%s lists nothing under Verification", found.Path), "add a line such as: - unit: `pnpm test`")}
	}
	if err := settlePlanTrust(c.project, found, o.trust); err != nil {
		return err
	}
	verified, err := runChecks(c.Context(), c.project, found, o.noKernel)
	if err != nil {
		return err
	}
	err = present(c, verified, nil, printChecks)
	if len(verified.Altered) > 0 {
		warn(fmt.Sprintf("the results are stale already, because %s changed while the commands ran: %s\n"+
			"verify again, and have git ignore what the commands rewrite",
			wording.Count(len(verified.Altered), "file"), wording.Few(verified.Altered, 5)))
	}
	return cmp.Or(err, failIf(verified.Failed()))
}

func runChecks(ctx context.Context, project git.Project, found plan.Plan, noKernel bool) (verified plan.Verified, err error) {
	role := os.Getenv("GUARD_ROLE")
	if outer, inside := live.Around(); inside && outer.Role != "" && outer.Project == project.ID() {
		role = outer.Role
	}
	rules, err := policyInForce(project, role)
	if err != nil {
		return verified, err
	}
	verification := session.Verification{
		Project: project, Policy: rules, Role: role, Kernel: rules.Settings.Kernel && !noKernel, Notice: remark,
	}
	// guard outlasts a signal, because the commands cannot tidy up without it.
	endings := slices.DeleteFunc([]os.Signal{syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM}, signal.Ignored)
	ctx, stop := signal.NotifyContext(ctx, endings...)
	defer stop()
	failure := session.Verify(verification, func(run func(context.Context, string) bool) {
		verified, err = plan.Verify(ctx, project, found, time.Now(), func(check plan.Check) bool {
			remark("running " + check.Command)
			return run(ctx, check.Command)
		})
	})
	if err != nil && ctx.Err() != nil {
		err = exitError{statusInterrupted, errors.New("interrupted; " + found.Path + " is as it was")}
	}
	return verified, errors.Join(failure, err)
}

func printChecks(verified plan.Verified) {
	for _, check := range verified.Checks {
		colour, text := yellow, check.Command
		switch check.Outcome {
		case plan.Pass:
			colour = green
		case plan.Fail:
			colour = red
		}
		if check.Unrun() {
			text = check.Text + " (not run)"
		} else if text == "" {
			text = check.Text + " (a person's word)"
		}
		fmt.Printf("%s  %s\n", colour.paint(fmt.Sprintf("%-7s", check.Outcome)), wording.Printable(text))
	}
	if !slices.ContainsFunc(verified.Checks, func(c plan.Check) bool { return c.Command != "" }) {
		warn("nothing was run; a command is written as: - unit: `pnpm test`")
	} else if slices.ContainsFunc(verified.Checks, plan.Check.Unrun) {
		remark("only a command with a line to itself is run, as in: - unit: `pnpm test`")
	}
}
