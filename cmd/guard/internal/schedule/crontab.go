package schedule

import (
	"errors"
	"strings"

	"guard/interceptors/shell"
)

// crontab is one line in the user's crontab.
type crontab struct{}

// cronMarker ends guard's line.
const cronMarker = " # guard schedule"

func (crontab) Entries(call Call) []Entry {
	words := []string{"/usr/bin/env"}
	for _, word := range append(call.Env, call.Program) {
		// cron ends the command at a bare %, and some crons leave the backslash in, so it stands outside the quotes.
		words = append(words, strings.ReplaceAll(shell.Quote(word), "%", `'\%'`))
	}
	// cron would mail each line of output.
	return []Entry{{"your crontab", "* * * * * " + strings.Join(words, " ") + " schedule tick >/dev/null 2>&1" + cronMarker + "\n"}}
}

func (t crontab) install(call Call) error { return replaceCronLine(t.Entries(call)[0].Text) }

func (crontab) remove() error { return replaceCronLine("") }

// replaceCronLine leaves the user's own lines as they are.
func replaceCronLine(own string) error {
	old, err := system("", "crontab", "-l")
	// crontab exits 1 for an empty table and for any fault alike. Taking a fault for the former would wipe the table.
	if fault, failed := errors.AsType[systemError](err); failed && !strings.Contains(fault.said, "no crontab for") &&
		!strings.Contains(fault.said, "No such file") {
		return err
	}
	var table strings.Builder
	for line := range strings.Lines(old) {
		if line = strings.TrimSuffix(line, "\n"); !strings.HasSuffix(line, cronMarker) {
			table.WriteString(line + "\n")
		}
	}
	if table.WriteString(own); table.String() == old {
		return nil
	}
	_, err = system(table.String(), "crontab", "-")
	return err
}
