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
	var asJSON bool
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
		RunE: func(_ *cobra.Command, words []string) error {
			found, err := searchRecord(&period, limit, words)
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(found)
			case len(found) == 0:
				remark("nothing in the record matches")
			case len(found) == limit:
				defer remark(fmt.Sprintf("these are the latest %d; --limit 0 lists all", limit))
			}
			printFound(found, words[0])
			return nil
		},
	}
	period.addTo(cmd)
	cmd.Flags().IntVarP(&limit, "limit", "n", 100, "list at most this many places; 0 lists all")
	addJSONFlag(cmd, &asJSON)
	return cmd
}

func searchRecord(period *periodFlags, limit int, words []string) ([]recorder.Found, error) {
	if strings.TrimSpace(strings.Join(words, "")) == "" {
		return nil, errors.New("nothing to search for")
	}
	filter, err := period.filter()
	if err != nil {
		return nil, err
	}
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	filter.Limit = limit
	return store.Search(filter, words)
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
