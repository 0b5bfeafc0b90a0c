package report

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/report/internal/page"
)

// These keep a large team's page to a size that a browser opens at once.
const (
	maxTimelines = 500
	maxSteps     = 40
	maxLooks     = 8
)

func (b *builder) addTimelines() (err error) {
	if !b.Timelines {
		return nil
	}
	b.report.timelines = b.now[max(0, len(b.now)-maxTimelines):]
	for _, t := range b.report.timelines {
		if t.actions, err = b.actions(t); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) timelineDays() (days []page.TaskDay) {
	longest := highest(r.timelines, (*task).elapsed)
	for i, t := range r.timelines {
		if i == 0 || t.date() != r.timelines[i-1].date() {
			days = append(days, page.TaskDay{Label: t.Start.Format("Monday 2 January")})
		}
		day := &days[len(days)-1]
		day.Tasks = append(day.Tasks, t.row(longest))
	}
	r.secrets.Mask(&days)
	return days
}

func (t *task) elapsed() time.Duration {
	if t.End.IsZero() {
		return 0
	}
	return t.End.Sub(t.Start)
}

func (t *task) row(longest time.Duration) page.Task {
	row := page.Task{
		Time: t.Start.Format("15:04"), Text: wording.Clip(t.Text, 300), Tone: resultTone(t.result()),
		Length: share(t.elapsed(), longest), Took: "–",
	}
	if !t.End.IsZero() {
		row.Took = wording.Duration(t.elapsed().Milliseconds())
	}
	facts := []string{string(t.Kind), string(t.result()), t.Agent, t.Person, t.Branch}
	if t.Intervention {
		facts = append(facts, "a person stepped in")
	}
	if t.WaitedMS > 0 {
		facts = append(facts, "waited "+wording.Duration(t.WaitedMS))
	}
	if len(t.Files) > 0 {
		facts = append(facts, wording.Count(len(t.Files), "file"))
	}
	row.Facts = dotted(append(facts, "guard show "+recorder.ShortID(t.ID))...)
	row.Looks, row.Steps, row.Diffs = lookLines(t.looks, maxLooks), t.steps(), t.diffs
	if more := len(t.actions) + len(t.hits) - len(row.Steps); more > 0 {
		row.Facts += fmt.Sprintf(" (%d more steps)", more)
	}
	return row
}

// steps returns the task's hits, and as many of its actions as there is room for.
func (t *task) steps() []page.Step {
	var steps []page.Step
	for _, h := range first(t.hits, maxSteps) {
		step := t.step(h.Time, h.Subject)
		step.Note, step.Tone = fmt.Sprintf("%s: %s", outcomeOf(h), h.Rule), outcomeTone(outcomeOf(h))
		steps = append(steps, step)
	}
	// An even choice shows the whole task, where the first few would show its start.
	room := min(maxSteps-len(steps), len(t.actions))
	for i := range room {
		e := t.actions[i*len(t.actions)/room]
		step := t.step(e.Time, t.describe(e))
		if e.Status != nil && *e.Status != 0 {
			step.Note = fmt.Sprint("status ", *e.Status)
		}
		steps = append(steps, step)
	}
	slices.SortStableFunc(steps, func(a, b page.Step) int { return cmp.Compare(a.At, b.At) })
	return steps
}

func (t *task) step(at time.Time, text string) page.Step {
	step := page.Step{Text: wording.Clip(text, 160), At: -1}
	if !at.IsZero() {
		offset := max(0, at.Sub(t.Start))
		step.Time, step.At = "+"+wording.Duration(offset.Milliseconds()), min(1, share(offset, t.elapsed()))
	}
	return step
}
