package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"guard/interceptors/wording"
	"guard/recorder"
)

func newSearchCommand() *cobra.Command {
	var period periodFlags
	var limit int
	cmd := &cobra.Command{
		Use:   "search WORD…",
		Short: "Find prompts, commands and files in the record",
		Long: `Find the prompts, summaries, commands, changed files and rule hits that hold all
the words, newest first. Words are plain text and may stand inside longer ones,
so Chinese words of any length are found. Quote a phrase to keep it together.`,
		Example: `  guard search date.ts
  guard search 登录 --all
  guard search -- "git push --force"`,
		Args: cobra.MinimumNArgs(1),
		RunE: inProject(func(c call) error {
			if strings.TrimSpace(strings.Join(c.args, "")) == "" {
				return errors.New("nothing to search for")
			}
			filter := period.filter(c)
			filter.Limit = limit
			found, err := fromRecord(func(store *recorder.Store) ([]recorder.Found, error) { return store.Search(filter, c.args) })
			return present(c, found, err, func(found []recorder.Found) {
				printFound(found, c.args[0])
				if len(found) == 0 {
					remark("nothing in the record matches")
				} else if len(found) == limit {
					remark(fmt.Sprintf("these are the latest %d; --limit 0 lists all", limit))
				}
			})
		}),
	}
	period.addTo(cmd)
	cmd.Flags().IntVarP(&limit, "limit", "n", 100, "list at most this many places; 0 lists all")
	return withJSON(cmd)
}

func printFound(found []recorder.Found, word string) {
	columns, task := screenColumns(120), ""
	line := func(label, text string) {
		room := max(columns-ansi.StringWidth(label), 20)
		fmt.Println(label + wording.Clip(fromNear(text, word, room/4), room))
	}
	for _, f := range found {
		if f.Task != task {
			task = f.Task
			line(bold.paint(wording.Clip(recorder.ShortID(task), 40))+"  "+dim.paint(localMinute(f.Time))+"  ", f.Prompt)
		}
		if f.In != "prompt" {
			line(dim.paint(fmt.Sprintf("  %-7s ", f.In)), f.Text)
		}
	}
}

// fromNear drops the start of a long text, so that word shows, lead characters in.
func fromNear(text, word string, lead int) string {
	before, _, found := strings.Cut(strings.ToLower(text), strings.ToLower(word))
	if at := len([]rune(before)); found && ansi.StringWidth(before) > 3*lead && at > lead {
		return "…" + string([]rune(text)[at-lead:])
	}
	return text
}
