package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/wording"
	"guard/recorder"
)

// minHits is how often a rule must fire, or be approved, to be worth a change.
const minHits = 3

func (b *builder) addSuggestions(ctx context.Context) {
	r := b.report
	r.Suggestions = []Suggestion{}
	byProject := groupBy(b.all, b.projectOf)
	for _, project := range r.Projects {
		r.Suggestions = append(r.Suggestions, b.newProjectTasks(project.Project, byProject[project.Project]).suggestions(ctx)...)
	}
	r.Suggestions = append(r.Suggestions, planFirst(r)...)
}

func (p *projectTasks) suggestions(ctx context.Context) []Suggestion {
	all := slices.Concat(p.recurring(ctx), p.shortcuts(ctx))
	var looser []Suggestion
	for _, f := range compare(firings(p.now), firings(p.before)) {
		if f.Approved >= minHits && !f.declined {
			looser = append(looser, p.narrow(f)...)
		}
		// Where people mostly say yes, an instruction against it would be wrong.
		if unwanted := f.Hits - f.Approved - f.Covered; unwanted >= minHits && 2*unwanted > f.Hits {
			all = append(all, p.instruct(ctx, f)...)
		}
	}
	all = slices.Concat(all, p.effects(ctx), looser)
	for i := range all {
		all[i].Project = p.name
	}
	return all
}

// planFirst speaks of the kind that needs a person most, if that is at least
// every other task, and well above the other kinds.
func planFirst(r *Report) []Suggestion {
	for _, k := range r.Kinds {
		others := share(r.Interventions-k.Interventions, r.RatedTasks-k.RatedTasks)
		if k.SmallSample || k.Kind == recorder.Other || k.RatedTasks == r.RatedTasks || k.InterventionRate < max(0.5, 2*others) {
			continue
		}
		return []Suggestion{{
			Type: PlanFirst, Title: fmt.Sprintf("Agree on a plan before %s tasks: guard plan new NAME", k.Kind),
			SmallSample: k.RatedTasks < smallPeriod,
			Evidence: []string{fmt.Sprintf("A person stepped in on %d of %d %s tasks (%s), against %s of the others.",
				k.Interventions, k.RatedTasks, k.Kind, wording.Percent(k.InterventionRate), wording.Percent(others))},
		}}
	}
	return nil
}

// repeats writes "npm ci ×3, yarn add x".
func repeats(items []Repeat) string {
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i] = wording.Clip(item.Text, 50); item.Times > 1 {
			texts[i] += fmt.Sprintf(" ×%d", item.Times)
		}
	}
	return strings.Join(texts, ", ")
}
