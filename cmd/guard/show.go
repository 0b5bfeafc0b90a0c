package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
	"guard/recorder"
)

// shown is a session with its tasks, or a task that has no session here.
type shown struct {
	*recorder.Session
	// Tasks takes the place of the session's count.
	Tasks []shownTask `json:"tasks"`
}

type shownTask struct {
	recorder.Task
	Looks    []recorder.Look     `json:"look_at"`
	Evidence []recorder.Evidence `json:"evidence"`
	Checks   []recorder.CheckRun `json:"checks"`
	Changes  []recorder.File     `json:"changes"`
	Events   []recorder.Event    `json:"events"`
}

func newShowCommand() *cobra.Command {
	var verbose bool
	cmd := &cobra.Command{
		Use:   "show [ID]",
		Short: "Show a session or a task",
		Long: `Show what protected a session and what its agent was told, and for each task its
commands, checks, changed files, rule hits, and the evidence for its result. Without
an id it shows this project's latest session. ID.2 is a session's second task.`,
		Example: `  guard show
  guard show 019b5678-9abc.2 --verbose`,
		Args: cobra.MaximumNArgs(1),
		RunE: anywhere(func(c call) error {
			view, err := fromRecord(func(store *recorder.Store) (shown, error) { return loadShown(c, store, verbose) })
			switch {
			case err != nil:
				return err
			case c.asJSON:
				return printJSON(view)
			}
			return view.print(verbose)
		}),
	}
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "cut nothing short, and include housekeeping and what builds ran inside")
	return withJSON(cmd)
}

func loadShown(c call, store *recorder.Store, withInner bool) (view shown, err error) {
	ref, err := c.findShown(store, recorder.SessionRef)
	if err != nil {
		return view, err
	}
	if ref.Kind == recorder.UndoRef {
		return view, hints.Add(errors.New(describeRef(ref)+" is no session or task"),
			"guard diff "+recorder.ShortID(ref.ID)+" shows what it changed")
	}
	recorder.Reconcile(ref.Project)
	session, found, err := store.Session(ref.Session)
	if err != nil {
		return view, err
	} else if found {
		view.Session = &session
	}
	tasks, err := store.TasksOf(ref)
	if err != nil {
		return view, err
	}
	events := store.Events
	if withInner {
		events = store.AllEvents
	}
	view.Tasks = make([]shownTask, len(tasks))
	for i, task := range tasks {
		t := shownTask{Task: task}
		var errs [5]error
		t.Evidence, errs[0] = store.Evidence(task.ID)
		t.Changes, errs[1] = store.Files(task.ID)
		t.Events, errs[2] = recorder.Collect(events(recorder.Filter{Task: task.ID}))
		t.Looks, errs[3] = store.Looks(task.ID)
		t.Checks, errs[4] = store.CheckRuns(task.ID)
		if view.Tasks[i], err = t, cmp.Or(errs[:]...); err != nil {
			return view, err
		}
	}
	return view, nil
}
