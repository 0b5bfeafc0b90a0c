package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/briefing"
	"guard/recorder/notes/plan"
)

func newTrustCommand() *cobra.Command {
	var dryRun, revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this project run its scripts and checks, and loosen rules",
		Long: `A project's rules that only tighten apply at once. Its hook scripts, checks,
output, [builtin] loosening and [[allow]] exceptions apply only once you trust them,
as do its active plans' commands, and instruction files that are links to
somewhere outside it.

guard trust prints all of these and trusts them, without asking. Trust is tied to
their content, and is shared by the repository's worktrees. It is refused inside a
guarded session.`,
		Example: "  guard trust --dry-run   # read it first\n  guard trust\n  guard trust --revoke",
		Args:    cobra.NoArgs,
		PreRunE: personOnly,
		RunE: inProject(func(c call) error {
			if !revoke {
				return trustProject(c.Context(), c.project, dryRun)
			}
			if err := policy.Revoke(c.project); err != nil {
				return err
			}
			fmt.Println("Nothing is trusted now for", wording.Printable(c.project.ID()))
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&dryRun, "dry-run", "n", false, "print what would be trusted, and trust nothing")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "forget every version that was trusted for this project")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "revoke")
	return cmd
}

func trustProject(ctx context.Context, project git.Project, dryRun bool) error {
	// A policy that could not start a session is not worth trusting.
	p, err := policy.Load(project)
	if err != nil {
		return err
	}
	review, err := policy.NewReview(project)
	if err != nil {
		return err
	}
	warn(p.Warnings...)
	items := review.All
	var targets []string
	conventions := agents.Conventions(agents.Invocation{Env: os.Environ(), Dir: project.Root})
	for _, link := range briefing.OutsideLinks(ctx, project, conventions) {
		targets = append(targets, link.Target)
		items = append(items, policy.Item{Summary: fmt.Sprintf("instructions from outside the project: %s -> %s", link.Path, link.Target)})
	}
	plans, _ := plan.List(project, plan.ActiveDir) // One that cannot be read is not trusted.
	commands := commandsOf(plans...)
	for _, command := range commands {
		items = append(items, policy.Item{Summary: "plan command: " + command})
	}
	heading := "Trusted for"
	switch {
	case len(items) == 0:
		fmt.Println("Nothing in", wording.Printable(project.Root), "needs trust.")
		return nil
	case dryRun:
		heading = "guard trust would trust, for"
	default:
		if err := errors.Join(review.Trust(), policy.TrustLinks(project, targets), policy.TrustCommands(project, commands)); err != nil {
			return err
		}
	}
	fmt.Println(bold.paint(heading + " " + wording.Printable(project.ID()) + ":"))
	for line := range strings.Lines(policy.Describe(items)) {
		fmt.Println(wording.Printable(strings.TrimSuffix(line, "\n")))
	}
	return nil
}
