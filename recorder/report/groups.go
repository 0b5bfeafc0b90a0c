package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"guard/interceptors/lists"
	"guard/recorder"
)

const (
	maxDays  = 93
	maxFiles = 10
	// unnamed stands for an agent, person or project that an import left out.
	unnamed = "unknown"
)

// unchanged stands in for the result of a task that changed nothing.
const unchanged recorder.Result = "changed nothing"

func (t *task) result() recorder.Result {
	if t.ChangedNothing() {
		return unchanged
	}
	return t.Result
}

func tally(tasks []*task) Tally {
	sum := Tally{Tasks: len(tasks)}
	for _, t := range tasks {
		if t.Intervention && !t.ChangedNothing() {
			sum.Interventions++
		}
		switch t.result() {
		case unchanged:
			sum.Results.Unchanged++
		case recorder.Success:
			sum.Results.Success++
		case recorder.Partial:
			sum.Results.Partial++
		case recorder.Failed:
			sum.Results.Failed++
		default:
			sum.Results.Unknown++
		}
		sum.Hits += len(t.hits)
		sum.Refusals += t.refusals
		for _, times := range t.stops {
			sum.Retries += times - 1
		}
		sum.WorkedMS += t.Worked().Milliseconds()
		sum.WaitedMS += t.WaitedMS
		sum.Tokens = sum.Tokens.Plus(t.Tokens)
		sum.CostUSD += t.cost()
	}
	sum.RatedTasks = sum.Tasks - sum.Results.Unchanged
	sum.InterventionRate = share(sum.Interventions, sum.RatedTasks)
	return sum
}

func groupBy(tasks []*task, key func(*task) string) map[string][]*task {
	groups := map[string][]*task{}
	for _, t := range tasks {
		name := key(t)
		groups[name] = append(groups[name], t)
	}
	return groups
}

// grouped returns a row for each key that the period's tasks have, largest first.
func grouped[Row any](b *builder, key func(*task) string, row func(string, Group) Row) []Row {
	rows, now, before := []Row{}, groupBy(b.now, key), groupBy(b.before, key)
	largestFirst := func(a, b string) int { return cmp.Or(len(now[b])-len(now[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(now), largestFirst) {
		sum := tally(now[name])
		rows = append(rows, row(name, Group{sum, sum.RatedTasks < smallGroup, tally(before[name])}))
	}
	return rows
}

func (t *task) date() string { return t.Start.Format(time.DateOnly) }

func (t *task) kind() string { return string(t.Kind) }

func (b *builder) personOf(t *task) string {
	if t.Imported {
		return cmp.Or(t.Person, unnamed)
	}
	return cmp.Or(b.Me, "you")
}

func (b *builder) addDays() {
	byDate := groupBy(b.now, (*task).date)
	b.report.Days = lists.Map(b.Period.dates(maxDays), func(date string) Day { return Day{date, tally(byDate[date])} })
}

func (b *builder) addGroups() {
	r := b.report
	r.Kinds = grouped(b, (*task).kind, func(name string, g Group) Kind { return Kind{recorder.Kind(name), g} })
	slices.SortStableFunc(r.Kinds, func(a, b Kind) int { return cmp.Compare(b.InterventionRate, a.InterventionRate) })
	r.Agents = grouped(b, func(t *task) string { return cmp.Or(t.Agent, unnamed) }, func(name string, g Group) Agent { return Agent{name, g} })
	r.Projects = grouped(b, b.projectOf, func(name string, g Group) Project { return Project{name, b.pathsOf(name), g} })
	r.People = []Person{}
	if slices.ContainsFunc(b.now, func(t *task) bool { return t.Imported }) {
		r.People = grouped(b, b.personOf, func(name string, g Group) Person { return Person{name, g} })
	}
}

func (b *builder) addFiles() {
	count := func(tasks []*task) map[File]int {
		changes := map[File]int{}
		for _, t := range tasks {
			for _, path := range t.Files {
				changes[File{Path: path, Project: b.projectOf(t)}]++
			}
		}
		return changes
	}
	files, before := []File{}, count(b.before)
	for file, n := range count(b.now) {
		files = append(files, File{file.Path, file.Project, n, before[file]})
	}
	slices.SortFunc(files, func(a, b File) int {
		return cmp.Or(b.Tasks-a.Tasks, cmp.Compare(a.Path, b.Path), cmp.Compare(a.Project, b.Project))
	})
	b.report.Files = first(files, maxFiles)
}
