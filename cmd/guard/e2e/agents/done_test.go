package agents_test

import (
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/scripted"
)

const doneGate = `[done]
checks   = ["cat state.txt; grep -q good state.txt"]
attempts = 2
`

// countedAsOne fails unless the task has the tokens of each request that the model got for these prompts.
func (w workshop) countedAsOne(t task, prompts ...string) {
	w.T.Helper()
	want := 0
	for _, r := range w.agent.Model.Requests() {
		for _, prompt := range prompts {
			if r.Prompt == prompt {
				want += scripted.InputTokens
			}
		}
	}
	if t.Tokens.Input != want {
		w.T.Errorf("%q has %d input tokens, want %d", t.Task, t.Tokens.Input, want)
	}
}

func TestDoneGateSendsBack(t *testing.T) {
	each(t, []string{"codex", "claude", "gemini", "copilot"}, func(t *testing.T, w workshop) {
		w.setUp()
		w.Write(".guard/policy.toml", doneGate)
		w.Guard("trust").Expect(0)
		w.agent.Model.On("make it work", scripted.Run("echo FAULT-one > state.txt"))
		w.agent.Model.On("FAULT-one\n", scripted.Run("echo good > state.txt"))
		w.agent.Guard(w.agent.Headless("make it work")...).Expect(0)
		w.holds("state.txt", "good\n")
		mended := w.task("make it work")
		if mended.Result != "success" || mended.hits() != "done-check/hook=1" {
			t.Errorf("%+v", mended)
		}
		w.countedAsOne(mended, "make it work", "FAULT-one\n")

		w.agent.Model.On("give up", scripted.Run("echo FAULT-two > state.txt"))
		w.agent.Guard(w.agent.Headless("give up")...).Expect(1).Says("the task is not done", "after 2 attempts")
		requests := w.agent.Model.Requests()
		if told := requests[len(requests)-1].Text; !strings.Contains(told, "attempt 2 of 2") || strings.Contains(told, "attempt 3 of") {
			t.Errorf("not sent back twice: %s", told[max(0, len(told)-1500):])
		}
		failed := w.task("give up")
		if tasks := strings.Count(w.Guard("export").Stdout, "\n"); failed.Result != "failed" || tasks != 2 {
			t.Errorf("%d tasks; %+v", tasks, failed)
		}
		w.countedAsOne(failed, "give up")
	})
}

func TestDoneGateDecidesWhereItCannotSendBack(t *testing.T) {
	w := newWorkshop(t, "opencode")
	w.Write(".guard/policy.toml", doneGate)
	w.Guard("trust").Expect(0)
	w.agent.Model.On("give up", scripted.Run("echo bad > state.txt"))
	w.agent.Guard(w.agent.Headless("give up")...).Expect(1).Says("the task is not done")
	if task := w.task("give up"); task.Result != "failed" {
		t.Errorf("%+v", task)
	}
}

func TestOwnStopHookKeepsOneTask(t *testing.T) {
	each(t, []string{"codex", "claude", "gemini", "copilot"}, func(t *testing.T, w workshop) {
		w.Write(w.Bin+"/again", "#!/bin/sh\ncat >/dev/null; echo >>"+w.Base+"/stops\n"+
			"[ $(wc -l <"+w.Base+`/stops) -gt 2 ] || echo '{"decision":"block","reason":"once more"}'`+"\n")
		handlers := `[{"hooks":[{"type":"command","command":"` + w.Bin + `/again"}]}]`
		var flags []string
		switch w.agent.Name {
		case "codex":
			w.Write(w.Home+"/.codex/hooks.json", `{"hooks":{"Stop":`+handlers+`}}`)
			flags = []string{"--dangerously-bypass-hook-trust"}
		case "claude":
			flags = []string{"--settings", `{"hooks":{"Stop":` + handlers + `}}`}
		case "gemini":
			w.Write(".gemini/settings.json", `{"hooks":{"AfterAgent":`+handlers+`}}`)
		case "copilot":
			w.Write(w.Home+"/.copilot/hooks/again.json", `{"version":1,"hooks":{"agentStop":[{"type":"command","bash":"`+w.Bin+`/again"}]}}`)
		}
		w.setUp()
		w.agent.Model.On("first step", scripted.Run("echo 1 > first.txt"))
		w.agent.Model.On("once more", scripted.Run("echo 1 >> more.txt"))
		w.agent.Guard(w.agent.Headless("first step", flags...)...).Expect(0)
		w.holds("more.txt", "1\n1\n")
		task := w.task("first step")
		if len(task.Files) != 2 {
			t.Errorf("%+v", task)
		}
		w.countedAsOne(task, "first step", "once more")
	})
}
