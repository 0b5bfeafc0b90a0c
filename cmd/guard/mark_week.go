package main

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"guard/interceptors/wording"
	"guard/recorder"
)

func markWeek(all bool) error {
	project, err := recordScope(all)
	if err != nil {
		return err
	}
	recorder.Reconcile(project)
	store, err := recorder.Open()
	if err != nil {
		return err
	}
	defer store.Close()
	tasks, err := recorder.Collect(store.Tasks(recorder.Filter{Project: project, Since: time.Now().AddDate(0, 0, -7)}))
	if err != nil {
		return err
	}
	if tasks = slices.DeleteFunc(tasks, func(t recorder.Task) bool { return t.Result != recorder.Unknown }); len(tasks) == 0 {
		fmt.Println("No task of the last seven days has an unknown result.")
		return nil
	}
	restore, err := singleKeys()
	if err != nil {
		return err
	}
	defer restore()
	say("s success, p partial, f failed, i toggles intervention, space skips, q quits")
	marked := 0
	for i, task := range tasks {
		presentTask(task, i+1, len(tasks))
		mark, quit := askMark(task.Intervention)
		if mark != (recorder.Mark{}) {
			if err := store.Mark(task.ID, mark); err != nil {
				return err
			}
			marked++
		}
		if quit {
			break
		}
	}
	say(fmt.Sprintf("\nMarked %d of %s.", marked, wording.Count(len(tasks), "task")))
	return nil
}

// singleKeys has a terminal pass on each key at once. It is set once for the
// whole walk, so that keys typed ahead are kept.
func singleKeys() (restore func(), err error) {
	if !isTerminal(os.Stdin) {
		return func() {}, nil
	}
	state, err := term.MakeRaw(int(os.Stdin.Fd()))
	return func() { _ = term.Restore(int(os.Stdin.Fd()), state) }, err
}

// say prints a line that is also right in raw mode.
func say(text string) {
	if text += "\n"; isTerminal(os.Stdout) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	fmt.Print(text)
}

func presentTask(t recorder.Task, number, total int) {
	say(fmt.Sprintf("\n%s %s", dim.paint(fmt.Sprintf("%d/%d", number, total)), bold.paint(wording.Clip(t.Text, 200))))
	say(fmt.Sprintf("  %s, %s, %s (+%d -%d), %s", timeSpan(t.Start, t.End), t.Kind,
		wording.Count(len(t.Files), "file"), t.Added, t.Removed, wording.Count(len(t.Hits), "rule hit")))
	if t.Summary != "" {
		say("  " + dim.paint(wording.Clip(t.Summary, 200)))
	}
}

// askMark reads keys until one settles the task.
func askMark(intervention bool) (mark recorder.Mark, quit bool) {
	const ctrlC, ctrlD = 3, 4
	results := map[byte]recorder.Result{'s': recorder.Success, 'p': recorder.Partial, 'f': recorder.Failed}
	for key := make([]byte, 1); ; {
		if n, _ := os.Stdin.Read(key); n == 0 {
			return mark, true
		}
		switch key[0] {
		case 's', 'p', 'f':
			mark.Result = results[key[0]]
			say("  " + resultStyle(mark.Result).paint(string(mark.Result)))
			return mark, false
		case 'i':
			intervention = !intervention
			mark.Intervention = &intervention
			say(fmt.Sprint("  intervention: ", intervention))
		case ' ', 'n':
			return mark, false
		case 'q', ctrlC, ctrlD:
			return mark, true
		}
	}
}
