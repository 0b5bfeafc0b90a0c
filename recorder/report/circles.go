package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/report/internal/page"
)

// minCircle is how often one command must fail in a task. Once or twice is how tests are used.
const minCircle = 3

// Circle is a task in which one command failed again and again.
type Circle struct {
	TaskRef
	Command  string `json:"command"`
	Failures int    `json:"failures"`
	// Passed is set where its last run worked, or a wider check after it.
	Passed bool `json:"passed"`
}

// addAttempts gives both periods' tasks their commands, and finds the circles among them.
func (b *builder) addAttempts() error {
	byID := map[string]*task{}
	for _, t := range b.all {
		byID[t.ID] = t
	}
	for attempt, err := range b.store.Attempts(b.both) {
		if err != nil {
			return err
		}
		// A live session may have begun a task since they were read.
		if t := byID[attempt.Task]; t != nil {
			attempt.Line = wording.Shorten(attempt.Line, 1000)
			t.attempts = append(t.attempts, attempt)
		}
	}
	circles := []Circle{}
	for _, t := range b.now {
		failures, passed := counter{}, map[string]bool{}
		for _, attempt := range t.attempts {
			line := cmp.Or(strings.Join(plainWords(attempt.Line), " "), attempt.Line)
			if passed[line] = attempt.Status == 0; !passed[line] {
				failures[line]++
				continue
			}
			for failed, times := range failures {
				passed[failed] = passed[failed] || times >= minCircle && recorder.CheckCovers(attempt.Line, failed)
			}
		}
		for _, most := range failures.top(1, minCircle) {
			circles = append(circles, Circle{t.ref(), most.Text, most.Times, passed[most.Text]})
		}
	}
	slices.SortStableFunc(circles, func(a, b Circle) int { return b.Failures - a.Failures })
	b.report.Circles = circles
	return nil
}

// circleSection joins the tasks that a command kept failing with those that a rule kept stopping.
func (r *Report) circleSection() page.Section {
	type entry struct {
		TaskRef
		times  int
		detail string
	}
	entries := lists.Map(r.Circles, func(c Circle) entry {
		end := "and never passed"
		if c.Passed {
			end = "then passed"
		}
		return entry{c.TaskRef, c.Failures, fmt.Sprintf("%s failed %d times, %s", wording.Clip(c.Command, 80), c.Failures, end)}
	})
	for _, retry := range r.Retries {
		detail := dotted("stopped by "+retry.Rule, repeats(first(retry.Tried, 3)))
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.ID == retry.ID }); i >= 0 {
			entries[i].times, entries[i].detail = entries[i].times+retry.Attempts, dotted(entries[i].detail, detail)
		} else {
			entries = append(entries, entry{retry.TaskRef, retry.Attempts, detail})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return b.times - a.times })
	s := page.Section{Title: "Went in circles", Heads: [2]string{"Task", "Attempts"}, Tasks: true, Foot: more(shownTasks, len(entries))}
	for _, e := range first(entries, shownTasks) {
		s.Rows = append(s.Rows, page.Row{
			Label: e.Task, Value: fmt.Sprintf("%d×", e.times), Bar: bar(share(e.times, entries[0].times), page.Bad),
			Detail: e.detail, Origin: e.origin(),
		})
	}
	return s
}
