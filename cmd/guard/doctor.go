package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/doctor"
	"guard/interceptors/wording"
)

func newDoctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Prove that guard is on, and say how to mend what is not",
		Long: `Try a harmless forbidden write through each interceptor, in a scratch project.
Then say, for each installed agent, which interceptors would be live and what its
name on PATH really runs, and for each editor whether it is covered. Last, check
that git reads the repository, and the policy, its hook scripts and the record.

The exit status is 1 if there is a fault.`,
		Args: cobra.NoArgs,
		RunE: inProject(runDoctor),
	}
	cmd.Flags().Bool("json", false, "print the checks as JSON")
	return cmd
}

func runDoctor(c call) error {
	checks := doctor.Examine(c.dir, c.project)
	faulty := slices.ContainsFunc(checks, func(check doctor.Check) bool { return check.Status == doctor.Fault })
	return cmp.Or(present(c, checks, nil, printExamination), failIf(faulty))
}

func printExamination(checks []doctor.Check) {
	colours := map[doctor.Status]style{doctor.OK: green, doctor.Note: yellow, doctor.Fault: red}
	widths := map[string]int{}
	for _, check := range checks {
		widths[check.Area] = max(widths[check.Area], len(check.Name), 8)
	}
	for i, check := range checks {
		if i == 0 || check.Area != checks[i-1].Area {
			fmt.Println(bold.paint(check.Area))
		}
		status := colours[check.Status].paint(fmt.Sprintf("%-5s", check.Status))
		width := widths[check.Area]
		fmt.Printf("  %s  %-*s  %s\n", status, width, wording.Printable(check.Name), wording.Printable(check.Detail))
		// A fix that several lines share follows the last of them.
		if check.Fix != "" && (i+1 == len(checks) || checks[i+1].Fix != check.Fix) {
			fmt.Printf("%*s%s\n", width+11, "", dim.paint("fix: "+wording.Printable(check.Fix)))
		}
	}
}
