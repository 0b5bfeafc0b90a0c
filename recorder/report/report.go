// Package report turns the record into a weekly retro.
package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"guard/interceptors"
	"guard/recorder"
)

// Report is what a period came to.
type Report struct {
	Tasks int    `json:"tasks"`
	Rules []Rule `json:"rules"`
}

// Rule is how often one rule fired.
type Rule struct {
	ID   string `json:"id"`
	Hits int    `json:"hits"`
}

// Build reads the selected tasks.
func Build(store *recorder.Store, filter recorder.Filter) (*Report, error) {
	r, hits := &Report{Rules: []Rule{}}, map[string]int{}
	for task, err := range store.Tasks(filter) {
		if err != nil {
			return nil, err
		}
		r.Tasks++
		for _, hit := range task.Hits {
			hits[hit.Rule]++
		}
	}
	for id, n := range hits {
		r.Rules = append(r.Rules, Rule{id, n})
	}
	slices.SortFunc(r.Rules, func(a, b Rule) int { return cmp.Or(b.Hits-a.Hits, cmp.Compare(a.ID, b.ID)) })
	return r, nil
}

// WriteText writes the report for a terminal.
func (r *Report) WriteText(to io.Writer) error {
	text := fmt.Sprintf("Tasks: %d\n", r.Tasks)
	for _, rule := range r.Rules {
		text += fmt.Sprintf("%5d  %s\n", rule.Hits, interceptors.Printable(rule.ID))
	}
	_, err := io.WriteString(to, text)
	return err
}
