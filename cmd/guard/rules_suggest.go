package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/examples"
	"guard/cmd/guard/internal/instructions/suggest"
	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
)

type suggestFlags struct{ write, yes, all bool }

func newRulesSuggestCommand() *cobra.Command {
	var flags suggestFlags
	cmd := &cobra.Command{
		Use:   "suggest [ID…]",
		Short: "Propose rules for the sentences in AGENTS.md that guard could enforce",
		Long: `Read the project's instruction files, and print policy for the sentences on tool
choice, protected paths, add-only folders, checks before a commit or before
finishing, commit format and banned code. Each rule has been loaded, and tried on
its own examples. The instructions that nothing enforces are listed after them.

Nothing changes without --write, which asks about each proposal. Ctrl-C stops,
and keeps those that you have accepted. To accept with no terminal, name the ids,
or give --yes for all. The rest of the policy file stays as it is.`,
		Example: "  guard rules suggest\n  guard rules suggest --write\n  guard rules suggest --write no-npm migrations-add-only",
		RunE:    inProject(func(c call) error { return suggestRules(c, flags) }),
	}
	cmd.Flags().BoolVar(&flags.write, "write", false, "add the accepted proposals to "+policy.ProjectFile)
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "with --write, accept every proposal")
	cmd.Flags().BoolVar(&flags.all, "all", false, "list every instruction that nothing enforces, however many")
	return withJSON(cmd)
}

func suggestRules(c call, flags suggestFlags) error {
	if flags.yes && !flags.write {
		return hints.Add(errors.New("--yes goes with --write"), "guard rules suggest --write --yes accepts every proposal")
	}
	p, err := policyAsWritten(c.project)
	if err != nil {
		return err
	}
	result, err := suggest.Find(c.Context(), suggest.Request{Project: c.project, Policy: p, Failing: failingExamples(c.project)})
	if err != nil {
		return err
	}
	warn(result.Warnings...)
	if result.Proposals, err = namedProposals(result.Proposals, c.args, p); err != nil {
		return err
	}
	written := []string{}
	if flags.write {
		if written, err = writeProposals(c.project, result.Proposals, flags.yes || len(c.args) > 0); err != nil {
			return err
		}
	}
	switch {
	case c.asJSON:
		err = printJSON(struct {
			suggest.Result
			Written []string `json:"written"`
		}{result, written})
	case len(written) > 0:
		fmt.Printf("added to %s: %s\n", policy.ProjectFile, strings.Join(written, ", "))
	case flags.write:
		fmt.Println("nothing to add")
	default:
		printSuggestions(result, flags.all)
	}
	if err == nil && len(written) > 0 {
		return mentionTrust(c.project)
	}
	return err
}

func failingExamples(project git.Project) func(*policy.Policy, policy.Rule) []string {
	return func(p *policy.Policy, rule policy.Rule) []string {
		var failed []string
		for _, r := range (examples.Place{Policy: p, Project: project, Env: os.Environ()}).Run([]policy.Rule{rule}) {
			if !r.OK {
				failed = append(failed, r.Example)
			}
		}
		return failed
	}
}

func proposalIDs(proposals []suggest.Proposal) []string {
	return lists.Map(proposals, func(p suggest.Proposal) string { return p.ID })
}

// namedProposals passes over the id of a rule that an earlier run added.
func namedProposals(proposals []suggest.Proposal, ids []string, p *policy.Policy) ([]suggest.Proposal, error) {
	known := proposalIDs(proposals)
	for _, id := range ids {
		if !slices.Contains(known, id) && !slices.ContainsFunc(p.Rules, func(r policy.Rule) bool { return r.ID == id }) {
			return nil, hints.Add(fmt.Errorf("no open proposal has the id %q", id), policy.Suggest(id, known, "guard rules suggest shows the ids"))
		}
	}
	return slices.DeleteFunc(proposals, func(p suggest.Proposal) bool { return len(ids) > 0 && !slices.Contains(ids, p.ID) }), nil
}

func writeProposals(project git.Project, proposals []suggest.Proposal, accepted bool) ([]string, error) {
	if accepted && len(proposals) > 0 {
		return proposalIDs(proposals), suggest.Write(project, proposals)
	}
	ids := []string{}
	for i, p := range proposals {
		yes, asked := console{}.Confirm(p.Source+": "+p.Text+"\n"+p.TOML, fmt.Sprintf("(%d of %d) add %s?", i+1, len(proposals), p.ID))
		if !asked {
			return nil, hints.Add(errors.New("there is no terminal on which to ask"), "name the ids to accept, or give --yes for all")
		}
		if !yes {
			continue
		}
		// Each is written at once, so that Ctrl-C keeps the answers so far.
		if err := suggest.Write(project, []suggest.Proposal{p}); err != nil {
			return nil, err
		}
		ids = append(ids, p.ID)
	}
	return ids, nil
}

// printSuggestions writes all but the policy as comments.
func printSuggestions(result suggest.Result, all bool) {
	for _, table := range suggest.Tables(result.Proposals) {
		for _, p := range table.Proposals {
			fmt.Println(dim.paint(wording.Printable("# " + p.ID + ", from " + p.Source + ": " + p.Text)))
		}
		fmt.Println(wording.PrintableLines(table.TOML))
	}
	if len(result.Unenforced) > 0 {
		fmt.Println(bold.paint("# No rule enforces these, and guard has none to propose:"))
	}
	const most = 30
	for i, instruction := range result.Unenforced {
		if i == most && !all {
			fmt.Printf("#   and %d more, which --all lists\n", len(result.Unenforced)-most)
			break
		}
		if instruction.Partly {
			instruction.Source += ", in part"
		}
		fmt.Println(wording.Printable("#   " + instruction.Source + ": " + instruction.Text))
	}
	fmt.Printf("# %s; %s enforced already, and %d not enforced\n",
		wording.Count(len(result.Proposals), "proposal"), wording.Count(len(result.Enforced), "instruction"), len(result.Unenforced))
	if len(result.Proposals) > 0 {
		remark("nothing was changed; guard rules suggest --write asks about each proposal")
	}
}
