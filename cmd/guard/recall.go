package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors/git"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/notes/recall"
)

func newRecallCommand() *cobra.Command {
	var limit int
	var full bool
	cmd := &cobra.Command{
		Use:   "recall WORDS…",
		Short: "Find what the project's memory, plans, docs and past tasks say",
		Long: `Rank passages from MEMORY.md, plans, the project's other Markdown files and past
tasks, the best first. A passage need not hold every word. English words match
their other forms, and Chinese needs no spaces. With embed_url under [recall] in
your policy, passages are also found by their meaning.`,
		Example: "  guard recall why did we pin react\n  guard recall 缓存 --json",
		Args:    cobra.MinimumNArgs(1),
		RunE: inProject(func(c call) error {
			if limit < 1 {
				return errors.New("--limit must be at least 1")
			}
			result, err := recall.Search(c.Context(), c.project, strings.Join(c.args, " "), limit)
			if err != nil {
				return err
			}
			warn(result.Warnings...)
			return present(c, result.Passages, nil, func(passages []recall.Passage) { printPassages(passages, full) })
		}),
	}
	cmd.Flags().IntVarP(&limit, "limit", "n", recall.DefaultLimit, "show at most this many passages")
	cmd.Flags().BoolVar(&full, "full", false, "show whole passages, not their best line")
	return withJSON(cmd)
}

func printPassages(passages []recall.Passage, full bool) {
	if len(passages) == 0 {
		remark("nothing holds any of these words")
	}
	for _, p := range passages {
		fmt.Printf("%s  %s\n", bold.paint(placeOf(p)), wording.Clip(p.Title, 60))
		if !full {
			fmt.Println("    " + wording.Clip(p.Excerpt, 150))
			continue
		}
		for line := range strings.SplitSeq(p.Text, "\n") {
			fmt.Println("    " + wording.Printable(line))
		}
	}
}

func placeOf(p recall.Passage) string {
	switch p.Source {
	case recall.Task:
		return "task " + recorder.ShortID(p.Task)
	case recall.Day, recall.Story:
		return string(p.Source)
	}
	return wording.Printable(fmt.Sprintf("%s:%d", p.Path, p.Line))
}

// remarkWhatIsKnown lets long work start from what the project has written down. It
// leaves standard output to the new plan's path, which scripts read.
func remarkWhatIsKnown(ctx context.Context, project git.Project, name, planPath string) {
	const most = 5
	// An empty plan has no passage worth showing, but its own name would rank first.
	result, err := recall.Search(ctx, project, name, 2*most)
	if err != nil {
		result.Warnings = []string{"recall: " + err.Error()}
	}
	warn(result.Warnings...)
	known := slices.DeleteFunc(result.Passages, func(p recall.Passage) bool { return filepath.Base(p.Path) == filepath.Base(planPath) })
	if len(known) > 0 {
		remark("what is known already:")
	}
	for _, p := range known[:min(most, len(known))] {
		remark(fmt.Sprintf("  %s  %s\n    %s", placeOf(p), wording.Clip(p.Title, 60), wording.Clip(p.Excerpt, 120)))
	}
}
