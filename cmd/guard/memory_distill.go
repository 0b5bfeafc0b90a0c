package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"guard/interceptors/files"
	"guard/interceptors/files/flock"
	"guard/interceptors/git"
	"guard/interceptors/hints"
	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/proxy/shim"
	"guard/recorder"
	"guard/recorder/notes/distill"
)

// distillTimeout ends an agent that hangs, which under a schedule nobody would see.
const distillTimeout = 10 * time.Minute

func newDistillCommand() *cobra.Command {
	var agent string
	var dryRun, showPrompt bool
	cmd := &cobra.Command{
		Use:   "distill",
		Short: "Have your own agent turn new tasks into summaries and proposals",
		Long: fmt.Sprintf(`Give your tasks in this project that are new since the last run, redacted and up
to %d kB, to your own agent: headless, with no tools, in an empty folder. It
answers with summaries of days, stories, and proposals for guard memory review.

To change the prompt, put yours in ~/.config/guard/distill.md.`, distill.TaskBudget/1000),
		Example: "  guard memory distill --dry-run\n  guard memory distill --agent claude",
		Args:    cobra.NoArgs,
		PreRunE: personOnly,
		RunE: anywhere(func(c call) error {
			if showPrompt {
				fmt.Print(distill.DefaultPrompt)
				return nil
			}
			if c.lost != nil {
				return c.lost
			}
			return distillTasks(c.Context(), c.project, agent, dryRun)
		}),
	}
	cmd.Flags().StringVar(&agent, "agent", "", "the `AGENT` to ask; by default that of your latest task")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "print exactly what would be sent, and start nothing")
	cmd.Flags().BoolVar(&showPrompt, "print-prompt", false, "print the built-in prompt, to start your own from")
	return cmd
}

func distillTasks(ctx context.Context, project git.Project, agentName string, dryRun bool) error {
	if named := agents.Find(agentName, nil); agentName != "" && (named == nil || !named.CanAnswer()) {
		return fmt.Errorf("--agent: guard does not know how to run %q with no tools", agentName)
	}
	recorder.Reconcile(project.ID())
	store, err := recorder.Open()
	if err != nil {
		return err
	}
	defer store.Close()
	// A second run waits, so that it does not pay for the same tasks.
	unlock, err := flock.Lock(filepath.Join(files.Data(), "distill.lock"), os.O_RDWR|os.O_CREATE)
	if err != nil {
		return err
	}
	defer unlock()
	request, err := distill.Prepare(store, project, time.Now())
	switch {
	case err != nil:
		return err
	case len(request.Tasks) == 0:
		remark("no task is new since the last run")
		return nil
	case dryRun:
		fmt.Print(request.Text)
		remark(fmt.Sprintf("that is %s in %d bytes; nothing was sent", wording.Count(len(request.Tasks), "task"), len(request.Text)))
		return nil
	}
	agent, program, err := distiller(agentName, request.Tasks)
	if err != nil {
		return err
	}
	remark(fmt.Sprintf("asking %s about %s", agent.Name, wording.Count(len(request.Tasks), "task")))
	const kept = "nothing was written, and the next run has the same tasks"
	answer, err := askWithoutTools(ctx, agent, program, request.Text)
	if err != nil {
		return exitError{1, hints.Add(err, kept)}
	}
	notes, err := request.Notes(store, answer)
	if err != nil {
		return exitError{1, hints.Add(fmt.Errorf("%s's answer is of no use: %w", agent.Name, err), kept)}
	}
	ids := lists.Map(request.Tasks, func(task recorder.Task) string { return task.ID })
	if err := store.PutNotes(project.ID(), notes, ids); err != nil {
		return err
	}
	printDistilled(request, notes)
	return nil
}

// distiller returns the named agent, or else that of the latest task which is installed. No other
// is tried: the tasks would go to a provider that has never seen them.
func distiller(name string, tasks []recorder.Task) (*agents.Agent, shim.Program, error) {
	if name != "" {
		program, err := shim.Find(name, nil, os.Environ())
		return agents.Find(name, nil), program, err
	}
	for _, task := range slices.Backward(tasks) {
		if agent := agents.Find(task.Agent, nil); agent != nil && agent.CanAnswer() {
			if program, err := shim.Find(agent.Name, nil, os.Environ()); err == nil {
				return agent, program, nil
			}
		}
	}
	return nil, shim.Program{}, hints.Add(errors.New("none of these tasks' agents can be asked here"), "name one with --agent")
}

func askWithoutTools(ctx context.Context, agent *agents.Agent, program shim.Program, question string) (string, error) {
	empty, err := os.MkdirTemp("", recorder.OwnRunFolder)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(empty)
	if program.Path, err = filepath.Abs(program.Path); err != nil {
		return "", err
	}
	// The agent has a session of its own, which the terminal's signals do not reach.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, distillTimeout, fmt.Errorf("it gave no answer in %s", roundDuration(distillTimeout)))
	defer cancel()
	in := agents.Invocation{Path: program.Path, Env: program.Probing(os.Environ()), Dir: empty}
	return agent.Answer(ctx, in, question, distill.Schema())
}

func printDistilled(request distill.Request, notes []recorder.Note) {
	count := map[recorder.NoteKind]int{}
	for _, n := range notes {
		count[n.Kind]++
	}
	days, stories := count[recorder.DayNote], count[recorder.StoryNote]
	fmt.Printf("Distilled %s into %s and %s; guard memory digest shows them.\n",
		wording.Count(len(request.Tasks), "task"), wording.Count(days, "day"), wording.Count(stories, "story"))
	if proposals := len(notes) - days - stories; proposals > 0 {
		fmt.Printf("%s for guard memory review.\n", wording.Count(proposals, "new proposal"))
	}
	if request.Left > 0 {
		fmt.Printf("The next run goes on with %s that did not fit.\n", wording.Count(request.Left, "task"))
	}
}
