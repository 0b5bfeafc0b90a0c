package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/notes/prose"
	"guard/recorder/redact"
	"guard/recorder/request"
)

const (
	// maxLesson is the length of the longest sentence that would do as a line of instructions.
	maxLesson = 200
	// maxOfASort bounds the corrections, and the detours, that one project is told of.
	maxOfASort = 5
)

// correction is a prompt that told the agent what to do differently.
type correction struct {
	recorder.Outline
	lesson   string
	keywords map[string]bool
}

// corrections returns those of the project over the twelve weeks, since a habit may show only once a week.
func (p *projectTasks) corrections() (found []correction) {
	// previous holds what each conversation's last prompt taught, if anything.
	previous := map[string]correction{}
	for _, t := range p.outlines {
		if p.projects[projectKey(recorder.Task{Project: t.Project, Repository: t.Repository})] != p.name {
			continue
		}
		lesson, _ := request.Correction(t.Opening)
		lesson = firstSentence(lesson)
		c := correction{t, lesson, prose.Keywords(lesson)}
		before, begun := previous[t.Thread]
		previous[t.Thread] = c
		switch {
		case len(c.keywords) == 0:
		case t.Thread == "":
			// An import need not say which tasks belong together.
			found = append(found, c)
		case !begun:
			// The first prompt has nothing to correct.
		case len(before.keywords) == 0 || before.lesson == c.lesson || !c.echoes(before):
			// To put it more exactly at the next prompt is still one correction.
			found = append(found, c)
		}
	}
	return found
}

// firstSentence returns "" where that is a question, is too long or holds a secret.
func firstSentence(text string) string {
	for _, end := range []string{". ", "! ", "。", "！"} {
		text, _, _ = strings.Cut(text, end)
	}
	if len(text) > maxLesson || strings.ContainsAny(text, "?？") || strings.Contains(text, redact.Mask) {
		return ""
	}
	return strings.TrimRight(wording.Line(text), ".! ")
}

// echoes reports whether two corrections are about one thing: they share half of
// the shorter one's keywords, and two unless it has only one.
func (c correction) echoes(other correction) bool {
	shared, fewer := 0, min(len(c.keywords), len(other.keywords))
	for word := range c.keywords {
		if other.keywords[word] {
			shared++
		}
	}
	return shared >= min(2, fewer) && 2*shared >= fewer
}

func (p *projectTasks) recurring(ctx context.Context) (all []Suggestion) {
	var groups [][]correction
	for _, c := range p.corrections() {
		if i := slices.IndexFunc(groups, func(group []correction) bool { return c.echoes(group[0]) }); i >= 0 {
			groups[i] = append(groups[i], c)
		} else {
			groups = append(groups, []correction{c})
		}
	}
	slices.SortStableFunc(groups, func(a, b []correction) int { return len(b) - len(a) })
	for _, group := range groups {
		if last := group[len(group)-1].Start; len(group) > 1 && !last.Before(p.Period.Since) && len(all) < maxOfASort {
			all = append(all, p.unlessWritten(ctx, p.lessonOf(group), sharedKeywords(group), last)...)
		}
	}
	return all
}

func sharedKeywords(group []correction) map[string]bool {
	shared := maps.Clone(group[0].keywords)
	maps.DeleteFunc(shared, func(word string, _ bool) bool { return !group[1].keywords[word] })
	return shared
}

func (p *projectTasks) lessonOf(group []correction) Suggestion {
	said, s := counter{}, Suggestion{Type: RecurringCorrection, File: instructionsFile, Times: len(group)}
	for _, c := range group {
		said[c.lesson]++
		s.Tasks = append(s.Tasks, c.ID)
	}
	// Of equally common wordings, the fullest says most.
	best := slices.MaxFunc(group, func(a, b correction) int {
		return cmp.Or(said[a.lesson]-said[b.lesson], len(a.keywords)-len(b.keywords))
	}).lesson
	s.Title, s.Text = fmt.Sprintf("The same correction, %d times: “%s”", len(group), wording.Clip(best, 60)), "- "+asSentence(best)
	for _, c := range group[max(0, len(group)-3):] {
		opening, _, _ := strings.Cut(request.OwnWords(c.Opening), "\n")
		s.Evidence = append(s.Evidence, fmt.Sprintf("%s: “%s”", p.Period.local(c.Start).Format("2 Jan"), wording.Clip(opening, 120)))
	}
	return s
}

// asSentence leaves the case of a first word that may be a name in code, such as console.log.
func asSentence(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyz'") == "" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		return text + "。"
	}
	return text + "."
}

// unlessWritten drops a line that the instructions have gained since it was last needed,
// and says so where they had it all along.
func (p *projectTasks) unlessWritten(ctx context.Context, s Suggestion, keywords map[string]bool, needed time.Time) []Suggestion {
	lines := p.lines(ctx, s.File)
	at, written := findText(lines, strings.TrimPrefix(s.Text, "- "))
	for i := 0; !written && len(keywords) > 0 && i < len(lines); i++ {
		at, written = lines[i], prose.Overlap(keywords, lines[i].text) == len(keywords)
	}
	switch {
	case !written:
	case at.changed.After(needed):
		return nil
	default:
		s.Evidence = append(s.Evidence, fmt.Sprintf("%s speaks of it already: “%s”. Put this near the top, and check that "+
			"agents get it: guard context",
			at, wording.Clip(strings.TrimLeft(at.text, "-* "), 80)))
	}
	return []Suggestion{s}
}
