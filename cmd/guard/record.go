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

// recordScope returns the project that a command covers: "" for every project,
// with --all or outside a repository.
func recordScope(all bool) (string, error) {
	_, project, err := here()
	if err != nil {
		return "", err
	}
	if recorder.Identify(project.ID()); all || !project.IsRepository() {
		return "", nil
	}
	return project.ID(), nil
}

func addAllFlag(cmd *cobra.Command, all *bool) {
	cmd.Flags().BoolVar(all, "all", false, "cover every project, not only this one")
}

func addJSONFlag(cmd *cobra.Command, asJSON *bool) {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
}

// findRecorded returns what the one id in args names, or else this project's
// latest thing of these kinds.
func findRecorded(store *recorder.Store, args []string, kinds ...recorder.RefKind) (recorder.Ref, error) {
	if len(args) > 0 {
		return store.Find(args[0])
	}
	_, project, err := here()
	if err != nil {
		return recorder.Ref{}, err
	}
	return store.Latest(project.ID(), project.Root, kinds...)
}

// findShown is findRecorded for commands that only look. Outside a repository
// they fall back on the latest of any project, and inside one on that of its other clones.
func findShown(store *recorder.Store, args []string, kinds ...recorder.RefKind) (recorder.Ref, error) {
	ref, err := findRecorded(store, args, kinds...)
	if err == nil || len(args) > 0 {
		return ref, err
	}
	project, _ := recordScope(false)
	if project == "" {
		return store.Latest("", "", kinds...)
	}
	if elsewhere, found, _ := store.LatestInClones(project, kinds[0]); found {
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
