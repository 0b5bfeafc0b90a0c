package report

import (
	"fmt"
	"slices"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/report/internal/page"
)

// The longest lists that a person is shown. JSON has the rest.
const (
	shownRows  = 10
	shownTasks = 5
	shownNames = 30
)

// some writes "3 stopped", and nothing for none.
func some(n int, what string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s", n, what)
}

func more(shown, all int) string {
	if all <= shown {
		return ""
	}
	return fmt.Sprintf("And %d more.", all-shown)
}

func smallIf(small bool) string {
	if small {
		return "small sample"
	}
	return ""
}

func bar(length float64, tone page.Tone) []page.Segment {
	return []page.Segment{{Length: length, Tone: tone}}
}

func (r *Report) resultSection() page.Section {
	s := page.Section{Title: "Results", Heads: [2]string{"Result", "Tasks"}}
	now, before := r.Results, r.Before.Results
	for _, row := range []struct {
		result      recorder.Result
		now, before int
	}{
		{recorder.Success, now.Success, before.Success}, {recorder.Partial, now.Partial, before.Partial},
		{recorder.Failed, now.Failed, before.Failed}, {recorder.Unknown, now.Unknown, before.Unknown},
	} {
		if row.now > 0 {
			s.Rows = append(s.Rows, page.Row{
				Label: string(row.result), Value: fmt.Sprint(row.now), Change: r.taskChange(row.now, row.before),
				Bar: bar(share(row.now, r.RatedTasks), resultTone(row.result)),
			})
		}
	}
	if now.Unchanged > 0 {
		s.Lead = fmt.Sprintf("Of the %s that changed files. %d changed nothing.", wording.Count(r.RatedTasks, "task"), now.Unchanged)
	}
	if 4*now.Unknown > r.RatedTasks {
		s.Foot = "guard mark --week settles the unknown ones, a key each."
	}
	return s
}

func (r *Report) ruleSection() page.Section {
	s := page.Section{Title: "Rules that fired", Heads: [2]string{"Rule", "Hits"}, Foot: more(shownRows, len(r.Rules))}
	most := highest(r.Rules, func(rule Rule) int { return rule.Hits })
	for _, rule := range first(r.Rules, shownRows) {
		s.Rows = append(s.Rows, page.Row{
			Label: rule.ID, Code: true, Value: fmt.Sprint(rule.Hits), Change: r.countChange(rule.Hits, rule.HitsBefore),
			Bar: []page.Segment{
				{Length: share(rule.Stopped+rule.Reported, most), Tone: outcomeTone(stopped)},
				{Length: share(rule.Warned, most), Tone: outcomeTone(warned)},
				{Length: share(rule.Approved+rule.Covered, most), Tone: outcomeTone(approved)},
			},
			Detail: dotted(some(rule.Stopped, "stopped"), some(rule.Reported, "found afterwards"), some(rule.Warned, "warned"),
				some(rule.Approved, "approved"), some(rule.Covered, "passed unasked"), repeats(first(rule.Subjects, 2))),
		})
	}
	quiet := lists.Map(first(r.QuietRules, shownTasks), func(rule Rule) string { return fmt.Sprintf("%s (was %d)", rule.ID, rule.HitsBefore) })
	if len(quiet) > 0 {
		s.Foot = dotted(s.Foot, "Quiet now: "+wording.List(quiet, "and")+".")
	}
	return s
}

func (t TaskRef) origin() string {
	return dotted(t.Start.Format("Mon 2 Jan 15:04"), t.Agent, t.Person, recorder.ShortID(t.ID))
}

// against writes ", against 3 the week before".
func (r *Report) against(before int) string {
	if !r.compared() {
		return ""
	}
	return fmt.Sprintf(", against %d the %s before", before, r.noun())
}

func (r *Report) kindSection() page.Section {
	s := page.Section{Title: "Kinds that need a person", Heads: [2]string{"Kind", "Stepped in"}}
	for _, k := range r.Kinds {
		if k.Interventions == 0 {
			continue
		}
		row := page.Row{
			Label: string(k.Kind), Value: wording.Percent(k.InterventionRate), Bar: bar(k.InterventionRate, page.Accent),
			Aside: fmt.Sprintf("%d of %d", k.Interventions, k.RatedTasks), Tag: smallIf(k.SmallSample),
		}
		if k.Before.RatedTasks > 0 {
			row.Change = r.rateChange(k.InterventionRate, k.Before.InterventionRate)
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

func (r *Report) longSection() page.Section {
	s := page.Section{Title: "Far longer than usual", Heads: [2]string{"Task", "Took"}, Tasks: true,
		Foot: more(shownTasks, r.Totals.LongTasks)}
	s.Lead = fmt.Sprintf("%s at %d× the usual or more%s.", wording.Count(r.Totals.LongTasks, "task"),
		longFactor, r.against(r.Before.LongTasks))
	shown := first(r.LongTasks, shownTasks)
	most := highest(shown, func(t LongTask) int64 { return t.WorkedMS })
	for _, t := range shown {
		row := page.Row{
			Label: t.Task, Value: wording.Duration(t.WorkedMS), Origin: t.origin(), Tag: smallIf(t.SmallSample),
			Bar:    []page.Segment{{Length: share(t.UsualMS, most), Tone: page.Faint}, {Length: share(t.WorkedMS-t.UsualMS, most), Tone: page.Warn}},
			Detail: fmt.Sprintf("usual for %s: %s", t.Kind, wording.Duration(t.UsualMS)),
		}
		if len(t.Repeated) > 0 {
			row.Detail += " · repeated " + repeats(t.Repeated)
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

func groupSection[Row any](r *Report, title, head string, rows []Row, parts func(Row) (string, Group)) page.Section {
	s := page.Section{Title: title, Heads: [2]string{head, "Tasks"}, Foot: more(shownNames, len(rows))}
	for _, row := range first(rows, shownNames) {
		name, g := parts(row)
		_, largest := parts(rows[0])
		tokens, needed := "", ""
		if g.RatedTasks > 0 {
			needed = wording.Percent(g.InterventionRate) + " needed a person"
		}
		if total(g.Tokens) > 0 {
			tokens = wording.Short(total(g.Tokens)) + " tokens"
		}
		s.Rows = append(s.Rows, page.Row{
			Label: name, Value: fmt.Sprint(g.Tasks), Change: r.taskChange(g.Tasks, g.Before.Tasks),
			Bar: g.Results.bar(largest.Tasks), Tag: smallIf(g.SmallSample),
			Detail: dotted(some(g.Results.Success, "succeeded"), needed, some(g.Refusals, "refused"), tokens),
		})
	}
	return s
}

func (r *Report) agentSection() page.Section {
	if len(r.Agents) == 1 {
		return page.Section{}
	}
	return groupSection(r, "Agents", "Agent", r.Agents, func(a Agent) (string, Group) { return a.Agent, a.Group })
}

func (r *Report) peopleSection() page.Section {
	if len(r.People) == 1 && r.People[0].Person == unnamed {
		return page.Section{}
	}
	return groupSection(r, "People", "Person", r.People, func(p Person) (string, Group) { return p.Person, p.Group })
}

func (r *Report) projectSection() page.Section {
	if r.Project != "" {
		return page.Section{}
	}
	return groupSection(r, "Projects", "Project", r.Projects, func(p Project) (string, Group) { return p.Project, p.Group })
}

func (r *Report) fileSection() page.Section {
	s := page.Section{Title: "Busiest files", Heads: [2]string{"File", "Tasks"}}
	for _, f := range first(r.Files, shownTasks) {
		if f.Tasks == 1 {
			break
		}
		row := page.Row{
			Label: f.Path, Code: true, Value: fmt.Sprint(f.Tasks), Change: r.taskChange(f.Tasks, f.TasksBefore),
			Bar: bar(share(f.Tasks, r.Files[0].Tasks), page.Accent),
		}
		if len(r.Projects) > 1 {
			row.Aside = wording.Clip(f.Project, 20)
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

// sessionSection has a row for each agent and gap: on macOS every session has the same one.
func (r *Report) sessionSection() page.Section {
	s := page.Section{Title: "Sessions with less protection", Heads: [2]string{"Agent", "Sessions"}}
	s.Lead = fmt.Sprintf("%d of %s%s.", len(r.WeakSessions), wording.Count(r.Sessions, "session"), r.against(r.Before.WeakSessions))
	for rest := slices.Clone(r.WeakSessions); len(rest) > 0; {
		latest, all := rest[len(rest)-1], len(rest)
		rest = slices.DeleteFunc(rest, func(w WeakSession) bool { return w.Agent == latest.Agent && w.Gap == latest.Gap })
		s.Rows = append(s.Rows, page.Row{
			Label: latest.Agent, Value: fmt.Sprint(all - len(rest)), Bar: bar(share(all-len(rest), r.Sessions), page.Warn), Detail: latest.Gap,
			Origin: "latest: " + dotted(latest.Start.Format("Mon 2 Jan 15:04"), recorder.ShortID(latest.ID)),
		})
		s.Foot = "guard doctor says what is missing here, and why."
	}
	return s
}
