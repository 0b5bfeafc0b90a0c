package content

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Fewer says how the matches of counted in code have become fewer, and is "" where they have
// not. With instead, which may be nil, the matches of that must have become more as well.
func Fewer(before, after string, counted, instead *regexp.Regexp) string {
	before, after = withoutComments(before), withoutComments(after)
	count := func(pattern *regexp.Regexp, code string) (n int) {
		for line := range strings.Lines(code) {
			n += len(pattern.FindAllStringIndex(strings.TrimSuffix(line, "\n"), -1))
		}
		return n
	}
	had, has := count(counted, before), count(counted, after)
	switch {
	case has >= had, instead != nil && count(instead, after) <= count(instead, before):
		return ""
	case instead != nil:
		return firstOf(OnlyIn(after, before, instead, "adds: "))
	}
	return strings.TrimSpace(fmt.Sprintf("%d where there were %d\n%s", has, had, firstOf(OnlyIn(before, after, counted, "removes: "))))
}

func firstOf(lines []string) string { return strings.Join(lines[:min(len(lines), 1)], "") }

// Lowered says which of the numbers that pattern finds has gone down, or gone, and is "" where
// none has. The pattern's first group is a number's name, and its second the number.
func Lowered(before, after string, pattern *regexp.Regexp) string {
	had, has := numbers(before, pattern), numbers(after, pattern)
	var lines []string
	for name, old := range had {
		now := has[name]
		// Several of one name, such as a threshold for each folder, are compared from the highest down.
		for i, number := range old {
			if i < len(now) && now[i] < number {
				lines = append(lines, fmt.Sprintf("%s: %v where it was %v", name, now[i], number))
			} else if i == len(now) && number > 0 {
				lines = append(lines, fmt.Sprintf("%s: gone, where it was %v", name, number))
			}
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func numbers(text string, pattern *regexp.Regexp) map[string][]float64 {
	found := map[string][]float64{}
	for _, groups := range pattern.FindAllStringSubmatch(withoutComments(text), -1) {
		if len(groups) < 3 {
			continue
		}
		if number, err := strconv.ParseFloat(groups[2], 64); err == nil {
			found[groups[1]] = append(found[groups[1]], number)
		}
	}
	for _, list := range found {
		slices.Sort(list)
		slices.Reverse(list)
	}
	return found
}
