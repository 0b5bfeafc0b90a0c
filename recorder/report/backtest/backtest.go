// Package backtest judges recorded actions again under another policy. It runs
// none of them, and no hook script or commit check.
package backtest

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"guard/interceptors"
	"guard/interceptors/engine"
	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/policy"
	"guard/recorder"
)

// Request says what to replay, and under which policy.
type Request struct {
	Filter recorder.Filter
	// Tasks, if set, names the tasks in the filter's place, each session's in order.
	Tasks []string
	// Absent also replays the projects that are not on this machine, as if their folders were empty.
	Absent bool
	// Progress, if set, is told how many tasks have been replayed.
	Progress func(done int)
	// Here is the project in which imported tasks of a folder of its name are judged.
	Here git.Project
	// Policy returns the policy to try in a project.
	Policy func(git.Project) (*policy.Policy, error)
}

// Result is how the verdicts would differ. No list in it is nil.
type Result struct {
	Tasks  int `json:"tasks"`
	Events int `json:"events"`
	// Skipped counts the tasks of projects that are not on this machine.
	Skipped int `json:"skipped_tasks"`

	// Stopped went ahead, or was asked about, and now meets a stricter verdict that stops it.
	Stopped []Change `json:"newly_stopped"`
	// Passed was refused or asked about, and now goes ahead.
	Passed []Change `json:"newly_passed"`
	// Other holds new and lost warnings, and refusals that became questions.
	Other []Change `json:"other_changes"`
	// Uncertain differs on today's tree, with nothing in the policy to explain it.
	Uncertain []Change `json:"uncertain"`
	// NotReplayed names the parts of the policy that need what the record does not keep.
	NotReplayed []string `json:"not_replayed"`
}

// Change is one deed whose verdict differs, however often it was done.
type Change struct {
	Rule    string          `json:"rule"`
	Subject string          `json:"subject"`
	Before  policy.Decision `json:"before"`
	After   policy.Decision `json:"after"`
	Times   int             `json:"times"`
	// TreeGone is set where the verdict depends on files or git state as they
	// were then, and today's stood in for them.
	TreeGone bool `json:"tree_gone"`
	// Task is the latest task that did it.
	Task    string    `json:"task"`
	TaskID  string    `json:"task_id"`
	Project string    `json:"project"`
	Time    time.Time `json:"time"`
}

// replay is a backtest under way.
type replay struct {
	Request
	store  *recorder.Store
	result Result
	// repository is that of Here.
	repository string
	// trials holds nil for a project that is not on this machine.
	trials   map[string]*trial
	sessions map[string]session
	// listed holds each change's place in its list.
	listed map[listing]int
}

type listing struct {
	list   *[]Change
	change Change
}

// Run replays the selected tasks.
func Run(store *recorder.Store, what Request) (Result, error) {
	r := &replay{Request: what, store: store, trials: map[string]*trial{}, sessions: map[string]session{}, listed: map[listing]int{}}
	r.result = Result{Stopped: []Change{}, Passed: []Change{}, Other: []Change{}, Uncertain: []Change{}, NotReplayed: []string{}}
	tasks, err := r.tasks()
	if err == nil {
		r.repository, err = store.RepositoryOf(r.Here.ID())
	}
	for i := 0; err == nil && i < len(tasks); i++ {
		if err = r.task(tasks[i]); r.Progress != nil {
			r.Progress(i + 1)
		}
	}
	for _, list := range [][]Change{r.result.Stopped, r.result.Passed, r.result.Other, r.result.Uncertain} {
		slices.SortStableFunc(list, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Rule, b.Rule), b.Times-a.Times) })
	}
	slices.Sort(r.result.NotReplayed)
	r.result.NotReplayed = slices.Compact(r.result.NotReplayed)
	return r.result, err
}

func (r *replay) tasks() (tasks []recorder.Task, err error) {
	if r.Tasks == nil {
		return recorder.Collect(r.store.Tasks(r.Filter))
	}
	for _, id := range r.Tasks {
		found, err := recorder.Collect(r.store.Tasks(recorder.Filter{Task: id}))
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, found...)
	}
	return tasks, nil
}

func (r *replay) task(t recorder.Task) error {
	b, err := r.trialFor(t)
	if b == nil {
		r.result.Skipped++
		return err
	}
	run, err := r.newRun(b, t)
	if err != nil {
		return err
	}
	r.result.Tasks++
	for e, err := range r.store.AllEvents(recorder.Filter{Task: t.ID}) {
		if err != nil {
			return err
		}
		action, ok := run.action(e)
		if !ok {
			continue
		}
		// Under the very policy that judged it, any difference would be the tree's.
		if r.result.Events++; (run.heard != nil || t.PolicyVersion != b.policy.Version) && !run.follows(e) {
			r.compare(run, e, action)
		}
	}
	return nil
}

// isOfHere goes by the folder's name where an export does not name the repository.
func (r *replay) isOfHere(t recorder.Task) bool {
	if t.Repository == "" {
		return filepath.Base(t.Project) == filepath.Base(r.Here.ID())
	}
	return t.Repository == r.repository
}

func (r *replay) trialFor(t recorder.Task) (*trial, error) {
	id := t.Project
	if t.Imported {
		if id = r.Here.ID(); !r.isOfHere(t) {
			return nil, nil
		}
	}
	if b, known := r.trials[id]; known {
		return b, nil
	}
	project := r.Here
	if id != project.ID() {
		project = git.Find(id)
		if gone := !files.Exists(id) || project.ID() != id; gone && r.Absent && filepath.IsAbs(id) {
			project = git.Project{Root: id}
		} else if gone {
			r.trials[id] = nil
			return nil, nil
		}
	}
	rules, err := r.Policy(project)
	if err != nil {
		return nil, err
	}
	r.trials[id] = &trial{project, rules, map[setting]*engine.Engine{}}
	r.result.NotReplayed = append(r.result.NotReplayed, notReplayed(rules)...)
	return r.trials[id], nil
}

func notReplayed(rules *policy.Policy) (names []string) {
	for _, rule := range rules.Rules {
		if rule.Origin.Layer != policy.Builtin && readsContent(&rule) {
			names = append(names, "rule "+rule.ID+" on edits, whose text is not recorded")
		}
	}
	if len(rules.Commit.Parts) > 0 {
		names = append(names, "the commit gate")
	}
	if len(rules.Scripts) > 0 {
		names = append(names, "hook scripts")
	}
	return names
}

func (r *replay) compare(run *run, e recorder.Event, action interceptors.Action) {
	now, doubts := run.judge(e, action)
	for _, doubt := range doubts {
		r.list(&r.result.Uncertain, run, e, doubt)
	}
	if now.Decision == e.Decision {
		return
	}
	list, cause := &r.result.Other, now.Matches
	switch {
	case e.Decision.Stricter(now.Decision):
		if cause = e.Matches; e.Decision.Stops() && !now.Decision.Stops() {
			list = &r.result.Passed
		}
	case now.Decision.Stops():
		list = &r.result.Stopped
	}
	// Each rule that would make the difference alone is named, with its first match.
	for i, m := range cause {
		if m.Decision == cause[0].Decision && !hasRule(cause[:i], m.Rule) && !run.repeats(e, m, now.Decision.Stops()) {
			r.list(list, run, e, Change{Rule: m.Rule, Subject: m.Deed(), Before: e.Decision, After: now.Decision, TreeGone: run.treeGone(e, m)})
		}
	}
}

func (r *replay) list(list *[]Change, run *run, e recorder.Event, c Change) {
	c.Project = run.project.ID()
	at, known := r.listed[listing{list, c}]
	if !known {
		at = len(*list)
		r.listed[listing{list, c}], *list = at, append(*list, c)
	}
	entry := &(*list)[at]
	entry.Times += max(e.Count, 1)
	entry.Task, entry.TaskID, entry.Time = run.task.Text, run.task.ID, cmp.Or(e.Time, run.task.Start)
}
