// Package distill turns a person's tasks into memory in layers: summaries of days,
// stories, and proposals of facts, instructions and habits. It words the question
// and checks the answer; the user's own agent does the rest.
package distill

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"guard/interceptors/files"
	"guard/interceptors/git"
	"guard/interceptors/wording"
	"guard/recorder"
	"guard/recorder/notes/document"
	"guard/recorder/notes/memory"
	"guard/recorder/notes/profile"
	"guard/recorder/redact"
)

// DefaultPrompt stands first in the question, unless the user has a file at [PromptPath].
//
//go:embed prompt.md
var DefaultPrompt string

// PromptPath returns where the user's own prompt lies.
func PromptPath() string { return filepath.Join(files.Config(), "distill.md") }

// The budgets, in bytes.
const (
	// TaskBudget is for the new tasks of one run. The rest wait for the next.
	TaskBudget = 80_000
	// listBudget is for each list of what is known already.
	listBudget   = 4000
	promptBudget = 16 << 10
	textBudget   = 1200
)

// unendedAfter is the age at which a task with no end is taken to have been cut off.
const unendedAfter = 24 * time.Hour

// Request is one question to the agent.
type Request struct {
	// Text is all that is sent.
	Text  string
	Tasks []recorder.Task
	// Left counts the new tasks that did not fit.
	Left int

	project git.Project
	known   known
}

// known is what the answer must not repeat, and may supersede.
type known struct {
	decisions, habits, instructions []string
	notes                           []recorder.Note
}

// Prepare words the question. With nothing new, the request has no tasks and no text.
func Prepare(store *recorder.Store, project git.Project, now time.Time) (Request, error) {
	const mostTasks = 500
	tasks, total, err := store.Undistilled(project.ID(), now.Add(-unendedAfter), mostTasks)
	if err != nil || total == 0 {
		return Request{}, err
	}
	r := Request{project: project}
	if r.known, err = readKnown(store, project, now); err != nil {
		return Request{}, err
	}
	prompt, err := readPrompt()
	if err != nil {
		return Request{}, err
	}
	redactor := redact.ForProject(project.Root, os.Environ())
	var lines strings.Builder
	for _, task := range tasks {
		line := jsonLine(describe(task, redactor))
		if lines.Len() > 0 && lines.Len()+len(line) > TaskBudget {
			break
		}
		lines.WriteString(line)
		r.Tasks = append(r.Tasks, task)
	}
	r.Left = total - len(r.Tasks)
	r.Text = fmt.Sprintf("%s\n\n# Answer\n\nAnswer with one JSON object of this schema, and nothing else.\n\n%s\n\n"+
		"# Known already\n\n%s\n# New tasks\n\n%s", prompt, Schema(), r.describeKnown(redactor), lines.String())
	return r, nil
}

func readPrompt() (string, error) {
	file, err := document.Reader{}.Read(PromptPath(), promptBudget)
	if document.Absent(err) {
		return strings.TrimSpace(DefaultPrompt), nil
	}
	return strings.TrimSpace(file.Body()), err
}

func readKnown(store *recorder.Store, project git.Project, now time.Time) (k known, err error) {
	entries, err := memory.Load(project)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return k, err
	}
	for _, entry := range entries {
		if entry.Live(now) && !entry.Note {
			k.decisions = append(k.decisions, entry.Decision)
		}
	}
	habits, err := profile.Read()
	if err != nil {
		return k, err
	}
	// A fault in this file is lint's to report, and costs at most a needless proposal.
	instructions, _ := document.Reader{Project: project}.Read(instructionsPath(project), document.MaxInstructions)
	k.habits, k.instructions = profile.Habits(habits), profile.Habits(instructions.Body())
	for _, status := range []recorder.NoteStatus{recorder.Kept, recorder.Waiting, recorder.Rejected} {
		notes, err := store.Notes(project.ID(), status)
		if err != nil {
			return k, err
		}
		k.notes = append(k.notes, notes...)
	}
	return k, nil
}

// sentTask is a task as the agent gets it.
type sentTask struct {
	ID           string          `json:"id"`
	Date         string          `json:"date"`
	Branch       string          `json:"branch,omitempty"`
	Plan         string          `json:"plan,omitempty"`
	Prompt       string          `json:"prompt"`
	LastWords    string          `json:"agent_said,omitempty"`
	Files        []string        `json:"files,omitempty"`
	Stopped      []string        `json:"stopped_by_rules,omitempty"`
	Result       recorder.Result `json:"result"`
	Intervention bool            `json:"person_stepped_in,omitempty"`
}

func dateOf(t recorder.Task) string { return t.Start.Local().Format(time.DateOnly) }

// describe redacts before it shortens, since half a secret has no shape.
func describe(t recorder.Task, redactor redact.Redactor) sentTask {
	const mostFiles, mostHits, longestName = 12, 3, 160
	clean := func(text string, limit int) string { return document.Shorten(redactor.Text(text), limit) }
	sent := sentTask{
		ID: t.ID, Date: dateOf(t), Branch: clean(t.Branch, longestName), Plan: clean(t.Plan, longestName),
		Prompt: clean(t.Text, textBudget), LastWords: clean(t.Summary, textBudget), Result: t.Result, Intervention: t.Intervention,
	}
	for _, name := range wording.First(t.Files, mostFiles) {
		sent.Files = append(sent.Files, clean(name, longestName))
	}
	for _, hit := range t.Hits {
		if text := clean(hit.Rule+": "+hit.Subject, longestName); hit.Decision.Stops() && len(sent.Stopped) < mostHits {
			sent.Stopped = append(sent.Stopped, text)
		}
	}
	return sent
}

func (r Request) describeKnown(redactor redact.Redactor) string {
	var days, stories, waiting, rejected []string
	for _, n := range slices.Backward(r.known.notes) {
		switch {
		case n.Status == recorder.Waiting:
			waiting = append(waiting, n.Text)
		case n.Status == recorder.Rejected:
			rejected = append(rejected, n.Text)
		case n.Kind == recorder.StoryNote:
			stories = append(stories, n.Title+": "+n.Text)
		case slices.ContainsFunc(r.Tasks, func(t recorder.Task) bool { return dateOf(t) == n.Title }):
			days = append(days, n.Title+": "+n.Text)
		}
	}
	fit := func(items []string) []string {
		fitted, room := []string{}, listBudget
		for _, item := range items {
			item = redactor.Text(item)
			if room -= len(item); room < 0 {
				break
			}
			fitted = append(fitted, item)
		}
		return fitted
	}
	return jsonLine(struct {
		Days         []string `json:"days"`
		Stories      []string `json:"stories"`
		Decisions    []string `json:"decisions"`
		Instructions []string `json:"instructions"`
		Habits       []string `json:"habits"`
		Waiting      []string `json:"waiting"`
		Rejected     []string `json:"rejected"`
	}{fit(days), fit(stories), fit(r.known.decisions), fit(r.known.instructions), fit(r.known.habits), fit(waiting), fit(rejected)})
}

// jsonLine keeps a prompt's own headings and line breaks from passing for the question's.
func jsonLine[T any](value T) string {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Structs of strings cannot fail.
	// Gemini CLI and others read @NAME as a file to attach.
	return strings.ReplaceAll(line.String(), "@", `\u0040`)
}
