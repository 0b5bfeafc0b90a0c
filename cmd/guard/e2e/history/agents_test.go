package history_test

import (
	"path/filepath"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

func TestRealAgentsImportWithTheModelsRequestsAndTokens(t *testing.T) {
	for _, name := range []string{"codex", "claude", "gemini", "opencode", "copilot", agenttest.OldCodex, agenttest.OldClaude} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			agent := agenttest.New(h.Project, name)
			prompts := work(h, agent)
			h.importHistory().Says(agent.Name)
			tasks := h.hasTasks(prompts...)
			for i, task := range tasks {
				checkUse(t, task, agent.Model, i == 0)
			}
			steps := h.steps(tasks[0])
			if !strings.HasPrefix(steps, "exit 3=3, create made.txt, echo inner=0 (subagent)") || !strings.HasSuffix(steps, "| finished") {
				t.Errorf("the first task has the steps %s", steps)
			}
			if first := tasks[0]; first.Summary != "all done" || len(first.Files) != 1 || first.Session != tasks[1].Session {
				t.Errorf("the first task is %+v, and the second in %s", first, tasks[1].Session)
			}

			agent.Model.On("guarded job", scripted.Run("echo guarded"))
			agent.Guard(agent.Resume("guarded job")...).Expect(0)
			h.importHistory().Says("nothing new", "1 task recorded by guard already")
			if after := h.tasks(); len(after) != len(tasks)+1 {
				t.Errorf("after a resume under guard, the record has %+v", after)
			}
		})
	}
}

// work takes an agent, without guard, through a subagent, a resume, and a fork where it has one.
func work(h *home, agent *agenttest.Agent) (prompts []string) {
	agent.Model.On("first job", scripted.Run("exit 3"), scripted.Write(h.Path("made.txt"), "one\ntwo\n"),
		scripted.Delegate("inner errand"), scripted.Await(), scripted.Say("all done"))
	agent.Model.On("inner errand", scripted.Run("echo inner"))
	agent.Model.On("second job", scripted.Run("echo second"))
	agent.Model.On("third job", scripted.Run("echo third"))
	agent.Run(agent.Headless("first job")...).Expect(0)
	agent.Run(agent.Resume("second job")...).Expect(0)
	var fork []string
	switch agent.Name {
	case "codex":
		logs, err := filepath.Glob(h.Home + "/.codex/sessions/*/*/*/*.jsonl")
		guardtest.Check(h.T, err)
		name := strings.TrimSuffix(logs[0], ".jsonl")
		fork = agent.Headless("third job", "fork", name[len(name)-36:])
	case "claude":
		fork = agent.Resume("third job", "--fork-session")
	case "opencode":
		fork = agent.Resume("third job", "--fork")
	default:
		return []string{"first job", "second job"}
	}
	agent.Run(fork...).Expect(0)
	return []string{"first job", "second job", "third job"}
}

func checkUse(t *testing.T, task task, model *scripted.Model, delegated bool) {
	t.Helper()
	sent, counted := 0, 0
	for _, r := range model.Requests() {
		if r.Prompt == task.Task || delegated && r.Prompt == "inner errand" {
			sent++
		} else if r.Prompt == "" {
			t.Errorf("a request belongs to no task: %s", r.News)
		}
	}
	for _, use := range task.Models {
		if counted += use.Requests; use.Model == "" {
			t.Errorf("%q has a model with no name", task.Task)
		}
	}
	want := tokens{sent * scripted.InputTokens, sent * scripted.CachedTokens, sent * scripted.OutputTokens}
	if sent == 0 || counted != sent || task.Tokens != want {
		t.Errorf("%q has %d requests and %v, want %d and %v", task.Task, counted, task.Tokens, sent, want)
	}
}
