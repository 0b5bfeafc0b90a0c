package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/briefing"
	"guard/proxy/shim"
)

type contextOptions struct {
	agent, role  string
	print, added bool
}

// contextResult is the output of guard context --json.
type contextResult struct {
	briefing.Receipt
	Warnings []string `json:"warnings"`
	Text     string   `json:"text,omitempty"`
}

func newContextCommand() *cobra.Command {
	var options contextOptions
	cmd := &cobra.Command{
		Use:   "context",
		Short: "Show what an agent is told here, and what is lost on the way",
		Long: `Show what an agent that starts in this folder is told: each file that it loads by
itself, what guard adds, what arrives on demand, and what is hidden, misnamed,
skipped or cut, with the reason and the size in bytes and lines.`,
		Example: `  guard context
  guard context --agent claude
  guard context --print | less`,
		Args: cobra.NoArgs,
		RunE: inProject(func(c call) error { return runContext(c, options) }),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.agent, "agent", "codex", "the `AGENT` to account for")
	flags.StringVar(&options.role, "role", "", "include this `ROLE`'s paths and instructions")
	flags.BoolVar(&options.print, "print", false, "print the text: the whole chain and all that guard adds")
	flags.BoolVar(&options.added, "added", false, "print only the text that guard adds for this agent")
	return withJSON(cmd)
}

func runContext(c call, options contextOptions) error {
	brief, err := briefHere(c.dir, c.project, options)
	if err != nil {
		return err
	}
	var text string
	if options.added {
		text = brief.Text
	} else if options.print {
		text = brief.Full
	}
	if c.asJSON {
		return printJSON(contextResult{brief.Survey(c.Context()), list(brief.Warnings), text})
	}
	if options.print || options.added {
		printDocument(text)
	} else {
		err = printReceipt(brief.Survey(c.Context()))
	}
	warn(brief.Warnings...)
	return err
}

func briefHere(dir string, project git.Project, options contextOptions) (*briefing.Briefing, error) {
	rules, err := policy.Load(project)
	if err != nil {
		return nil, err
	}
	agent := agents.Find(options.agent, rules.Agents)
	if agent == nil {
		names := append(slices.Sorted(maps.Keys(rules.Agents)), knownAgents()...)
		return nil, hints.Add(fmt.Errorf("unknown agent %q", options.agent), "the agents are: "+strings.Join(names, ", "))
	}
	if err := rules.CheckRole(options.role); err != nil {
		return nil, err
	}
	// What an agent loads depends on its version.
	native := agent.Native(agents.Invocation{Path: shim.Inspect(agent.Name).Real, Env: os.Environ(), Dir: dir})
	return briefing.Build(briefing.Request{Dir: dir, Project: project, Policy: rules, Role: options.role, Native: native}), nil
}

// printDocument gives a pipe the exact text, and a terminal no escape sequence.
func printDocument(text string) {
	if !isTerminal(os.Stdout) {
		fmt.Print(text)
		return
	}
	for line := range strings.Lines(text) {
		fmt.Println(wording.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "    ")))
	}
}
