package briefing

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"guard/interceptors/files"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/notes/document"
	"guard/recorder/notes/plan"
)

const (
	filesShown     = 20
	longestSummary = 800
)

// previousSession says what the last session on a plan changed, whichever agent
// it ran. A record that cannot be read is the recorder's to warn of.
func (b *builder) previousSession(p plan.Plan) string {
	// Where nothing was ever recorded, opening would build an empty store.
	if _, err := os.Stat(files.Data()); err != nil {
		return ""
	}
	store, err := recorder.OpenReadOnly()
	if err != nil {
		return ""
	}
	defer store.Close()
	last, found, _ := store.LastOnPlan(b.Project.ID(), p.Name)
	if !slices.Contains(last.Files, p.Path) && slices.ContainsFunc(last.Files, plan.IsPlan) {
		// It was briefed with this plan, and worked on another.
		found = false
	}
	// A session that began with another plan, or none, is not under this one's name.
	if editor, ok, _ := store.LastToWrite(b.Project.ID(), p.Path); ok && (!found || editor.ID != last.ID && editor.Start.After(last.Start)) {
		last, found = editor, true
	}
	if !found {
		return ""
	}
	text := "It changed " + strings.Join(wording.First(last.Files, filesShown), ", ") + "."
	if last.Summary != "" {
		text += "\nIts own summary: " + document.Shorten(document.OneLine(last.Summary), longestSummary)
	}
	return fmt.Sprintf("## The previous session on this plan (%s, %s)\n\n%s", last.Agent, last.Start.Local().Format("2006-01-02 15:04"), text)
}
