// Package history_test imports the agents' own logs: those that real agents write, and ones made here in their older formats.
package history_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/guardtest"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

// home is a project, and logs of work in it.
type home struct {
	*guardtest.Project
	// clock is the time of the latest record.
	clock time.Time
}

func newHome(t testing.TB) *home {
	t.Helper()
	p := guardtest.New(t)
	p.Write("README.md", "start\n")
	p.Commit("Start")
	return &home{p, time.Now().Add(-48 * time.Hour).UTC().Truncate(time.Second)}
}

// fill puts the project's folder for DIR, and a later time for each NOW, or in milliseconds for each NOWMS.
func (h *home) fill(records string) string {
	parts := strings.Split(strings.ReplaceAll(records, "DIR", h.Dir), "NOW")
	for i := 1; i < len(parts); i++ {
		h.clock = h.clock.Add(2 * time.Second)
		if rest, ok := strings.CutPrefix(parts[i], "MS"); ok {
			parts[i] = fmt.Sprint(h.clock.UnixMilli()) + rest
		} else {
			parts[i] = h.clock.Format(time.RFC3339Nano) + parts[i]
		}
	}
	return strings.Join(parts, "")
}

// log appends records to a file below the home. A line that starts with a tab goes on with the one before.
func (h *home) log(name, records string) (path string) {
	path = h.Home + "/" + name
	before := ""
	if h.Exists(path) {
		before = h.Read(path)
	}
	h.Write(path, before+strings.TrimPrefix(strings.ReplaceAll(h.fill(records), "\n\t", ""), "\n"))
	return path
}

type tokens struct{ Input, Cached, Output int }

type task struct {
	ID, Session, Agent, Task, Summary, Result, Project, Branch string
	WaitedMS                                                   int64 `json:"waited_ms"`
	Intervention                                               bool
	Files                                                      []string
	Tokens                                                     tokens
	Models                                                     []struct {
		Model    string
		Requests int
		Cost     float64 `json:"cost_usd"`
	}
}

func (h *home) tasks() (tasks []task) {
	h.T.Helper()
	for line := range strings.Lines(h.Guard("export", "--all").Expect(0).Stdout) {
		tasks = append(tasks, task{})
		guardtest.Check(h.T, json.Unmarshal([]byte(line), &tasks[len(tasks)-1]))
	}
	return tasks
}

func (h *home) importHistory(args ...string) guardtest.Result {
	h.T.Helper()
	return h.Guard(append([]string{"import", "--history"}, args...)...).Expect(0)
}

func (h *home) hasTasks(prompts ...string) []task {
	h.T.Helper()
	var got []string
	tasks := h.tasks()
	for _, t := range tasks {
		got = append(got, t.Task)
	}
	if !slices.Equal(got, prompts) {
		h.T.Fatalf("the record has the tasks %q, want %q", got, prompts)
	}
	return tasks
}

// steps lists a task's commands with their statuses, its edits, and the facts of its result.
func (h *home) steps(t task) string {
	h.T.Helper()
	shown := guardtest.JSON[struct {
		Tasks []struct {
			Events []struct {
				Op, Line, Path, Note, Answer, Subagent string
				Status                                 *int
			}
			Evidence []struct{ Fact string }
		}
	}](h.Guard("show", t.ID, "--json").Expect(0)).Tasks[0]
	var steps, facts []string
	for _, e := range shown.Events {
		step := e.Line + e.Note
		if e.Path != "" {
			step = e.Op + " " + strings.TrimPrefix(e.Path, h.Dir+"/")
		}
		if e.Status != nil {
			step += fmt.Sprint("=", *e.Status)
		}
		if e.Answer != "" {
			step += " (" + e.Answer + ")"
		}
		if e.Subagent != "" {
			step += " (subagent)"
		}
		steps = append(steps, step)
	}
	for _, e := range shown.Evidence {
		facts = append(facts, e.Fact)
	}
	slices.Sort(facts)
	return strings.Join(steps, ", ") + " | " + strings.Join(facts, " ")
}

// holds compares the whole record with a line for each task.
func (h *home) holds(want ...string) {
	h.T.Helper()
	var got []string
	for _, t := range h.tasks() {
		var models []string
		for _, m := range t.Models {
			models = append(models, fmt.Sprint(m.Model, "×", m.Requests))
		}
		got = append(got, fmt.Sprintf("%s | %s | %s %v", t.Task, h.steps(t), strings.Join(models, " "), t.Tokens))
	}
	if !slices.Equal(got, want) {
		h.T.Errorf("the record holds\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// The rows of a log of Claude's. Their ids come from their times.

const row = `{"uuid":"NOW","timestamp":"NOW","cwd":"DIR","gitBranch":"main",`

func quoted(text string) string {
	encoded, _ := json.Marshal(text)
	return string(encoded)
}

func asks(prompt string) string {
	return row + `"type":"user","message":{"content":` + quoted(prompt) + "}}\n"
}

func replies(block string) string {
	return row + `"type":"assistant","message":{"id":"NOW","model":"opus","content":[` + block +
		`],"usage":{"input_tokens":60,"cache_read_input_tokens":40,"output_tokens":5}}}` + "\n"
}

func says(words string) string { return replies(`{"type":"text","text":` + quoted(words) + `}`) }

func uses(tool, input, result, more string) string {
	return replies(`{"type":"tool_use","id":"t","name":"`+tool+`","input":`+input+`}`) +
		row + more + `"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t",` + result + "}]}}\n"
}

func runs(line string, status int) string {
	return uses("Bash", `{"command":`+quoted(line)+`}`, fmt.Sprintf(`"is_error":%t,"content":"Exit code %d"`, status != 0, status), "")
}

func writes(name, text string) string {
	return uses("Write", `{"file_path":"DIR/`+name+`","content":`+quoted(text)+`}`, `"content":"done"`,
		`"toolUseResult":{"type":"create"},`)
}

func claudeLog(id string) string { return ".claude/projects/slug/" + id + ".jsonl" }
