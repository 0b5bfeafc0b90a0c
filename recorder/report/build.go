package report

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"guard/interceptors/git"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/redact"
)

// Below these numbers of tasks, a sample is called small.
const (
	smallPeriod = 10
	smallGroup  = 5
)

// Request says what to report on.
type Request struct {
	Period Period
	// Project is a [git.Project.ID], or "" for every project.
	Project string
	// Here is where the reader stands. Suggestions for its tasks, imported ones
	// too, are checked against its policy and instructions.
	Here git.Project
	// Me is the name for the user's own tasks beside imported ones.
	Me string
	// Timelines reads each task's events too, for [Report.WriteHTML].
	Timelines bool
}

// builder holds both periods' tasks, oldest first.
type builder struct {
	Request
	store            *recorder.Store
	all, before, now []*task
	// both selects the two periods.
	both recorder.Filter
	// projects holds the name under which each projectKey is counted.
	projects map[string]string
	// here is the projectKey of Here.
	here     string
	outlines []recorder.Outline
	report   *Report
}

// Build reads a period and the one before it. It changes nothing.
func Build(ctx context.Context, store *recorder.Store, request Request) (*Report, error) {
	r := &Report{Period: request.Period, Project: request.Project, Notes: []string{}, secrets: redact.ForSharing(os.Environ())}
	r.Before.Period = r.previous()
	b := &builder{Request: request, store: store, report: r, both: Period{r.Before.Since, r.Until}.Filter(r.Project)}
	if err := b.readTasks(); err != nil {
		return nil, err
	}
	r.Tally, r.Before.Tally = tally(b.now), tally(b.before)
	r.SmallSample = r.RatedTasks < smallPeriod
	b.addDays()
	b.addGroups()
	b.addFiles()
	b.addRules()
	b.addModels()
	for _, step := range []func() error{
		b.addWeeks, b.addAttempts, b.addLooks, b.addLongTasks, b.addSessions, b.addTimelines, b.addDiffs, b.addProposals, b.addNotes,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	b.addSuggestions(ctx)
	r.secrets.Mask(r)
	return r, nil
}

func (b *builder) readTasks() error {
	repository, err := b.store.RepositoryOf(b.Here.ID())
	if b.here = cmp.Or(repository, b.Here.ID()); err != nil {
		return err
	}
	for t, err := range b.store.Tasks(b.both) {
		if err != nil {
			return err
		}
		if !t.Imported {
			b.report.secrets.Learn(t.Root)
		}
		t.Start, t.Summary = b.Period.local(t.Start), ""
		b.all = append(b.all, newTask(t))
	}
	b.before, b.now = split(b.all, b.Period.Since.Truncate(time.Millisecond))
	b.projects = projectNames(b.all)
	return nil
}

// split parts tasks, which are in order, into those that began before a time and the rest.
func split(tasks []*task, at time.Time) (before, after []*task) {
	i, _ := slices.BinarySearchFunc(tasks, at, func(t *task, at time.Time) int { return t.Start.Compare(at) })
	return tasks[:i], tasks[i:]
}

func (b *builder) addProposals() error {
	waiting, err := b.store.Notes(b.Project, recorder.Waiting)
	if b.report.Proposals = len(waiting); len(waiting) > 0 {
		b.report.Notes = append(b.report.Notes, "Waiting for guard memory review: "+wording.Count(len(waiting), "proposal")+".")
	}
	return err
}

func (b *builder) addNotes() error {
	r := b.report
	if r.Tasks > 0 {
		return nil
	}
	latest, err := recorder.Collect(b.store.Tasks(recorder.Filter{Project: b.Project, Newest: true, Limit: 1}))
	if err != nil {
		return err
	}
	everywhere, err := b.store.CountTasks(b.Period.Filter(""))
	r.Notes = append(r.Notes, fmt.Sprintf("No tasks were recorded in this %s.", r.noun()))
	if len(latest) > 0 {
		last := b.Period.local(latest[0].Start)
		r.Notes = append(r.Notes, fmt.Sprintf("The latest began on %s.", last.Format("2 Jan 2006")),
			"To see that week: guard report --until "+onTheClock(last).AddDate(0, 0, 1).Format(time.DateOnly))
	}
	r.Notes = append(r.Notes, "To fill it from your agents' own logs: guard import --history")
	if everywhere > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Other projects had %s: add --all.", wording.Count(everywhere, "task")))
	}
	return err
}

func (t *task) ref() TaskRef {
	return TaskRef{ID: t.ID, Task: t.Text, Start: t.Start, Agent: t.Agent, Person: t.Person}
}
