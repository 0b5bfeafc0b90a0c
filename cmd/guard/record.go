package main

import (
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"guard/interceptors/wording"
	"guard/recorder"
)

// This file holds what the commands that read the record share.

// scope returns the project that a command covers: "" for every project,
// with --all or outside a repository.
func (c call) scope(all bool) string {
	if c.lost != nil {
		return ""
	}
	if recorder.Identify(c.project.ID()); all || !c.project.IsRepository() {
		return ""
	}
	return c.project.ID()
}

// fromRecord returns what read finds in the record, which is open only meanwhile.
func fromRecord[T any](read func(*recorder.Store) (T, error)) (none T, err error) {
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return none, err
	}
	defer store.Close()
	return read(store)
}

func addAllFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all", false, "cover every project, not only this one")
}

// findRecorded returns what the one id in the arguments names, or else this project's
// latest thing of this kind.
func (c call) findRecorded(store *recorder.Store, kind recorder.RefKind) (recorder.Ref, error) {
	if len(c.args) > 0 {
		return store.Find(c.args[0])
	}
	if c.lost != nil {
		return recorder.Ref{}, c.lost
	}
	return store.Latest(c.project.ID(), c.project.Root, kind)
}

// findShown is findRecorded for commands that only look. Outside a repository
// they fall back on the latest of any project, and inside one on that of its other clones.
func (c call) findShown(store *recorder.Store, kind recorder.RefKind) (recorder.Ref, error) {
	ref, err := c.findRecorded(store, kind)
	if err == nil || len(c.args) > 0 {
		return ref, err
	}
	project := c.scope(false)
	if project == "" {
		return store.Latest("", "", kind)
	}
	if elsewhere, found, _ := store.LatestInClones(project, kind); found {
		return elsewhere, nil
	}
	return ref, err
}

// screenColumns returns the width of the terminal on stdout, or else otherwise.
func screenColumns(otherwise int) int {
	if columns, _, err := term.GetSize(int(os.Stdout.Fd())); err == nil && columns > 0 {
		return columns
	}
	return otherwise
}

// pageColumns returns the width to lay a page out for: the terminal's, within reason, and 80 for a pipe.
func pageColumns() int { return max(screenColumns(80), 60) }

// describeRef names a session, task or undo in a sentence.
func describeRef(ref recorder.Ref) string {
	if ref.Kind == recorder.UndoRef {
		return recorder.ShortID(ref.ID) + " (" + wording.Clip(ref.Title, 36) + ")"
	}
	return string(ref.Kind) + " " + wording.Clip(recorder.ShortID(ref.ID), 40) + " (" + wording.Clip(ref.Title, 36) + ")"
}

func localMinute(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// roundDuration writes 850ms, 42s, 3m5s or 1h20m.
func roundDuration(d time.Duration) string {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < time.Hour:
		return d.Round(time.Second).String()
	}
	return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
}

func resultStyle(result recorder.Result) style {
	switch result {
	case recorder.Success:
		return green
	case recorder.Partial:
		return yellow
	case recorder.Failed:
		return red
	}
	return dim
}
