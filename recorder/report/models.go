package report

import (
	"cmp"
	"fmt"
	"slices"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/report/internal/page"
)

// Model is what a period's tasks asked of one model.
type Model struct {
	recorder.ModelUse
	// CachedShare is the part of the input that was read from a cache, from 0 to 1.
	CachedShare float64 `json:"cached_share"`
	// UnpricedTasks counts those that used it in a session for which the agent gave no cost.
	UnpricedTasks int `json:"unpriced_tasks"`
}

// uses returns a task's models, with one called unknown for the tokens that name none.
func (t *task) uses() []recorder.ModelUse {
	rest := t.Tokens
	for _, use := range t.Models {
		rest = recorder.Tokens{Input: rest.Input - use.Input, Output: rest.Output - use.Output, Cached: rest.Cached - use.Cached}
	}
	if total(rest) <= 0 {
		return t.Models
	}
	return recorder.AddUse(t.Models, recorder.ModelUse{Model: unnamed, Tokens: rest})
}

func (t *task) cost() (dollars float64) {
	for _, use := range t.Models {
		dollars += use.CostUSD
	}
	return dollars
}

func (b *builder) addModels() {
	// An agent may give its cost only once, for the whole session.
	priced := map[string]bool{}
	for _, t := range b.all {
		priced[cmp.Or(t.Session, t.ID)] = priced[cmp.Or(t.Session, t.ID)] || t.cost() > 0
	}
	var uses []recorder.ModelUse
	unpriced := counter{}
	for _, t := range b.now {
		for _, use := range t.uses() {
			if uses = recorder.AddUse(uses, use); !priced[cmp.Or(t.Session, t.ID)] {
				unpriced[use.Model]++
			}
		}
	}
	models := lists.Map(uses, func(use recorder.ModelUse) Model {
		return Model{use, share(use.Cached, use.Input), unpriced[use.Model]}
	})
	slices.SortStableFunc(models, func(a, b Model) int { return cmp.Compare(total(b.Tokens), total(a.Tokens)) })
	b.report.Models = models
}

func dollars(amount float64) string {
	if amount > 0 && amount < 0.005 {
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", amount)
}

func (r *Report) modelSection() page.Section {
	s := page.Section{Title: "Tokens by model", Heads: [2]string{"Model", "Tokens"}, Foot: more(shownRows, len(r.Models))}
	for _, m := range first(r.Models, shownRows) {
		most, facts := total(r.Models[0].Tokens), []string{}
		if total(m.Tokens) > 0 {
			facts = append(facts, fmt.Sprintf("%s in, %s cached", wording.Short(m.Input), wording.Percent(m.CachedShare)),
				wording.Short(m.Output)+" out")
		}
		if m.CostUSD > 0 && m.UnpricedTasks > 0 {
			facts = append(facts, fmt.Sprintf("%s, and %s with no cost given", dollars(m.CostUSD), wording.Count(m.UnpricedTasks, "task")))
		} else if m.CostUSD > 0 {
			facts = append(facts, dollars(m.CostUSD))
		}
		s.Rows = append(s.Rows, page.Row{
			Label: m.Model, Code: true, Value: wording.Short(total(m.Tokens)), Detail: dotted(facts...),
			Bar: []page.Segment{{Length: share(total(m.Tokens)-m.Cached, most), Tone: page.Accent},
				{Length: share(m.Cached, most), Tone: page.Faint}},
		})
	}
	return s
}
