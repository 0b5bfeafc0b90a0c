package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"guard/interceptors/policy"
	"guard/recorder"
	"guard/recorder/otlp"
	"guard/recorder/redact"
)

type exportOptions struct {
	period        periodFlags
	week          bool
	person        string
	cast, asJSON  bool
	private, otlp bool
}

func newExportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export [ID]",
		Short: "Write tasks as JSON lines, or a recording for asciinema",
		Long: `Write this project's tasks, oldest first, one JSON object a line; with an id, only
that session's or task's. guard import reads the same. Your tasks carry your
name: --person, else person under [settings], else git's user.name.

With --private it leaves out prompts, summaries, command lines and absolute
paths. With --otlp it writes OpenTelemetry traces, as a collector takes them.

With --cast it writes a session's terminal recording as asciicast version 2,
with a marker at each refusal.`,
		Example: `  guard export --week > me.jsonl
  guard export --week --private --otlp | curl --json @- http://localhost:4318/v1/traces
  guard export | jq -r 'select(.intervention) | .task'
  guard export --cast > session.cast && asciinema play session.cast`,
		Args: cobra.MaximumNArgs(1),
		RunE: anywhere(func(c call) error {
			if !o.cast {
				return o.exportTasks(c)
			}
			replay, err := openReplay(c)
			if err != nil {
				return err
			}
			defer replay.Close()
			return replay.WriteCast(os.Stdout)
		}),
	}
	o.period.addTo(cmd)
	cmd.Flags().BoolVar(&o.week, "week", false, "the same as --since 7d")
	cmd.Flags().StringVar(&o.person, "person", "", "the `NAME` that your own tasks carry")
	cmd.Flags().BoolVar(&o.cast, "cast", false, "write a session's recording; without an id, the latest")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "write one JSON list instead of lines")
	cmd.Flags().BoolVar(&o.private, "private", false, "leave out prompts, summaries, command lines and absolute paths")
	cmd.Flags().BoolVar(&o.otlp, "otlp", false, "write OTLP/JSON traces")
	cmd.MarkFlagsMutuallyExclusive("private", "cast")
	cmd.MarkFlagsMutuallyExclusive("week", "since", "cast")
	cmd.MarkFlagsMutuallyExclusive("json", "otlp", "cast")
	return cmd
}

func (o exportOptions) exportTasks(c call) error {
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return err
	}
	defer store.Close()
	filter, err := o.filter(c, store)
	if err != nil {
		return err
	}
	if recorder.Reconcile(filter.Project); len(c.args) > 0 {
		// Its folder may hold another repository by now.
		filter.Project = ""
	}
	if o.person == "" {
		if o.person, err = ownName(c); err != nil {
			return err
		}
	}
	return o.write(store, filter)
}

func (o exportOptions) filter(c call, store *recorder.Store) (recorder.Filter, error) {
	if len(c.args) == 0 {
		if o.week {
			o.period.since.Time = time.Now().AddDate(0, 0, -7)
		}
		return o.period.filter(c), c.lost
	}
	ref, err := store.Find(c.args[0])
	if err != nil {
		return recorder.Filter{}, err
	}
	recorder.Identify(ref.Project)
	switch ref.Kind {
	case recorder.SessionRef:
		return recorder.Filter{Project: ref.Project, Session: ref.ID}, nil
	case recorder.TaskRef:
		return recorder.Filter{Project: ref.Project, Task: ref.ID}, nil
	}
	return recorder.Filter{}, errors.New(describeRef(ref) + " has no task")
}

func (o exportOptions) write(store *recorder.Store, filter recorder.Filter) error {
	meter, total, done := newProgress(), 0, 0
	defer meter.clear()
	if meter.on = meter.on && !isTerminal(os.Stdout); meter.on {
		// Without a total, the count alone is shown.
		total, _ = store.CountTasks(filter)
	}
	out, remotes := o.writer(), map[string][]string{}
	secrets := redact.ForSharing(os.Environ())
	for task, err := range store.Tasks(filter) {
		if err != nil {
			return err
		}
		if remotes[task.Repository] == nil {
			if remotes[task.Repository], err = store.Remotes(task.Repository); err != nil {
				return err
			}
		}
		if task.Remotes = remotes[task.Repository]; !task.Imported {
			task.Person = o.person
			secrets.Learn(task.Root)
		}
		if o.private {
			task = task.Private()
		}
		secrets.Mask(&task)
		if err := out.Write(task); err != nil {
			return err
		}
		done++
		meter.show("exported", done, total)
	}
	return out.Close()
}

// taskWriter is one format of export.
type taskWriter interface {
	Write(recorder.Task) error
	Close() error
}

func (o exportOptions) writer() taskWriter {
	if o.otlp {
		return otlp.NewWriter(os.Stdout)
	}
	w := &jsonWriter{out: bufio.NewWriter(os.Stdout), asList: o.asJSON}
	if w.asList {
		fmt.Fprint(w.out, "[")
	}
	return w
}

// jsonWriter writes a task a line.
type jsonWriter struct {
	out           *bufio.Writer
	asList, begun bool
}

func (w *jsonWriter) Write(task recorder.Task) error {
	if w.asList && w.begun {
		fmt.Fprint(w.out, ",")
	}
	w.begun = true
	line := json.NewEncoder(w.out)
	line.SetEscapeHTML(false)
	return line.Encode(task)
}

func (w *jsonWriter) Close() error {
	if w.asList {
		fmt.Fprint(w.out, "]\n")
	}
	return w.out.Flush()
}

// ownName returns the name that the user's own tasks carry.
func ownName(c call) (string, error) {
	settings, _, err := policy.LoadUser()
	if err != nil {
		return "", err
	} else if settings.Person != "" {
		return settings.Person, nil
	}
	if c.lost != nil {
		return "", c.lost
	}
	// Git fails where no name is set.
	name, _ := c.project.Command(c.Context(), "config", "user.name").Line()
	return cmp.Or(name, os.Getenv("USER")), nil
}
