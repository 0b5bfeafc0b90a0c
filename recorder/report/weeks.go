package report

import (
	"fmt"
	"slices"
	"time"

	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/report/internal/page"
)

const trendWeeks = 12

// Week is how often a person stepped in during seven days.
type Week struct {
	Period
	RatedTasks       int     `json:"rated_tasks"`
	Interventions    int     `json:"interventions"`
	InterventionRate float64 `json:"intervention_rate"`
}

// addWeeks reads the outlines of the twelve weeks up to the period's end, or of the period where that is longer.
func (b *builder) addWeeks() (err error) {
	weeks, until := make([]Week, trendWeeks), b.Period.Until
	for i := range weeks {
		weeks[i].Period = Period{until.AddDate(0, 0, 7*(i-trendWeeks)), until.AddDate(0, 0, 7*(i+1-trendWeeks))}
	}
	since := slices.MinFunc([]time.Time{weeks[0].Since, b.Period.Since}, time.Time.Compare)
	if b.outlines, err = recorder.Collect(b.store.Outlines(Period{since, until}.Filter(b.Project))); err != nil {
		return err
	}
	for _, t := range b.outlines {
		i := slices.IndexFunc(weeks, func(w Week) bool { return !t.Start.Before(w.Since) && t.Start.Before(w.Until) })
		if i < 0 || t.ChangedNothing {
			continue
		}
		w := &weeks[i]
		if w.RatedTasks++; t.Intervention {
			w.Interventions++
		}
		w.InterventionRate = share(w.Interventions, w.RatedTasks)
	}
	b.report.Weeks = weeks
	return nil
}

// trend is empty unless there are two weeks to compare, and somebody stepped in.
func (r *Report) trend() page.Chart {
	chart := page.Chart{Title: "Needed a person, week by week", Foot: "Of the tasks that changed files. A faint week had fewer than 5."}
	busy, top := 0, 0.0
	for _, w := range r.Weeks {
		busy, top = busy+min(w.RatedTasks, 1), max(top, w.InterventionRate)
	}
	if busy < 2 || top == 0 {
		return page.Chart{}
	}
	for _, w := range r.Weeks {
		column := page.Column{Label: w.Since.Format("2 Jan"), Value: "–", Height: w.InterventionRate / top, Tone: page.Accent}
		if w.RatedTasks > 0 {
			column.Value, column.Note = wording.Percent(w.InterventionRate), fmt.Sprintf("%d of %d", w.Interventions, w.RatedTasks)
		}
		if w.RatedTasks < smallGroup {
			column.Tone = page.Faint
		}
		chart.Columns = append(chart.Columns, column)
	}
	return chart
}
