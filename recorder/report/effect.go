package report

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard/recorder/report/internal/deed"
	"guard/recorder/report/internal/words"
)

// maxGuesses bounds the rules that are judged against a change which no line ties to them.
const maxGuesses = 3

// effects says, for each rule whose instruction changed in either period,
// whether it has fired less since.
func (p *place) effects(ctx context.Context) []Suggestion {
	var all []Suggestion
	changes, guesses := p.versionChanges(), 0
	for _, f := range mostHitsFirst(firings(p.all)) {
		at, tied := p.lineAbout(ctx, f)
		if tied && at.changed.Before(p.report.Before.Since) {
			continue
		}
		if tied {
			if effect := p.measure(f.ID, firstUse(changes, at.changed)); effect.measurable() && effect.HitsBefore > 0 {
				all = append(all, p.effectOf(f.ID, effect, at.String(), "The line reads: "+words.Clip(strings.TrimLeft(at.text, "-* "), 160)))
				continue
			}
		}
		if effect := p.measure(f.ID, p.bestAttested(changes)); effect.measurable() && effect.HitsBefore >= minHits && guesses < maxGuesses {
			guesses++
			all = append(all, p.effectOf(f.ID, effect, "the instructions", "The record shows that they changed, but not that the change was about this rule."))
		}
	}
	return all
}

// versionChanges returns when each new version of the instructions was first used.
func (p *place) versionChanges() []time.Time {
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
func (p *place) bestAttested(changes []time.Time) (best time.Time) {
	most := 0
	for _, change := range changes {
		if before, after := split(p.all, change); min(len(before), len(after)) > most {
			best, most = change, min(len(before), len(after))
		}
	}
	return best
}

// lineAbout returns the newest line of the instructions that speaks of a rule.
func (p *place) lineAbout(ctx context.Context, f *firing) (newest line, found bool) {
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
func (p *place) marksOf(f *firing) []string {
	marks := []string{f.ID, f.Why, f.instead}
	for _, subject := range f.Subjects {
		marks = append(marks, subject.Text)
	}
	rule := deed.Rule(p.policy, f.ID)
	if rule != nil {
		marks = slices.Concat(marks, patternTexts(rule.Command), rule.Path)
	}
	return append(marks, p.demand(f, rule))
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

func (p *place) measure(rule string, changed time.Time) Effect {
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
	e := Effect{Changed: p.Period.local(changed), HitsBefore: hits(before), TasksBefore: len(before), HitsAfter: hits(after), TasksAfter: len(after)}
	e.Lowered = share(e.HitsAfter, e.TasksAfter) <= 0.75*share(e.HitsBefore, e.TasksBefore)
	return e
}

func (e Effect) measurable() bool { return e.TasksBefore > 0 && e.TasksAfter > 0 }

func (p *place) effectOf(rule string, e Effect, where, basis string) Suggestion {
	title := fmt.Sprintf("The change to %s has not lowered the hits of %s", where, rule)
	if e.Lowered {
		title = fmt.Sprintf("Keep the change to %s: hits of %s fell", where, rule)
	}
	side := func(hits, tasks int) string {
		return fmt.Sprintf("%s in %s (%.2f a task)", words.Count(hits, "hit"), words.Count(tasks, "task"), share(hits, tasks))
	}
	return Suggestion{
		Type: InstructionEffect, Title: title, Rule: rule, Effect: &e,
		SmallSample: min(e.TasksBefore, e.TasksAfter) < smallPeriod || e.HitsBefore < smallGroup,
		Evidence: []string{
			fmt.Sprintf("Before %s: %s. Since: %s.", e.Changed.Format("2 Jan"), side(e.HitsBefore, e.TasksBefore), side(e.HitsAfter, e.TasksAfter)),
			basis,
		},
	}
}
