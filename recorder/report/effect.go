package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard/interceptors/lists"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
)

// chance is the probability above which a fall in hits may well be luck.
const chance = 0.1

// effects says, for each rule whose instruction changed in either period,
// whether it has fired less since.
func (p *projectTasks) effects(ctx context.Context) []Suggestion {
	var all []Suggestion
	var untied []*firing
	changes := p.versionChanges()
	for _, f := range mostHitsFirst(firings(p.all)) {
		at, tied := p.lineAbout(ctx, f)
		if tied && at.changed.Before(p.report.Before.Since) {
			continue
		}
		// A line that no task has had yet must not answer for an earlier change.
		if _, since := split(p.all, at.changed); tied && len(since) == 0 {
			continue
		}
		e := p.measure(f.ID, firstUse(changes, at.changed))
		if !tied || !e.measurable() {
			untied = append(untied, f)
			continue
		}
		title := fmt.Sprintf("The change to %s has not lowered the hits of %s", at, f.ID)
		if e.Lowered {
			title = fmt.Sprintf("Keep the change to %s: hits of %s fell", at, f.ID)
		}
		all = append(all, effectOf(f.ID, e, title, "The line reads: "+wording.Clip(strings.TrimLeft(at.text, "-* "), 160)))
	}
	if len(all) > 0 {
		return all
	}
	return p.untiedEffects(untied, p.bestAttested(changes))
}

// untiedEffects is for a change that no line ties to any rule. It speaks of the
// rules that clearly fell, those with a source, and else of the one that fired most.
func (p *projectTasks) untiedEffects(rules []*firing, changed time.Time) []Suggestion {
	var likely, rest []Suggestion
	for _, f := range rules {
		e := p.measure(f.ID, changed)
		if !e.measurable() || e.HitsBefore < minHits {
			continue
		}
		title := "The change to the instructions has not lowered the hits of " + f.ID
		if e.Lowered {
			title = "Hits of " + f.ID + " fell after the instructions changed"
		}
		s := effectOf(f.ID, e, title, "The record does not show whether the change was about this rule.")
		if _, _, sourced := parseSource(p.sourceOf(f)); sourced || e.Lowered && e.luck() <= chance {
			likely = append(likely, s)
		} else {
			rest = append(rest, s)
		}
	}
	if len(likely) > 0 {
		return likely
	}
	return first(rest, 1)
}

// versionChanges returns when each new version of the instructions was first used.
func (p *projectTasks) versionChanges() []time.Time {
	var changes []time.Time
	seen := map[string]bool{}
	for _, t := range p.all {
		// The user's own task has no version where there were no instructions.
		if version := t.InstructionsVersion; !seen[version] && (version != "" || !t.Imported) {
			if seen[version] = true; len(seen) > 1 {
				changes = append(changes, t.Start)
			}
		}
	}
	return changes
}

// firstUse moves a line's date to the nearest change that the record saw. People
// try an edit before they commit it, and a running session keeps the old text.
func firstUse(changes []time.Time, written time.Time) time.Time {
	at, nearest := written, 3*24*time.Hour
	for _, change := range changes {
		if gap := change.Sub(written).Abs(); gap < nearest {
			at, nearest = change, gap
		}
	}
	return at
}

// bestAttested returns the change with the most tasks on its thinner side.
func (p *projectTasks) bestAttested(changes []time.Time) (best time.Time) {
	most := 0
	for _, change := range changes {
		if before, after := split(p.all, change); min(len(before), len(after)) > most {
			best, most = change, min(len(before), len(after))
		}
	}
	return best
}

// lineAbout returns the newest line of the instructions that speaks of a rule.
func (p *projectTasks) lineAbout(ctx context.Context, f *firing) (newest line, found bool) {
	file, number, sourced := parseSource(p.sourceOf(f))
	if !sourced {
		file, number = instructionsFile, 0
	}
	marks := p.marksOf(f)
	for _, l := range p.lines(ctx, file) {
		about := l.number == number || slices.ContainsFunc(marks, func(mark string) bool { return mentions(l.text, mark) })
		if about && (!found || l.changed.After(newest.changed)) {
			newest, found = l, true
		}
	}
	return newest, found
}

// marksOf returns the phrases by which a line about a rule is known.
func (p *projectTasks) marksOf(f *firing) []string {
	rule := p.policy.Rule(f.ID)
	marks := append(lists.Map(f.Subjects, func(r Repeat) string { return r.Text }), f.ID, f.Why, f.instead, p.demand(f, rule))
	if rule == nil {
		return marks
	}
	return slices.Concat(marks, lists.Map(rule.Command, shell.Pattern.String), rule.Path)
}

// mentions reports whether text holds a phrase as whole words: npm is not in pnpm.
func mentions(text, phrase string) bool {
	fields := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-'
		}), " ") + " "
	}
	want := fields(phrase)
	return strings.TrimSpace(want) != "" && strings.Contains(fields(text), want)
}

func (p *projectTasks) measure(rule string, changed time.Time) Effect {
	hits := func(tasks []*task) (n int) {
		for _, t := range tasks {
			for _, h := range t.hits {
				if h.Rule == rule {
					n++
				}
			}
		}
		return n
	}
	before, after := split(p.all, changed)
	e := Effect{Changed: p.Period.local(changed), HitsBefore: hits(before), TasksBefore: len(before),
		HitsAfter: hits(after), TasksAfter: len(after)}
	e.Lowered = share(e.HitsAfter, e.TasksAfter) <= 0.75*share(e.HitsBefore, e.TasksBefore)
	return e
}

func (e Effect) measurable() bool { return e.HitsBefore > 0 && e.TasksAfter > 0 }

// luck returns how likely so few of the hits would fall after the change, were
// every task as prone to them as any other: the tail of a binomial distribution.
func (e Effect) luck() (tail float64) {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n) + 1)
		return value
	}
	n, after := e.HitsBefore+e.HitsAfter, share(e.TasksAfter, e.TasksBefore+e.TasksAfter)
	for k := range e.HitsAfter + 1 {
		tail += math.Exp(logFactorial(n) - logFactorial(k) - logFactorial(n-k) + float64(k)*math.Log(after) + float64(n-k)*math.Log1p(-after))
	}
	return tail
}

func effectOf(rule string, e Effect, title, basis string) Suggestion {
	side := func(hits, tasks int) string {
		return wording.Count(hits, "hit") + " in " + wording.Count(tasks, "task")
	}
	counts := fmt.Sprintf("Before %s: %s. Since: %s.", e.Changed.Format("2 Jan"), side(e.HitsBefore, e.TasksBefore),
		side(e.HitsAfter, e.TasksAfter))
	lucky := e.Lowered && e.luck() > chance
	if lucky {
		counts += " That could be chance."
	}
	return Suggestion{
		Type: InstructionEffect, Title: title, Rule: rule, Effect: &e, Evidence: []string{counts, basis},
		SmallSample: lucky || min(e.TasksBefore, e.TasksAfter) < smallPeriod,
	}
}
