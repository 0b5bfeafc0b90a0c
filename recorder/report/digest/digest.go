// Package digest sums up the record by day and by story. It asks no model, but shows what one has distilled.
package digest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"guard/recorder"
)

// Digest is some tasks told twice. Both lists begin with the latest work.
type Digest struct {
	Days    []Day   `json:"days"`
	Stories []Story `json:"stories"`
	// Distilled holds the stories that guard memory distill has told of these tasks.
	Distilled []recorder.Note `json:"distilled_stories"`
}

// Day is the work that began on one date.
type Day struct {
	Date string `json:"date"`
	// Summary is what guard memory distill has made of the day.
	Summary string `json:"summary,omitempty"`
	Work
}

// Story is the work on one plan or, without a plan, on one branch. Work with
// neither makes one story for each project.
type Story struct {
	Project string `json:"project"`
	Plan    string `json:"plan,omitempty"`
	// Branches holds one branch, unless the story is a plan's.
	Branches []string  `json:"branches"`
	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
	// Summary is the last one that an agent gave.
	Summary string `json:"summary,omitempty"`
	Work
}

// Work is some tasks, oldest first, and what they add up to.
type Work struct {
	Tasks    []Task   `json:"tasks"`
	WorkedMS int64    `json:"worked_ms"`
	Agents   []string `json:"agents"`
	// Files begins with the file that the most tasks changed.
	Files   []string `json:"files"`
	Added   int      `json:"lines_added"`
	Removed int      `json:"lines_removed"`
}

// Task is what a digest keeps of a task.
type Task struct {
	ID      string          `json:"id"`
	Text    string          `json:"task"`
	Kind    recorder.Kind   `json:"kind"`
	Start   time.Time       `json:"start"`
	Person  string          `json:"person,omitempty"`
	Result  recorder.Result `json:"result"`
	Summary string          `json:"summary,omitempty"`
}

// Build reads the selected tasks. Days are those of zone. planOf gives the name
// of the plan that a file holds, or "".
func Build(store *recorder.Store, filter recorder.Filter, zone *time.Location, planOf func(file string) string) (Digest, error) {
	type thread struct{ project, plan, branch string }
	byDate, byThread := map[string][]recorder.Task{}, map[thread][]recorder.Task{}
	// A session is on the plan that it was briefed with until it edits another.
	turnedTo := map[string]string{}
	for t, err := range store.Tasks(filter) {
		if err != nil {
			return Digest{}, err
		}
		t.Start, t.Plan = t.Start.In(zone), cmp.Or(turnedTo[t.Session], t.Plan)
		if edited := plansAmong(t.Files, planOf); len(edited) > 0 && !slices.Contains(edited, t.Plan) {
			t.Plan = edited[0]
			// An imported task may have no session.
			if t.Session != "" {
				turnedTo[t.Session] = t.Plan
			}
		}
		date, key := t.Start.Format(time.DateOnly), thread{project: t.Project, plan: t.Plan}
		if t.Plan == "" {
			key.branch = t.Branch
		}
		byDate[date], byThread[key] = append(byDate[date], t), append(byThread[key], t)
	}
	d := Digest{Days: []Day{}, Stories: []Story{}}
	for _, date := range slices.Backward(slices.Sorted(maps.Keys(byDate))) {
		d.Days = append(d.Days, Day{Date: date, Work: workOf(byDate[date])})
	}
	for _, tasks := range byThread {
		d.Stories = append(d.Stories, storyOf(tasks))
	}
	slices.SortFunc(d.Stories, func(a, b Story) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.Tasks[0].ID, b.Tasks[0].ID)) })
	notes, err := store.Notes(filter.Project, recorder.Kept)
	d.add(notes)
	return d, err
}

// add takes in the notes that cite any of the digest's tasks.
func (d *Digest) add(notes []recorder.Note) {
	shown := map[string]bool{}
	for _, day := range d.Days {
		for _, t := range day.Tasks {
			shown[t.ID] = true
		}
	}
	d.Distilled = []recorder.Note{}
	for _, n := range slices.Backward(notes) {
		switch day := slices.IndexFunc(d.Days, func(day Day) bool { return day.Date == n.Title }); {
		case !slices.ContainsFunc(n.Tasks, func(id string) bool { return shown[id] }):
		case n.Kind == recorder.StoryNote:
			d.Distilled = append(d.Distilled, n)
		case day >= 0:
			// Over all projects, a day has a summary from each.
			d.Days[day].Summary = strings.TrimSpace(d.Days[day].Summary + " " + n.Text)
		}
	}
}

func plansAmong(files []string, planOf func(string) string) (names []string) {
	for _, file := range files {
		names = appendNew(names, planOf(file))
	}
	return names
}

func storyOf(tasks []recorder.Task) Story {
	first, last := tasks[0], tasks[len(tasks)-1]
	s := Story{Project: first.Project, Plan: first.Plan, Branches: []string{}, First: first.Start, Last: last.Start, Work: workOf(tasks)}
	for _, t := range tasks {
		s.Branches, s.Summary = appendNew(s.Branches, t.Branch), cmp.Or(t.Summary, s.Summary)
	}
	return s
}

func workOf(tasks []recorder.Task) Work {
	w, changes := Work{Agents: []string{}, Files: []string{}}, map[string]int{}
	for _, t := range tasks {
		w.Tasks = append(w.Tasks, Task{t.ID, t.Text, t.Kind, t.Start, t.Person, t.Result, t.Summary})
		w.WorkedMS += t.Worked().Milliseconds()
		w.Agents, w.Added, w.Removed = appendNew(w.Agents, t.Agent), w.Added+t.Added, w.Removed+t.Removed
		for _, path := range t.Files {
			changes[path]++
		}
	}
	w.Files = slices.AppendSeq(w.Files, maps.Keys(changes))
	slices.SortFunc(w.Files, func(a, b string) int { return cmp.Or(changes[b]-changes[a], cmp.Compare(a, b)) })
	return w
}

func appendNew(list []string, item string) []string {
	if item == "" || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
