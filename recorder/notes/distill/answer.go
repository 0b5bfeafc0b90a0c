package distill

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/notes/document"
	"guard/recorder/redact"
)

// Answer is what the agent must give. Its schema is drawn from these types.
type Answer struct {
	Days []struct {
		Date    string   `json:"date" jsonschema:"YYYY-MM-DD, as its tasks have it"`
		Summary string   `json:"summary" jsonschema:"at most 1000 characters"`
		Tasks   []string `json:"tasks"`
	} `json:"days"`
	Stories []struct {
		Title   string   `json:"title" jsonschema:"at most 300 characters"`
		Summary string   `json:"summary" jsonschema:"at most 1000 characters"`
		Tasks   []string `json:"tasks"`
	} `json:"stories"`
	Facts []struct {
		Decision   string   `json:"decision" jsonschema:"at most 300 characters"`
		Reason     string   `json:"reason" jsonschema:"at most 300 characters"`
		Scope      string   `json:"scope" jsonschema:"at most 300 characters"`
		Supersedes string   `json:"supersedes" jsonschema:"a known decision, or empty"`
		Tasks      []string `json:"tasks"`
	} `json:"facts"`
	Instructions []struct {
		Line  string   `json:"line" jsonschema:"at most 300 characters"`
		Tasks []string `json:"tasks"`
	} `json:"instructions"`
	Habits []struct {
		Habit      string   `json:"habit" jsonschema:"at most 300 characters"`
		Supersedes string   `json:"supersedes" jsonschema:"a known habit, or empty"`
		Tasks      []string `json:"tasks"`
	} `json:"habits"`
}

// The limits. The schema only describes them, since some providers refuse a schema that has any.
const (
	longestSummary = 1000
	longestLine    = 300
	longestAnswer  = 128 << 10
)

var schema = sync.OnceValue(func() *jsonschema.Resolved {
	inferred, err := jsonschema.For[Answer](nil)
	if err != nil {
		panic(err)
	}
	resolved, err := inferred.Resolve(nil)
	if err != nil {
		panic(err)
	}
	return resolved
})

// Schema returns the JSON schema of an [Answer].
func Schema() string { return strings.TrimSpace(jsonLine(schema().Schema())) }

// Notes checks an answer, and returns the notes in it that are news. One bad item fails it whole.
func (r Request) Notes(store *recorder.Store, text string) ([]recorder.Note, error) {
	answer, err := parse(text)
	if err != nil {
		return nil, err
	}
	given := answer.notes()
	if len(given) == 0 {
		return nil, errors.New("it cites nothing")
	}
	var news []recorder.Note
	redactor := redact.ForProject(r.project.Root, os.Environ())
	for _, n := range given {
		for _, field := range []*string{&n.Text, &n.Title, &n.Reason, &n.Scope, &n.Supersedes} {
			*field = wording.Printable(redactor.Text(document.OneLine(*field)))
		}
		if err := errors.Join(checkWords(n), r.checkTasks(store, &n)); err != nil {
			return nil, fmt.Errorf("the %s %q %w", n.Kind, wording.Clip(n.Text, 40), err)
		}
		if n, isNews := r.known.place(n); isNews && !slices.ContainsFunc(news, sameAs(n)) {
			news = append(news, n)
		}
	}
	return news, nil
}

func parse(text string) (answer Answer, err error) {
	if len(text) > longestAnswer {
		return answer, fmt.Errorf("it is too long: %d bytes, and the limit is %d", len(text), longestAnswer)
	}
	// Models that are given no schema by flag like to put JSON in a fenced block.
	if body, fenced := strings.CutSuffix(strings.TrimSpace(text), "```"); fenced {
		_, body, _ = strings.Cut(body, "```")
		text = strings.TrimPrefix(body, "json")
	}
	// The validator takes only untyped values.
	var untyped any
	if err := json.Unmarshal([]byte(text), &untyped); err != nil {
		return answer, fmt.Errorf("it is not JSON: %q", wording.Clip(text, 80))
	}
	if err := schema().Validate(untyped); err != nil {
		return answer, fmt.Errorf("it does not fit the schema: %s", wording.Clip(err.Error(), 300))
	}
	err = json.Unmarshal([]byte(text), &answer)
	return answer, err
}

func (a Answer) notes() (notes []recorder.Note) {
	for _, d := range a.Days {
		notes = append(notes, recorder.Note{Kind: recorder.DayNote, Title: d.Date, Text: d.Summary, Tasks: d.Tasks})
	}
	for _, s := range a.Stories {
		notes = append(notes, recorder.Note{Kind: recorder.StoryNote, Title: s.Title, Text: s.Summary, Tasks: s.Tasks})
	}
	for _, f := range a.Facts {
		notes = append(notes, recorder.Note{
			Kind: recorder.FactNote, Text: f.Decision, Reason: f.Reason, Scope: f.Scope, Supersedes: f.Supersedes, Tasks: f.Tasks,
		})
	}
	for _, i := range a.Instructions {
		notes = append(notes, recorder.Note{Kind: recorder.InstructionNote, Text: i.Line, Tasks: i.Tasks})
	}
	for _, h := range a.Habits {
		notes = append(notes, recorder.Note{Kind: recorder.HabitNote, Text: h.Habit, Supersedes: h.Supersedes, Tasks: h.Tasks})
	}
	return notes
}

func isSummary(n recorder.Note) bool {
	return n.Kind == recorder.DayNote || n.Kind == recorder.StoryNote
}

func checkWords(n recorder.Note) error {
	longest, needed := longestLine, []string{n.Text}
	if isSummary(n) {
		longest, needed = longestSummary, append(needed, n.Title)
	} else if n.Kind == recorder.FactNote {
		needed = append(needed, n.Reason, n.Scope)
	}
	length := utf8.RuneCountInString
	switch {
	case slices.ContainsFunc(needed, func(text string) bool { return document.Gist(text) == "" }):
		return errors.New("has an empty field")
	case length(n.Text) > longest || max(length(n.Title), length(n.Reason), length(n.Scope)) > longestLine:
		return errors.New("is too long")
	}
	return nil
}

// checkTasks also dates the note by the tasks that it cites.
func (r Request) checkTasks(store *recorder.Store, n *recorder.Note) error {
	if len(n.Tasks) == 0 {
		return errors.New("cites no task")
	}
	onItsDay := n.Kind != recorder.DayNote
	for _, id := range n.Tasks {
		found, err := recorder.Collect(store.Tasks(recorder.Filter{Project: r.project.ID(), Task: id, Limit: 1}))
		if err != nil {
			return err
		}
		if id == "" || len(found) == 0 || found[0].Person != "" {
			return fmt.Errorf("cites %q, which is no task of yours in this project", wording.Clip(id, 60))
		}
		if found[0].Start.After(n.Last) {
			n.Last = found[0].Start
		}
		onItsDay = onItsDay || dateOf(found[0]) == n.Title
	}
	if !onItsDay {
		return fmt.Errorf("cites no task of %s", n.Title)
	}
	return nil
}

func sameAs(n recorder.Note) func(recorder.Note) bool {
	return func(other recorder.Note) bool { return other.Kind == n.Kind && other.Key == n.Key }
}

// place fits a note to what is known: a summary goes on from the one before it,
// and a proposal that has been made, or holds already, is no news.
func (k known) place(n recorder.Note) (placed recorder.Note, isNews bool) {
	if isSummary(n) {
		n.Status, n.Key = recorder.Kept, document.Gist(n.Title)
		if i := slices.IndexFunc(k.notes, sameAs(n)); i >= 0 {
			n.Tasks = slices.Concat(k.notes[i].Tasks, n.Tasks)
			if k.notes[i].Last.After(n.Last) {
				n.Last = k.notes[i].Last
			}
		}
		n.Tasks = slices.Compact(slices.Sorted(slices.Values(n.Tasks)))
		return n, true
	}
	n.Status, n.Key = recorder.Waiting, document.Gist(n.Text)
	held := map[recorder.NoteKind][]string{
		recorder.FactNote: k.decisions, recorder.InstructionNote: k.instructions, recorder.HabitNote: k.habits,
	}[n.Kind]
	find := func(text string) string {
		if i := slices.IndexFunc(held, func(h string) bool { return document.Gist(h) == document.Gist(text) }); i >= 0 {
			return held[i]
		}
		return ""
	}
	n.Supersedes = find(n.Supersedes)
	// What was rejected as a fact must not come back as a habit.
	proposed := slices.ContainsFunc(k.notes, func(other recorder.Note) bool { return !isSummary(other) && other.Key == n.Key })
	return n, !proposed && find(n.Text) == ""
}
