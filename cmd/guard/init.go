package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/instructions/draft"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

func newInitCommand() *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Draft an AGENTS.md and a policy from what the repository shows",
		Long: `Read the lock files, scripts, CI, and generated and migration folders, and draft
a short AGENTS.md and .guard/policy.toml at the project's root. A file that exists
is left as it is, and none of the project's code is run.`,
		Example: "  guard init\n  guard init --dry-run",
		Args:    cobra.NoArgs,
		RunE: inProject(func(c call) error {
			files, err := draft.Files(c.Context(), c.project)
			if err != nil {
				return err
			}
			if !dryRun {
				return createDrafts(c.project, files)
			}
			for _, file := range files {
				if !file.Exists {
					fmt.Printf("%s\n%s\n", bold.paint("==> "+file.Name+" <=="), wording.PrintableLines(file.Text))
				}
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print the drafts, and write nothing")
	return cmd
}

func createDrafts(project git.Project, files []draft.File) error {
	for _, file := range files {
		created, err := draft.Create(project, file)
		switch {
		case err != nil:
			return err
		case created:
			fmt.Println("wrote", file.Name)
		default:
			fmt.Println("kept", file.Name+", which exists")
		}
	}
	if files[0].Exists || files[1].Exists {
		remark("guard rules suggest proposes rules for the instructions that are not enforced")
	}
	remark("guard import --history adds your agents' past sessions, and shows what these rules would have stopped")
	return mentionTrust(project)
}

// mentionTrust says what a policy that was just written cannot do yet.
func mentionTrust(project git.Project) error {
	review, err := policy.NewReview(project)
	if err != nil || len(review.New) == 0 {
		return err
	}
	remark("these need trust before an agent starts here; review them, then run guard trust")
	for _, item := range review.New {
		remark("  " + wording.Printable(item.Summary))
	}
	return nil
}
