package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"guard/interceptors"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/redact"
)

type diffOptions struct{ stat, unattributed, raw bool }

// filePatch is one file of guard diff --json.
type filePatch struct {
	recorder.File
	Patch string `json:"patch"`
}

func newDiffCommand() *cobra.Command {
	var o diffOptions
	cmd := &cobra.Command{
		Use:   "diff [ID]",
		Short: "Show what a task or session changed",
		Long: `Print what a task, a session or an undo changed, as a patch that git apply takes.
Without an id it shows this project's latest task. It reads guard's own
snapshots, so later edits, commits and git gc make no difference. Secrets are
masked, and a hunk with a mask does not apply.

It shows the files that the agent was seen to write, and counts the others that
changed meanwhile. Where the kernel interceptor was not live, guard cannot see
every write, so it shows them all.`,
		Example: `  guard diff
  guard diff 019b5678-9abc --stat`,
		Args: cobra.MaximumNArgs(1),
		RunE: anywhere(o.diff),
	}
	cmd.Flags().BoolVar(&o.stat, "stat", false, "list the files and their line counts only")
	cmd.Flags().BoolVar(&o.unattributed, "unattributed", false, "also show what others changed meanwhile")
	cmd.Flags().BoolVar(&o.raw, "raw", false, "show secrets too, so that every hunk applies")
	return withJSON(cmd)
}

func (o *diffOptions) diff(c call) error {
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return err
	}
	defer store.Close()
	ref, err := c.findShown(store, recorder.TaskRef)
	if err != nil {
		return err
	}
	session, _, err := store.Session(ref.Session)
	if err != nil {
		return err
	}
	files, err := store.Changes(ref)
	if err != nil {
		return err
	}
	if files = o.toShow(files, session); len(files) == 0 {
		remark(describeRef(ref) + " changed no file")
	}
	patches, secrets := []filePatch{}, redact.ForProject(cmp.Or(session.Root, c.project.Root), os.Environ())
	for _, f := range files {
		if o.stat && !c.asJSON {
			fmt.Println(describeFile(f))
			continue
		}
		if patch := o.patch(store, f, secrets); c.asJSON {
			patches = append(patches, filePatch{f, patch})
		} else {
			printPatch(patch)
		}
	}
	if c.asJSON {
		return printJSON(patches)
	}
	return nil
}

// patch remarks on what it leaves out.
func (o *diffOptions) patch(store *recorder.Store, f recorder.File, secrets redact.Redactor) (patch string) {
	var masked bool
	var err error
	if o.raw {
		patch, err = store.Patch(f)
	} else {
		patch, masked, err = store.MaskedPatch(f, secrets)
	}
	if err != nil {
		remark(fmt.Sprintf("%s changed, but is not shown: %v", wording.Printable(f.Path), err))
	} else if masked {
		remark(wording.Printable(f.Path) + " holds a secret, which is masked, so this patch does not apply; --raw shows it")
	}
	return patch
}

// toShow returns the changes to show, and remarks on those that are not the agent's.
func (o *diffOptions) toShow(files []recorder.File, session recorder.Session) []recorder.File {
	var others []string
	for _, f := range files {
		if !f.Attributed {
			others = append(others, f.Path)
		}
	}
	if len(others) == 0 || o.unattributed {
		return files
	}
	if !slices.Contains(session.Interceptors, interceptors.Kernel) {
		remark("guard did not see who changed " + wording.Clip(strings.Join(others, ", "), 200))
		return files
	}
	remark("not shown: " + wording.Count(len(others), "file") + " that others, or a checkout, changed meanwhile; see --unattributed")
	return slices.DeleteFunc(files, func(f recorder.File) bool { return !f.Attributed })
}

// printPatch keeps a patch exact for a pipe, and harmless for a terminal.
func printPatch(patch string) {
	if !isTerminal(os.Stdout) {
		fmt.Print(patch)
		return
	}
	inHunks := false
	for line := range strings.Lines(patch) {
		cells := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
		for i, cell := range cells {
			cells[i] = wording.Printable(cell)
		}
		text := strings.Join(cells, "\t")
		switch {
		case line[0] == '@':
			inHunks, text = true, dim.paint(text)
		case !inHunks || line[0] == 'd':
			inHunks, text = false, bold.paint(text)
		case line[0] == '+':
			text = green.paint(text)
		case line[0] == '-':
			text = red.paint(text)
		}
		fmt.Println(text)
	}
}
