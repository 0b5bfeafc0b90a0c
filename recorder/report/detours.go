package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/redact"
)

const (
	// detourReach is how many commands after a failure the one that works may come.
	detourReach = 4
	// longestHead is the most words in which the two may differ.
	longestHead = 5
)

// detour is a way to start a command that fails, and the way that works.
type detour struct{ fails, works string }

// plainWords returns the words of a line whose status is that of one command, and otherwise nil.
func plainWords(line string) []string {
	words := slices.DeleteFunc(strings.Fields(line), func(word string) bool { return word == "2>&1" })
	// An agent's way back to where it stands says nothing about the project.
	if len(words) > 3 && words[0] == "cd" && words[2] == "&&" && filepath.IsAbs(strings.Trim(words[1], `'"`)) {
		words = words[3:]
	}
	if len(words) == 0 || strings.ContainsAny(line, "|;\n`") || strings.Contains(line, redact.Mask) || answersByStatus(words[0]) {
		return nil
	}
	return words
}

// answersByStatus reports whether a program looks for something, so that its failure is an answer and no fault.
func answersByStatus(program string) bool {
	return slices.Contains([]string{"grep", "rg", "find", "ls", "cat", "test", "[", "diff", "which", "head", "tail", "sed", "wc"}, program)
}

// detourBetween finds what was changed to make a command work, where the rest stayed: its program
// (npm test, pnpm test), what comes before that (pytest, uv run pytest), or flags at its end.
func detourBetween(failed, worked []string) (detour, bool) {
	if len(worked) > len(failed) && len(worked) <= longestHead && slices.Equal(failed, worked[:len(failed)]) {
		onlyFlags := !slices.ContainsFunc(worked[len(failed):],
			func(word string) bool { return !strings.HasPrefix(word, "-") || word == "--help" })
		return detour{strings.Join(failed, " "), strings.Join(worked, " ")}, onlyFlags
	}
	same := 0
	for same < min(len(failed), len(worked)) && failed[len(failed)-1-same] == worked[len(worked)-1-same] {
		same++
	}
	from, to := len(failed)-same, len(worked)-same
	// A word that both share is shown too, unless it is this task's file or flag.
	if same > 0 && (from == 0 || to == 0 || !strings.ContainsAny(failed[from], `/."'=`) && failed[from][0] != '-') {
		from, to = from+1, to+1
	}
	if same == 0 || failed[0] == worked[0] || max(from, to) > longestHead {
		return detour{}, false
	}
	return detour{strings.Join(failed[:from], " "), strings.Join(worked[:to], " ")}, true
}

// detours returns each that the task took. After an edit, it may be the edit that helped.
func (t *task) detours() map[detour]bool {
	found := map[detour]bool{}
	for i, attempt := range t.attempts {
		if attempt.Status == 0 {
			continue
		}
		failed := plainWords(attempt.Line)
		for _, later := range first(t.attempts[i+1:], detourReach) {
			worked := plainWords(later.Line)
			if failed == nil || later.AfterEdit {
				break
			} else if later.Status != 0 || worked == nil {
				continue
			}
			if d, ok := detourBetween(failed, worked); ok {
				found[d] = true
				break
			}
		}
	}
	return found
}

// mostlyFails keeps a way that usually works from being blamed for a bad day.
func (p *projectTasks) mostlyFails(d detour) bool {
	balance := 0
	for _, t := range p.all {
		for _, attempt := range t.attempts {
			line := strings.Join(plainWords(attempt.Line), " ") + " "
			switch {
			case !strings.HasPrefix(line, d.fails+" ") || strings.HasPrefix(line, d.works+" "):
			case attempt.Status == 0:
				balance--
			default:
				balance++
			}
		}
	}
	return balance > 0
}

func (p *projectTasks) shortcuts(ctx context.Context) (all []Suggestion) {
	takers := map[detour][]*task{}
	for _, t := range p.all {
		for d := range t.detours() {
			takers[d] = append(takers[d], t)
		}
	}
	for _, d := range slices.SortedFunc(maps.Keys(takers), func(a, b detour) int {
		return cmp.Or(len(takers[b])-len(takers[a]), cmp.Compare(a.fails, b.fails), cmp.Compare(a.works, b.works))
	}) {
		tasks := takers[d]
		last := tasks[len(tasks)-1]
		if len(tasks) < 2 || last.Start.Before(p.Period.Since) || len(all) == maxOfASort || !p.mostlyFails(d) {
			continue
		}
		s := Suggestion{
			Type: SaveDetour, File: instructionsFile, Times: len(tasks), Tasks: lists.Map(tasks, func(t *task) string { return t.ID }),
			Title: fmt.Sprintf("%s keeps failing before %s works", d.fails, d.works),
			Text:  fmt.Sprintf("- Run %s, not %s, which fails here.", wording.Code(d.works), wording.Code(d.fails)),
			Evidence: []string{fmt.Sprintf("Agents took that detour in %d tasks, the last on %s: guard show %s",
				len(tasks), last.Start.Format("2 Jan"), recorder.ShortID(last.ID))},
		}
		all = append(all, p.unlessWritten(ctx, s, nil, last.Start)...)
	}
	return all
}
