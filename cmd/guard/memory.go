package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/recorder/notes/memory"
	"guard/recorder/redact"
)

func newMemoryCommand() *cobra.Command {
	return withSubcommands(&cobra.Command{
		Use:   "memory",
		Short: "Keep the project's decisions in MEMORY.md",
		Long: `Keep the project's decisions in MEMORY.md, in its root. Each session starts with
the entries that still hold, and is asked to add its own.`,
		Example: `  guard memory add "Use pnpm" --why "workspaces" --affects "every install"
  guard memory list`,
	}, newMemoryAddCommand(), newMemoryListCommand(), newDigestCommand(), newDistillCommand(), newReviewCommand(), newProfileCommand())
}

func newMemoryAddCommand() *cobra.Command {
	var addition memory.Addition
	var reasons, scopes []string
	cmd := &cobra.Command{
		Use:   "add DECISION --why REASON --affects SCOPE",
		Short: "Append a dated decision to MEMORY.md",
		Long: `Append a dated decision to MEMORY.md, which is created if need be. Nothing else
in the file changes, and sessions that add at the same time lose nothing.`,
		Example: `  guard memory add "Pin React to 18" --why "the charts break on 19" \
    --affects "web" --files web/package.json --until 2027-06-30`,
		Args: func(_ *cobra.Command, args []string) error {
			// A shell makes several arguments of --files src/*.ts.
			if len(args) == 1 || len(args) > 1 && len(addition.Files) > 0 && !slices.ContainsFunc(args[1:], isNoPath) {
				return nil
			}
			return errors.New("give the decision as one argument, and put quotes round any text that has spaces")
		},
		RunE: inProject(func(c call) error {
			addition.Decision, addition.Why, addition.Affects = c.args[0], strings.Join(reasons, "; "), strings.Join(scopes, ", ")
			addition.Files = memory.FilesFromRoot(c.project.Root, c.dir, slices.Concat(addition.Files, c.args[1:]))
			now := time.Now()
			entry, err := memory.Add(c.project, addition, now)
			if err != nil {
				return err
			}
			fmt.Printf("added at %s:%d\n", memory.FileName, entry.Line)
			if strings.Contains(entry.Text, redact.Mask) {
				warn("the entry held a secret, which was left out")
			}
			if entry.Expired(now) {
				warn(entry.Until + " is past, so no agent will be given this entry")
			}
			return nil
		}),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&reasons, "why", nil, "the `REASON` (required)")
	flags.StringArrayVar(&scopes, "affects", nil, "the `SCOPE` that the decision applies to (required)")
	flags.StringSliceVar(&addition.Files, "files", nil, "related `FILES`, with commas between them")
	flags.StringVar(&addition.Until, "until", "", "the last day on which it holds, as `YYYY-MM-DD`")
	return cmd
}

func isNoPath(word string) bool {
	_, err := os.Lstat(word)
	return err != nil && (strings.Contains(word, " ") || !strings.ContainsAny(word, "/."))
}

// listedEntry is an entry as guard memory list --json gives it.
type listedEntry struct {
	memory.Entry
	Live bool `json:"live"`
}

func newMemoryListCommand() *cobra.Command {
	return withJSON(&cobra.Command{
		Use:     "list",
		Short:   "List the entries of MEMORY.md, newest first",
		Long:    "List the entries of MEMORY.md, newest first. Those that no longer hold are marked.",
		Example: "  guard memory list --json",
		Args:    cobra.NoArgs,
		RunE:    inProject(listMemory),
	})
}

func listMemory(c call) error {
	entries, err := memory.Load(c.project)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	now := time.Now()
	if c.asJSON {
		return printJSON(lists.Map(entries, func(entry memory.Entry) listedEntry { return listedEntry{entry, entry.Live(now)} }))
	}
	if len(entries) == 0 {
		remark("no entries; guard memory add writes the first")
	}
	for _, entry := range entries {
		printEntry(entry, now)
	}
	return nil
}

func printEntry(entry memory.Entry, now time.Time) {
	date, state := cmp.Or(entry.Date, "undated"), ""
	switch {
	case entry.Retired:
		state = " (retired)"
	case entry.Expired(now):
		state = " (expired)"
	case entry.Note:
		date = "note"
	}
	fmt.Printf("%-10s  %s%s  %s\n", date, bold.paint(wording.Printable(entry.Decision)), yellow.paint(state),
		dim.paint(fmt.Sprintf("%s:%d", memory.FileName, entry.Line)))
	for _, field := range [][2]string{{"why", entry.Why}, {"affects", entry.Affects}, {"files", strings.Join(entry.Files, ", ")},
		{"until", entry.Until}} {
		if field[1] != "" {
			fmt.Printf("%12s%s: %s\n", "", field[0], wording.Printable(field[1]))
		}
	}
}
