package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"guard/interceptors/wording"
	"guard/recorder"
)

// secondsFlag is a duration that may also be a bare number, as asciinema has it.
type secondsFlag time.Duration

func (s *secondsFlag) Type() string   { return "seconds" }
func (s *secondsFlag) String() string { return time.Duration(*s).String() }

func (s *secondsFlag) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if *s = secondsFlag(d); err != nil || d < 0 {
		return errors.New("give a number of seconds, or a time such as 500ms")
	}
	return nil
}

func newReplayCommand() *cobra.Command {
	how := recorder.Playing{IdleLimit: 2 * time.Second}
	var asText bool
	cmd := &cobra.Command{
		Use:   "replay [ID]",
		Short: "Play a session's terminal output again",
		Long: `Play what a session's terminal showed; without an id, this project's latest.
Ctrl-C stops it. With --text, or into a pipe, it prints plain text instead: all
that scrolled by, and the last screen.

--refusal N jumps to the session's Nth refusal. As text, it stops just after it.`,
		Example: `  guard replay --speed 4
  guard replay 019b5678-9abc --refusal 1
  guard replay --text | less`,
		Args: cobra.MaximumNArgs(1),
		RunE: anywhere(func(c call) error {
			if !(how.Speed >= 0.01) {
				return errors.New("--speed must be 0.01 or more")
			}
			replay, err := openReplay(c)
			if err != nil {
				return err
			}
			defer replay.Close()
			if how.Refusal < 0 || how.Refusal > len(replay.Refusals) {
				return fmt.Errorf("there is no refusal %d: the session had %s", how.Refusal, wording.Count(len(replay.Refusals), "refusal"))
			}
			if asText || !isTerminal(os.Stdout) {
				return replay.WriteText(os.Stdout, how.Refusal)
			}
			return play(c.Context(), replay, how)
		}),
	}
	cmd.Flags().Float64VarP(&how.Speed, "speed", "s", 1, "play this many times as fast")
	cmd.Flags().VarP((*secondsFlag)(&how.IdleLimit), "idle-limit", "i", "shorten longer pauses to this; 0 keeps them")
	cmd.Flags().IntVar(&how.Refusal, "refusal", 0, "jump to the `N`th refusal")
	cmd.Flags().BoolVar(&asText, "text", false, "print plain text")
	return cmd
}

// openReplay opens the recording of the session that the call names, or of a task's session.
func openReplay(c call) (*recorder.Replay, error) {
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	ref, err := c.findShown(store, recorder.SessionRef)
	if err != nil {
		return nil, err
	}
	session, found, err := store.Session(ref.Session)
	if err != nil {
		return nil, err
	} else if !found {
		return nil, errors.New(describeRef(ref) + " has no recording")
	}
	return store.Replay(session)
}

func play(ctx context.Context, replay *recorder.Replay, how recorder.Playing) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := replay.Play(ctx, os.Stdout, how); err != nil {
		return err
	}
	if cols, rows, err := term.GetSize(int(os.Stdout.Fd())); err == nil && cols > 0 && (cols < replay.Cols || rows < replay.Rows) {
		remark(fmt.Sprintf("it was recorded at %dx%d, larger than this terminal; --text does not depend on size", replay.Cols, replay.Rows))
	}
	return nil
}
