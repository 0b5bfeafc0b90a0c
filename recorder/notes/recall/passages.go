package recall

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"guard/interceptors/git"
	"guard/recorder"
	"guard/recorder/notes/document"
	"guard/recorder/notes/memory"
	"guard/recorder/notes/plan"
	"guard/recorder/redact"
)

const (
	// passageSize is where a long section is split, at its next paragraph or item.
	passageSize = 1200
	// mostTasks is how many of the newest tasks with a likely word are ranked.
	mostTasks = 500
)

func filePassages(path, text string) []Passage {
	if path == memory.FileName {
		var passages []Passage
		for _, entry := range memory.Parse(text) {
			if entry.Retired {
				entry.Until = time.Time{}.Format(time.DateOnly)
			}
			passages = append(passages, Passage{Source: Memory, Path: path, Line: entry.Line, Title: entry.Decision,
				Text: entry.Text, until: entry.Until})
		}
		return passages
	}
	source := Doc
	if plan.IsPlan(path) {
		source = Plan
	}
	return sections(Passage{Source: source, Path: path}, document.Lines(text))
}

// sections titles each passage with the file's first heading and its own.
func sections(file Passage, lines []document.Line) []Passage {
	var passages []Passage
	var top string
	start := 0
	end := func(at int) {
		if body := lines[start:at]; slices.ContainsFunc(body, func(l document.Line) bool {
			return l.Kind != document.Blank && l.Kind != document.Unseen && l.Kind != document.Heading
		}) {
			file.Line, file.Text = body[0].Number, document.Shorten(document.Join(body), 4*passageSize)
			passages = append(passages, file)
		}
		start = at
	}
	for i, line := range lines {
		size := line.Offset - lines[start].Offset
		opens := line.Kind == document.Item || i > 0 && lines[i-1].Kind == document.Blank && line.Kind != document.Blank
		if line.Kind == document.Heading || size > passageSize && opens || size > 2*passageSize {
			end(i)
		}
		if line.Kind == document.Heading && top == "" {
			top, file.Title = line.Text, line.Text
		} else if line.Kind == document.Heading {
			file.Title = top + ": " + line.Text
		}
	}
	end(len(lines))
	return passages
}

// recordPassages returns the summaries and tasks that hold a likely word.
func recordPassages(project git.Project, terms []string) ([]Passage, error) {
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	notes, err := store.Notes(project.ID(), recorder.Kept)
	if err != nil {
		return nil, err
	}
	var passages []Passage
	for _, n := range notes {
		if termsFound(n.Title+" "+n.Text, terms) > 0 {
			passages = append(passages, Passage{Source: Source(n.Kind), Task: n.Tasks[len(n.Tasks)-1], Title: n.Title, Text: n.Text})
		}
	}
	most, secrets := len(passages)+mostTasks, redact.ForSharing(os.Environ())
	for task, err := range store.Tasks(recorder.Filter{Project: project.ID(), Newest: true}) {
		if err != nil || len(passages) == most {
			return passages, err
		}
		if names := strings.Join(task.Files, ", "); termsFound(taskText(task, names), terms) > 0 {
			// The record's names are exact, and an agent may read this.
			secrets.Learn(project.Root)
			title := fmt.Sprintf("%s, %s", task.Start.Local().Format(time.DateOnly), task.Result)
			passages = append(passages, Passage{Source: Task, Task: task.ID, Title: title, Text: taskText(task, secrets.Text(names))})
		}
	}
	return passages, nil
}

func taskText(task recorder.Task, fileNames string) string {
	parts := []string{task.Text, task.Summary, fileNames}
	for i := range parts {
		parts[i] = document.Shorten(parts[i], passageSize)
	}
	return strings.TrimSpace(strings.Join(parts, "\n"))
}
