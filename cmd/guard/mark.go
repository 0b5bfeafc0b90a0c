package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"guard/interceptors/hints"
	"guard/interceptors/wording"
	"guard/recorder"
)

type markOptions struct {
	result, kind                 string
	intervention, noIntervention bool
	week, all                    bool
}

func newMarkCommand() *cobra.Command {
	var o markOptions
	cmd := &cobra.Command{
		Use:   "mark [ID] [RESULT]",
		Short: "Correct a task's result, kind or intervention",
		Long: `Give your own word on a task; no later evidence overrides it. Without an id it
marks this project's latest task, and with a session's id, that session's latest.

With --week it walks the last seven days' tasks of unknown result, one key each.`,
		Example: `  guard mark success
  guard mark 019b5678-9abc.2 --result partial --kind refactor --intervention
  guard mark --week`,
		Args:    cobra.MaximumNArgs(3),
		PreRunE: personOnly,
		RunE: anywhere(func(c call) (err error) {
			if o.week && len(c.args) > 0 {
				return errors.New("--week takes no id and no result")
			} else if o.week {
				return markWeek(c, o.all)
			}
			var mark recorder.Mark
			if mark, c.args, err = o.parse(c.args, c.Flags().Changed("intervention")); err != nil {
				return err
			}
			return markTask(c, mark)
		}),
	}
	cmd.Flags().StringVar(&o.result, "result", "", "the `RESULT`: success, partial, failed or unknown")
	cmd.Flags().StringVar(&o.kind, "kind", "", "the `KIND`: fix, feature, refactor, test, docs, review or other")
	cmd.Flags().BoolVar(&o.intervention, "intervention", false, "a person had to step in")
	cmd.Flags().BoolVar(&o.noIntervention, "no-intervention", false, "nobody had to")
	cmd.Flags().BoolVar(&o.week, "week", false, "walk the week's tasks of unknown result")
	addAllFlag(cmd, &o.all)
	cmd.MarkFlagsMutuallyExclusive("intervention", "no-intervention", "week")
	cmd.MarkFlagsMutuallyExclusive("result", "week")
	cmd.MarkFlagsMutuallyExclusive("kind", "week")
	return withJSON(cmd)
}

// parse parts the mark from the id, if there is one.
func (o markOptions) parse(args []string, interventionGiven bool) (mark recorder.Mark, ids []string, err error) {
	mark = recorder.Mark{Result: recorder.Result(o.result), Kind: recorder.Kind(o.kind)}
	if interventionGiven || o.noIntervention {
		mark.Intervention = &o.intervention
	}
	for _, arg := range args {
		switch {
		case recorder.Result(arg).Valid():
			mark.Result = recorder.Result(arg)
		case interventionGiven && (arg == "yes" || arg == "true" || arg == "no" || arg == "false"):
			mark.Intervention = new(arg == "yes" || arg == "true")
		case len(ids) > 0:
			return mark, nil, recorder.Mark{Result: recorder.Result(arg)}.Check()
		default:
			ids = append(ids, arg)
		}
	}
	if mark == (recorder.Mark{}) {
		return mark, nil, hints.Add(errors.New("nothing to mark"), "give a result (success, partial or failed), --kind, --intervention or --week")
	}
	return mark, ids, mark.Check()
}

func markTask(c call, mark recorder.Mark) error {
	store, err := recorder.Open()
	if err != nil {
		return err
	}
	defer store.Close()
	ref, err := c.findRecorded(store, recorder.TaskRef)
	if err != nil {
		return err
	}
	tasks, err := store.TasksOf(ref)
	if err != nil {
		return err
	} else if len(tasks) == 0 {
		return errors.New(describeRef(ref) + " has no task to mark")
	}
	id := tasks[len(tasks)-1].ID
	if err := store.Mark(id, mark); err != nil {
		return err
	}
	for task, err := range store.Tasks(recorder.Filter{Task: id}) {
		if err != nil {
			return err
		} else if c.asJSON {
			return printJSON(task)
		}
		intervention := "no intervention"
		if task.Intervention {
			intervention = "with an intervention"
		}
		fmt.Printf("task %s (%s): %s, %s, %s\n", wording.Clip(recorder.ShortID(id), 40), wording.Clip(task.Text, 50),
			task.Kind, resultStyle(task.Result).paint(string(task.Result)), intervention)
	}
	return nil
}
