package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"guard/interceptors/wording"
	"guard/recorder"
)

type sessionsOptions struct {
	period periodFlags
	limit  int
	live   bool
}

func newSessionsCommand() *cobra.Command {
	var o sessionsOptions
	cmd := &cobra.Command{
		Use:   "sessions",
		Short: "List recorded sessions",
		Long: `List this project's sessions, newest first, with all its worktrees together.
A session is one launch of an agent. One whose processes were killed shows as
cut off. Other commands take any unique start of an id.`,
		Example: `  guard sessions
  guard sessions --all --since 7d --json`,
		Args: cobra.NoArgs,
		RunE: inProject(func(c call) error {
			if o.live {
				// This reads files and locks, so it works whatever state the record is in.
				return present(c, list(liveSessions(c.project, o.period.all)), nil, printLiveSessions)
			}
			if c.asJSON && !c.Flags().Changed("limit") {
				o.limit = 0
			}
			return o.list(c)
		}),
	}
	o.period.addTo(cmd)
	cmd.Flags().IntVarP(&o.limit, "limit", "n", 30, "list at most this many; 0, and --json by default, list all")
	cmd.Flags().BoolVar(&o.live, "live", false, "list the running sessions, with their roles and claimed files")
	return withJSON(cmd)
}

func (o sessionsOptions) list(c call) error {
	filter := o.period.filter(c)
	filter.Newest, filter.Limit = true, o.limit
	sessions, err := fromRecord(func(store *recorder.Store) ([]recorder.Session, error) {
		return recorder.Collect(store.Sessions(filter))
	})
	switch {
	case err != nil:
		return err
	case c.asJSON:
		for i := range sessions {
			sessions[i].Receipt = nil
		}
		return printJSON(sessions)
	case len(sessions) == 0:
		remark("no sessions to list; start one with guard in front of your agent, as in: guard codex")
		return nil
	}
	printSessions(sessions, filter.Project == "")
	if len(sessions) == o.limit {
		remark(fmt.Sprintf("these are the latest %d; --limit 0 lists all", o.limit))
	}
	return nil
}

func printSessions(sessions []recorder.Session, withProject bool) {
	sharing := map[string]int{}
	for _, s := range sessions {
		sharing[recorder.ShortID(s.ID)]++
	}
	var text strings.Builder
	table, titles := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), []string{"FIRST TASK"}
	fmt.Fprintln(table, "ID\tSTARTED\tAGENT\tSTATE\tTASKS\tFILES\tREFUSED\t")
	for _, s := range sessions {
		id, title := recorder.ShortID(s.ID), s.Title
		if sharing[id] > 1 {
			id = s.ID
		}
		if withProject {
			title = "[" + wording.Clip(filepath.Base(s.ProjectID), 20) + "] " + title
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%d\t\n",
			id, localMinute(s.Start), wording.Clip(s.Agent, 16), sessionState(s), s.Tasks, s.Files, s.Refusals)
		titles = append(titles, title)
	}
	table.Flush()
	printWithTitles(strings.Split(text.String(), "\n"), titles)
}

// printWithTitles ends each row with its title, or puts that below the row where
// the terminal leaves too little room. The first row is the heading.
func printWithTitles(rows, titles []string) {
	const least, usual = 25, 60
	columns := screenColumns(len(rows[0]) + usual)
	room := columns - len(rows[0])
	for i, title := range titles {
		switch row := strings.TrimRight(rows[i], " "); {
		case room >= least:
			fmt.Println(rows[i] + wording.Clip(title, room))
		case i == 0:
			fmt.Println(row)
		default:
			fmt.Println(row + "\n  " + dim.paint(wording.Clip(title, columns-2)))
		}
	}
}

func sessionState(s recorder.Session) string {
	switch {
	case s.FromHistory():
		return "imported"
	case s.State != recorder.Ended:
		return string(s.State)
	case s.Exit.Signal != 0:
		return "signal " + strconv.Itoa(s.Exit.Signal)
	}
	return "exit " + strconv.Itoa(s.Exit.Status)
}
