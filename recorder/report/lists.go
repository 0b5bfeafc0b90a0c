package report

import (
	"cmp"
	"slices"
)

// counter counts how often each text comes up.
type counter map[string]int

// top returns up to n texts that came up at least so many times, commonest first.
func (c counter) top(n, atLeast int) []Repeat {
	found := []Repeat{}
	for text, times := range c {
		if text != "" && times >= atLeast {
			found = append(found, Repeat{text, times})
		}
	}
	slices.SortFunc(found, func(a, b Repeat) int { return cmp.Or(b.Times-a.Times, cmp.Compare(a.Text, b.Text)) })
	return first(found, n)
}

func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

func highest[T any, N cmp.Ordered](items []T, value func(T) N) (most N) {
	for _, item := range items {
		most = max(most, value(item))
	}
	return most
}

func share[N ~int | ~int64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
