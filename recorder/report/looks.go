package report

import (
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/lists"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/report/internal/page"
)

// FlaggedTask is a task with something that a reviewer must see.
type FlaggedTask struct {
	TaskRef
	Looks []recorder.Look `json:"look_at"`
}

// lookFailing is for a task that changed files and left a check failing.
const lookFailing recorder.LookKind = "failing"

func (b *builder) addLooks() error {
	looks, err := b.store.LooksSince(b.Period.Since)
	if err != nil {
		return err
	}
	failing, err := b.store.LeftFailing(b.Period.Filter(b.Project))
	if err != nil {
		return err
	}
	b.report.Flagged = []FlaggedTask{}
	// A failure needs no look once a later task of its session has gone well.
	mended := map[string]bool{}
	for _, t := range slices.Backward(b.now) {
		t.looks = looks[t.ID]
		if e, failed := failing[t.ID]; failed && !t.ChangedNothing() && !mended[t.Session] && t.looks == nil {
			t.looks = []recorder.Look{{Kind: lookFailing, Text: e.Text}}
		}
		mended[t.Session] = mended[t.Session] || t.Result == recorder.Success
		if t.looks != nil {
			b.report.Flagged = append(b.report.Flagged, FlaggedTask{t.ref(), t.looks})
		}
	}
	return nil
}

// lookLines returns the first few of a task's list, a line each.
func lookLines(looks []recorder.Look, most int) []string {
	return wording.First(lists.Map(looks, recorder.Look.String), most)
}

func (r *Report) lookSection() page.Section {
	s := page.Section{Title: "Look at this", Heads: [2]string{"Task", "Things"}, Tasks: true, Foot: more(shownTasks, len(r.Flagged))}
	shown := first(r.Flagged, shownTasks)
	most := highest(shown, func(t FlaggedTask) int { return len(t.Looks) })
	for _, t := range shown {
		s.Rows = append(s.Rows, page.Row{
			Label: t.Task, Value: fmt.Sprint(len(t.Looks)), Bar: bar(share(len(t.Looks), most), page.Warn),
			Detail: strings.Join(lookLines(t.Looks, 3), " · "), Origin: t.origin(),
		})
	}
	return s
}
