package agents

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"guard/recorder"
)

// conversation feeds one agent's events and transcript to a Tracker.
type conversation struct {
	t *testing.T
	Tracker
	agent      *Agent
	path, text string
}

func converse(t *testing.T, agent string) *conversation {
	return &conversation{t: t, agent: Find(agent, nil), path: t.TempDir() + "/log.jsonl"}
}

func (c *conversation) event(name, fields string) Event {
	c.t.Helper()
	e, err := c.agent.Decode(fmt.Appendf(nil, `{"hook_event_name":%q,"cwd":"/p","transcript_path":%q%s}`, name, c.path, fields))
	if err != nil {
		c.t.Fatal(err)
	}
	c.Observe(e)
	return e
}

func (c *conversation) log(lines ...string) { c.logAt(time.Now(), lines...) }

func (c *conversation) logAt(at time.Time, lines ...string) {
	for _, line := range lines {
		c.text += fmt.Sprintf(`{"timestamp":%q,%s}`+"\n", at.Format(time.RFC3339Nano), line)
	}
	write(c.t, c.path, c.text)
}

func (c *conversation) ends(want Outcome) {
	c.t.Helper()
	if got := c.EndTask(); !reflect.DeepEqual(got, want) {
		c.t.Errorf("the task ended as %+v, want %+v", got, want)
	}
}

func codexTokens(total int) string {
	return fmt.Sprintf(`"payload":{"type":"token_count","info":{"total_token_usage":{"n":%d},`+
		`"last_token_usage":{"input_tokens":10,"cached_input_tokens":4,"output_tokens":1}}}`, total)
}

func TestCodexTasks(t *testing.T) {
	c := converse(t, "codex")
	c.log(codexTokens(1))
	c.event("SessionStart", `,"source":"resume"`)
	c.event("UserPromptSubmit", "")
	c.log(codexTokens(2), codexTokens(2), `"payload":{"type":"item_completed","item":{"command":["bash","-lc","make test"],"exit_code":2}}`)
	c.event("Interrupt", "")
	c.ends(Outcome{Tokens: recorder.Tokens{Input: 10, Cached: 4, Output: 1},
		Commands: []recorder.Ran{{Line: "make test", Status: 2}}, Interrupted: true})

	c.log(`"payload":{"type":"turn_aborted"}`)
	c.event("UserPromptSubmit", "")
	c.log(codexTokens(3))
	write(t, c.path, c.text+`{"torn`)
	c.event("Stop", `,"last_assistant_message":"done"`)
	c.ends(Outcome{Tokens: recorder.Tokens{Input: 10, Cached: 4, Output: 1}, Summary: "done"})
}

func TestALineThatIsLoggedLateGivesTheNextTaskOnlyItsTokens(t *testing.T) {
	for agent, c := range map[string]struct {
		lines  []string
		tokens recorder.Tokens
	}{
		"copilot": {lines: []string{`"type":"assistant.message","data":{"content":"half done"}`, `"type":"abort"`}},
		"codex":   {[]string{codexTokens(1), `"payload":{"type":"turn_aborted"}`}, recorder.Tokens{Input: 10, Cached: 4, Output: 1}},
	} {
		talk := converse(t, agent)
		talk.began = time.Now().Add(-time.Hour)
		talk.event("UserPromptSubmit", "")
		talk.event("Interrupt", "")
		talk.ends(Outcome{Interrupted: true})
		talk.event("UserPromptSubmit", "")
		talk.logAt(talk.began.Add(time.Minute), c.lines...)
		talk.ends(Outcome{Tokens: c.tokens})

		talk.event("UserPromptSubmit", "")
		talk.log(c.lines[1])
		talk.ends(Outcome{Interrupted: true})
	}
}

func TestClaudeCountsEachMessageOnce(t *testing.T) {
	c := converse(t, "claude")
	c.event("UserPromptSubmit", "")
	message := `"type":"assistant","message":{"id":"m","usage":{"input_tokens":1,"cache_creation_input_tokens":2,"cache_read_input_tokens":4,"output_tokens":%d}}`
	c.log(fmt.Sprintf(message, 1), fmt.Sprintf(message, 9),
		`"type":"user","message":{"content":[{"type":"text","text":"[Request interrupted by user]"}]}`)
	c.ends(Outcome{Tokens: recorder.Tokens{Input: 7, Cached: 4, Output: 9}, Interrupted: true})
}

func TestExitStatuses(t *testing.T) {
	for _, c := range []struct {
		agent, event, tool, fields string
		want                       []recorder.Ran
	}{
		{"claude", "PostToolUse", "Bash", `"tool_response":{}`, []recorder.Ran{{Line: "x", Status: 0}}},
		{"claude", "PostToolUse", "Bash", `"tool_response":{"backgroundTaskId":"b"}`, nil},
		{"claude", "PostToolUseFailure", "Bash", `"error":"Exit code 3\nhi"`, []recorder.Ran{{Line: "x", Status: 3}}},
		{"gemini", "AfterTool", "run_shell_command", `"tool_response":{"llmContent":"Output: hi\nExit Code: 3\nProcess Group PGID: 1"}`,
			[]recorder.Ran{{Line: "x", Status: 3}}},
		{"gemini", "AfterTool", "run_shell_command", `"tool_response":{"llmContent":"Output: hi\nProcess Group PGID: 1"}`, []recorder.Ran{{Line: "x", Status: 0}}},
		{"gemini", "AfterTool", "run_shell_command", `"tool_response":{"llmContent":"Command was cancelled"}`, nil},
		{"opencode", "PostToolUse", "bash", `"exit_code":3`, []recorder.Ran{{Line: "x", Status: 3}}},
		{"copilot", "PostToolUse", "Bash", `"tool_result":{"text_result_for_llm":"<shellId: 0 completed with exit code 3>"}`,
			[]recorder.Ran{{Line: "x", Status: 3}}},
	} {
		talk := converse(t, c.agent)
		talk.event(c.event, fmt.Sprintf(`,"tool_name":%q,"tool_input":{"command":"x"},%s`, c.tool, c.fields))
		talk.ends(Outcome{Commands: c.want})
	}
}

func TestCodexIsOwedABriefingThatItDoesNotHold(t *testing.T) {
	c := converse(t, "codex")
	owed := func(source string) bool {
		return c.agent.Owed(c.event("SessionStart", `,"source":"`+source+`"`), "be <brief>\n", true) != ""
	}
	got := []bool{owed("startup")}
	c.log(`"payload":{"type":"message","content":[{"text":"be <brief>"}]}`)
	got = append(got, owed("resume"), owed("compact"))
	c.log(`"type":"compacted"`)
	if got = append(got, owed("resume")); !reflect.DeepEqual(got, []bool{true, false, true, true}) {
		t.Errorf("owed at the start, on resume, on compaction, and on resume after it: %v", got)
	}
}

func TestCodexWorkdirIsAppliedOnce(t *testing.T) {
	// An older version reports the session's folder, and a newer one the command's.
	for sessionDir, want := range map[string]string{"/p": "/p/p", "/": "/p"} {
		c := converse(t, "codex")
		c.log(`"payload":{"cwd":"`+sessionDir+`"}`, `"payload":{"type":"function_call","call_id":"c1","arguments":"{\"workdir\":\"p\"}"}`,
			`"padding":"`+strings.Repeat("x", 100<<10)+`"`)
		e := c.event("PreToolUse", `,"tool_name":"Bash","tool_use_id":"c1","tool_input":{"command":"ls"}`)
		if got := e.Actions[0].Dir; got != want {
			t.Errorf("in a session at %s the command runs in %s, want %s", sessionDir, got, want)
		}
	}
}

func TestClaudesModelsAndCosts(t *testing.T) {
	c := converse(t, "claude")
	cost := `{"type":"cost-state","modelUsage":{"big[1m]":{"costUSD":%g}}}` + "\n"
	c.text = fmt.Sprintf(cost, 1.0)
	c.log()
	c.event("SessionStart", `,"source":"resume"`)
	c.event("UserPromptSubmit", "")
	message := `"type":"assistant","message":{"id":"m","model":"big","usage":{"input_tokens":5,"output_tokens":%d}}`
	c.log(fmt.Sprintf(message, 1), fmt.Sprintf(message, 3))
	c.text += fmt.Sprintf(cost, 1.25)
	c.log()
	c.ends(Outcome{Tokens: recorder.Tokens{Input: 5, Cached: 0, Output: 3}, Models: []recorder.ModelUse{
		{Model: "big", Tokens: recorder.Tokens{Input: 5, Cached: 0, Output: 1}, Requests: 1},
		{Model: "big", Tokens: recorder.Tokens{Output: 2}}, {Model: "big", CostUSD: 0.25},
	}})
}

func TestOpencodesModelsAndCosts(t *testing.T) {
	c := converse(t, "opencode")
	c.event("Stop", `,"models":[{"model":"big","tokens":{"input":10,"cached":4,"output":1},"requests":1,"costUSD":0.5}]`)
	tokens := recorder.Tokens{Input: 10, Cached: 4, Output: 1}
	c.ends(Outcome{Tokens: tokens, Models: []recorder.ModelUse{{Model: "big", Tokens: tokens, Requests: 1, CostUSD: 0.5}}})
}

func TestAFirstPromptIsOwedTheBriefingWhereNoStartIsAnnounced(t *testing.T) {
	for agent, want := range map[string]bool{"codex": true, "gemini": true, "opencode": true, "claude": false, "copilot": false} {
		c := converse(t, agent)
		prompt := c.event("UserPromptSubmit", "")
		if first, later := c.agent.Owed(prompt, "text", true) != "", c.agent.Owed(prompt, "text", false) != ""; first != want || later {
			t.Errorf("%s: owed at the first prompt: %v, at a later one: %v", agent, first, later)
		}
	}
}
