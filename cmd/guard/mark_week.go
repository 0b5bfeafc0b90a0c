package main

import (
	"fmt"
	"slices"
	"time"

	"guard/interceptors/wording"
	"guard/recorder"
)

func markWeek(c call, all bool) error {
	if c.lost != nil {
		return c.lost
	}
	project := c.scope(all)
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
	tasks = slices.DeleteFunc(tasks, func(t recorder.Task) bool { return t.Result != recorder.Unknown || t.ChangedNothing() })
	if len(tasks) == 0 {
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
	results := map[byte]recorder.Result{'s': recorder.Success, 'p': recorder.Partial, 'f': recorder.Failed}
	for {
		switch key := readKey("spfi n"); key {
		case 's', 'p', 'f':
			mark.Result = results[key]
			say("  " + resultStyle(mark.Result).paint(string(mark.Result)))
			return mark, false
		case 'i':
			intervention = !intervention
			mark.Intervention = &intervention
			say(fmt.Sprint("  intervention: ", intervention))
		case ' ', 'n':
			return mark, false
		case quitKey:
			return mark, true
		}
	}
}
