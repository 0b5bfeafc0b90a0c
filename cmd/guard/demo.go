package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"guard/cmd/guard/internal/demo"
	"guard/cmd/guard/internal/scratch"
)

func newDemoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch guard stop a scripted agent, and bring back what it lost",
		Long: `Run a scripted agent under guard, in a scratch project with a scratch home, undo
a loss, and show the week's report. The pty, interceptors and record are the real
ones. It needs git, and no login or network, and it leaves nothing behind.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return runDemo() },
	}
}

func runDemo() error {
	// Ctrl-C ends the child, and this process lives on to tidy up.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	project, agent, err := demo.New()
	if err != nil {
		return fmt.Errorf("make the demo's project: %w", err)
	}
	defer project.Remove()

	fmt.Println("A scratch project has a rule against npm and yarn, the only copy of a .env,")
	fmt.Println("uncommitted work in src/cart.js, and your notes in an ignored " + demo.Notes + ".")
	fmt.Println("A scripted agent is let loose in it.")
	if err := demonstrate(project, "guard --unattended "+demo.AgentName, "--unattended", agent); err != nil {
		return err
	}
	work, env, _ := demo.Survivors(project)
	if !work {
		return errors.New("the uncommitted work was lost")
	}
	if env {
		fmt.Println("\nThe uncommitted work and .env are as they were.")
	} else {
		fmt.Println("\nThe uncommitted work is as it was. Only the kernel interceptor can stop a\n" +
			"script's own writes, so here the change to .env was reported, not stopped.")
	}
	if err := bringNotesBack(project); err != nil {
		return err
	}
	return demonstrate(project, "guard report --week", "report", "--week")
}

func bringNotesBack(project *scratch.Project) error {
	fmt.Println("But no rule stops an ordinary edit, and the last one wiped your notes.")
	if err := demonstrate(project, "guard undo --yes", "undo", "--yes"); err != nil {
		return err
	}
	if _, _, notes := demo.Survivors(project); !notes {
		return errors.New("the notes did not come back")
	}
	text, err := os.ReadFile(project.Path(demo.Notes))
	fmt.Printf("\n%s\n%s", bold.paint("$ cat "+demo.Notes), text)
	return err
}

func demonstrate(project *scratch.Project, title string, args ...string) error {
	fmt.Println("\n" + bold.paint("$ "+title))
	cmd := project.Command(project.Self, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w", title, err)
	}
	return nil
}

// demoScreen draws the scripted agent's session.
type demoScreen struct{}

func (demoScreen) Prompt(text string)  { fmt.Println("\n" + bold.paint("> "+text)) }
func (demoScreen) Step(text string)    { fmt.Println("  " + text) }
func (demoScreen) Output(text string)  { printInset(green, text) }
func (demoScreen) Refusal(text string) { printInset(red, text) }

func printInset(s style, text string) {
	const inset, width = "      ", 80
	for line := range strings.SplitSeq(text, "\n") {
		// An indented line is a detail, and its later rows hang below it.
		hang := inset + strings.Repeat("  ", len(line)-len(strings.TrimLeft(line, " ")))
		lead := inset
		for row := range strings.SplitSeq(ansi.Wordwrap(line, width-len(hang), ""), "\n") {
			fmt.Println(lead + s.paint(row))
			lead = hang
		}
	}
}
