package report

import (
	"fmt"
	"io"
	"math"
	"slices"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/report/internal/page"
)

// WriteText writes the report for a terminal of so many columns.
func (r *Report) WriteText(to io.Writer, columns int, color bool) error {
	_, err := io.WriteString(to, r.page().Text(columns, color))
	return err
}

// WriteMarkdown writes the report as GitHub's Markdown.
func (r *Report) WriteMarkdown(to io.Writer) error {
	_, err := io.WriteString(to, r.page().Markdown())
	return err
}

// WriteHTML writes one page that needs no other file and runs no script.
func (r *Report) WriteHTML(to io.Writer) error {
	_, err := io.WriteString(to, r.page().HTML())
	return err
}

// page decides what the report says. Every format draws the same page.
func (r *Report) page() page.Page {
	p := page.Page{Title: "All projects", Kicker: "Report", Period: r.String(), Notes: r.Notes}
	if r.Project != "" {
		p.Title = folderName(r.Project)
	}
	if r.noun() == "week" {
		p.Kicker = "Weekly report"
	}
	if r.Tasks == 0 {
		p.Sections = nonEmpty(r.sessionSection())
		return p
	}
	if r.compared() {
		p.Against = "against " + r.Before.String()
	} else {
		p.Against = "no tasks in the " + r.noun() + " before"
	}
	if r.SmallSample {
		note := fmt.Sprintf("Small sample: with %s that changed files, read rates as anecdotes.", wording.Count(r.RatedTasks, "task"))
		p.Notes = append([]string{note}, p.Notes...)
	}
	p.Figures, p.Trend = r.figures(), r.trend()
	p.Urgent = nonEmpty(r.lookSection(), r.circleSection())
	p.Sections = nonEmpty(r.resultSection(), r.kindSection(), r.modelSection(), r.longSection(), r.agentSection(), r.peopleSection(),
		r.projectSection(), r.fileSection(), r.ruleSection(), r.sessionSection())
	if p.Timeline = r.timelineDays(); len(r.timelines) < r.Tasks {
		p.TimelineNote = fmt.Sprintf("The latest %d of %d tasks.", len(r.timelines), r.Tasks)
	}
	p.Advice = lists.Map(r.Suggestions, r.advice)
	return p
}

func nonEmpty(sections ...page.Section) []page.Section {
	return slices.DeleteFunc(sections, func(s page.Section) bool { return len(s.Rows) == 0 })
}

func (r *Report) compared() bool { return r.Before.Tasks > 0 }

// change marks a value that is better when lower.
func (r *Report) change(now, before float64, text string) page.Change {
	switch was := "was " + text; {
	case !r.compared():
		return page.Change{}
	case now > before:
		return page.Change{Arrow: "↑", Text: was, Tone: page.Bad}
	case now < before:
		return page.Change{Arrow: "↓", Text: was, Tone: page.Good}
	default:
		return page.Change{Text: was}
	}
}

// neutral marks a value that is neither better nor worse when lower.
func (r *Report) neutral(now, before float64, text string) page.Change {
	c := r.change(now, before, text)
	c.Tone = page.Plain
	return c
}

func (r *Report) countChange(now, before int) page.Change {
	return r.change(float64(now), float64(before), fmt.Sprint(before))
}

func (r *Report) taskChange(now, before int) page.Change {
	return r.neutral(float64(now), float64(before), fmt.Sprint(before))
}

func (r *Report) rateChange(now, before float64) page.Change {
	return r.change(math.Round(100*now), math.Round(100*before), wording.Percent(before))
}

func total(t recorder.Tokens) int64 { return t.Input + t.Output }

func (r *Report) figures() []page.Figure {
	was := r.Before
	figures := []page.Figure{
		{Label: "Tasks", Value: fmt.Sprint(r.Tasks), Change: r.taskChange(r.Tasks, was.Tasks)},
	}
	if r.RatedTasks > 0 {
		needed := page.Figure{Label: "Needed a person", Value: wording.Percent(r.InterventionRate)}
		if was.RatedTasks > 0 {
			needed.Change = r.rateChange(r.InterventionRate, was.InterventionRate)
		}
		figures = append(figures, needed)
	}
	if r.WorkedMS > 0 {
		figures = append(figures, page.Figure{
			Label: "Agent time", Value: wording.Duration(r.WorkedMS),
			Change: r.neutral(float64(r.WorkedMS), float64(was.WorkedMS), wording.Duration(was.WorkedMS)),
		})
	}
	if now, before := total(r.Tokens), total(was.Tokens); now > 0 {
		figures = append(figures, page.Figure{Label: "Tokens", Value: wording.Short(now),
			Change: r.neutral(float64(now), float64(before), wording.Short(before))})
	}
	// A sum that leaves some agents out would pass for the whole. The models' rows have what is known.
	if r.CostUSD > 0 && !slices.ContainsFunc(r.Models, func(m Model) bool { return m.UnpricedTasks > 0 }) {
		figures = append(figures, page.Figure{Label: "Cost", Value: dollars(r.CostUSD)})
	}
	if r.Refusals > 0 {
		figures = append(figures, page.Figure{Label: "Refusals", Value: fmt.Sprint(r.Refusals), Change: r.countChange(r.Refusals, was.Refusals)})
	}
	return figures
}

func (r Results) bar(full int) []page.Segment {
	return []page.Segment{
		{Length: share(r.Success, full), Tone: page.Good}, {Length: share(r.Partial, full), Tone: page.Warn},
		{Length: share(r.Failed, full), Tone: page.Bad}, {Length: share(r.Unknown+r.Unchanged, full), Tone: page.Faint},
	}
}

func resultTone(result recorder.Result) page.Tone {
	switch result {
	case recorder.Success:
		return page.Good
	case recorder.Partial:
		return page.Warn
	case recorder.Failed:
		return page.Bad
	}
	return page.Faint
}

func outcomeTone(o outcome) page.Tone {
	switch o {
	case stopped, reported:
		return page.Bad
	case warned:
		return page.Warn
	}
	return page.Accent
}

func (r *Report) advice(s Suggestion) page.Advice {
	a := page.Advice{Title: s.Title, Tag: smallIf(s.SmallSample), Tone: page.Accent, Evidence: s.Evidence,
		Old: s.Replaces, Code: s.Text, Language: "markdown"}
	if len(r.Projects) > 1 && s.Project != "" {
		a.Title = s.Project + ": " + a.Title
	}
	switch {
	case s.Effect != nil && s.Effect.Lowered:
		a.Tone = page.Good
	case s.Effect != nil:
		a.Tone = page.Warn
	case s.Text == "":
	case s.Line > 0:
		a.Where = fmt.Sprintf("Replace line %d of %s with:", s.Line, s.File)
	default:
		a.Where = "Add to " + s.File + ":"
	}
	if s.Type == NarrowRule {
		a.Language = "toml"
	}
	return a
}

// dotted joins the parts that are not empty.
func dotted(parts ...string) string { return wording.Join(" · ", parts...) }
