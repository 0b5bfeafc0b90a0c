package history_test

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestClaudesRejectionsInterruptsAndNotices(t *testing.T) {
	const no = `"is_error":true,"content":"The user doesn't want to proceed with this tool use."`
	stop := asks("[Request interrupted by user for tool use]")
	h := newHome(t)
	h.log(claudeLog("a"), asks("<command-name>/model</command-name>")+asks("<local-command-stdout>Set</local-command-stdout>")+
		asks("<ide_opened_file>a.go</ide_opened_file>\ntidy up")+uses("Bash", `{"command":"rm x"}`, no, "")+stop+
		asks("wait for it")+uses("Bash", `{"command":"sleep 9"}`, no,
		`"toolDenialKind":"user-rejected","toolCallEnded":"stopped_during_run",`)+stop+
		asks("<command-message>m</command-message><command-name>/review</command-name><command-args>src</command-args>")+
		uses("Edit", `{"file_path":"DIR/a.go","old_string":"a","new_string":"b"}`, `"is_error":true,"content":"not found"`, "")+
		uses("Bash", `{"command":"serve"}`, `"content":""`, `"toolUseResult":{"backgroundTaskId":"b"},`)+says("started")+
		asks("<task-notification>ended</task-notification>")+asks("Stop hook feedback: go on")+`
	`+row+`"type":"assistant","message":{"id":"m","model":"opus","content":[{"type":"thinking"}],
	"usage":{"input_tokens":100,"output_tokens":1}}}
`+row+`"type":"assistant","message":{"id":"m","model":"opus","content":[{"type":"text"}],"usage":{"input_tokens":100,"output_tokens":9}}}
`+row+`"type":"assistant","message":{"id":"s","model":"<synthetic>","content":[{"type":"text","text":"No response requested."}]}}
`)
	// Older versions put a subagent's log beside the session's.
	h.log(claudeLog("agent-1"), strings.ReplaceAll(asks("look")+runs("ls", 0), `"cwd"`, `"isSidechain":true,"sessionId":"a","cwd"`))
	h.importHistory().Says("3 tasks in 1 session", "1 rejection, 1 interrupt")
	h.holds("tidy up | rm x (no) | declined | opus×1 {100 40 5}",
		"wait for it | sleep 9 | interrupted | opus×1 {100 40 5}",
		"/review src | serve, ls=0 (subagent) | finished | opus×5 {500 160 29}")
}

func TestAPlanAcceptedIntoANewSessionIsNoRejection(t *testing.T) {
	plan := uses("ExitPlanMode", `{}`, `"is_error":true,"content":"The user doesn't want to proceed with this tool use."`, "")
	stop := asks("[Request interrupted by user for tool use]")
	h := newHome(t)
	h.log(claudeLog("accepted"), asks("plan it")+plan+stop+asks("<command-name>/clear</command-name>"))
	h.log(claudeLog("answered"), asks("plan more")+plan+says("as you say"))
	h.importHistory()
	h.holds("plan it |  | finished | opus×1 {100 40 5}", "plan more | ExitPlanMode (no) | declined finished | opus×2 {200 80 10}")

	h.log(claudeLog("accepted"), asks("another way")+says("done"))
	h.importHistory()
	if !h.tasks()[0].Intervention {
		t.Error("the session went on, so its plan had been rejected")
	}
}

func TestWaitingForAPersonIsNotTheAgentsTime(t *testing.T) {
	h := newHome(t)
	slowly := func(call string) string {
		request, result, _ := strings.Cut(call, "\n")
		request = h.fill(request)
		h.clock = h.clock.Add(time.Hour)
		return request + "\n" + h.fill(result)
	}
	for i, call := range []string{
		writes("a.go", "a"), uses("ExitPlanMode", `{}`, `"content":"approved"`, ""),
		uses("Bash", `{"command":"rm x"}`, `"is_error":true,"content":"The user doesn't want to"`, ""),
		runs("make", 0), uses("Agent", `{}`, `"content":"found"`, ""),
	} {
		h.log(claudeLog("a"), h.fill(asks(fmt.Sprint("task ", i)))+slowly(call)+writes("quick.go", "a")+says("done"))
	}
	h.importHistory()
	var minutes []int64
	for _, task := range h.tasks() {
		minutes = append(minutes, task.WaitedMS/60_000)
	}
	if want := []int64{60, 60, 60, 0, 0}; !slices.Equal(minutes, want) {
		t.Errorf("the tasks waited %v minutes, want %v", minutes, want)
	}
}

func TestAForkOfClaudesCountsOnceWhicheverIsReadFirst(t *testing.T) {
	for _, order := range [][]string{{"parent", "fork"}, {"fork", "parent"}} {
		h := newHome(t)
		total := func(usd float64) string {
			return fmt.Sprintf(`{"type":"cost-state","modelUsage":{"opus[1m]":{"costUSD":%g}}}`+"\n", usd)
		}
		shared := h.fill(asks("first") + runs("ls", 0) + says("done"))
		logs := map[string]string{"parent": shared + total(2), "fork": shared + asks("second") + says("done") + total(3)}
		for _, name := range order {
			h.log(claudeLog(name), logs[name])
			h.importHistory()
		}
		h.holds("first | ls=0 | finished | opus×2 {200 80 10}", "second |  | finished | opus×1 {100 40 5}")
		if tasks := h.tasks(); math.Abs(tasks[0].Models[0].Cost-2)+math.Abs(tasks[1].Models[0].Cost-1) > 1e-9 {
			t.Errorf("%v: the costs are %v and %v", order, tasks[0].Models, tasks[1].Models)
		}
	}
}

func codexLine(kind, payload string) string {
	return `{"timestamp":"NOW","type":"` + kind + `","payload":{` + payload + "}}\n"
}

func codexCount(requests int) string {
	return codexLine("event_msg", fmt.Sprintf(`"type":"token_count","info":{"total_token_usage":{"input_tokens":%d},`+
		`"last_token_usage":{"input_tokens":100,"cached_input_tokens":40,"output_tokens":5}}`, 100*requests))
}

func codexCall(name, arguments, output string) string {
	return codexLine("response_item", `"type":"function_call","call_id":"c","name":"`+name+`","arguments":`+quoted(arguments)) +
		codexLine("response_item", `"type":"function_call_output","call_id":"c","output":`+quoted(output))
}

func codexTurn(id, prompt string) string {
	return codexLine("event_msg", `"type":"task_started","turn_id":"`+id+`"`) + codexLine("turn_context", `"model":"gpt"`) +
		codexLine("response_item", `"type":"message","role":"user","content":[{"text":"# AGENTS.md instructions"}]`) +
		codexLine("event_msg", `"type":"user_message","message":`+quoted(prompt))
}

func TestCodexsOlderFormats(t *testing.T) {
	id := func(n int) string { return fmt.Sprintf("019d0000-%04d-7000-8000-000000000000", n) }
	meta := func(n int, more string) string { return codexLine("session_meta", `"id":"`+id(n)+`","cwd":"DIR"`+more) }
	complete := codexLine("event_msg", `"type":"task_complete"`)
	h := newHome(t)
	first := codexTurn(id(2), "first") +
		codexCall("shell", `{"command":["bash","-lc","go test"]}`, `{"output":"","metadata":{"exit_code":1}}`) + codexCount(1) +
		codexCount(1) +
		codexCall("shell", `{"command":["apply_patch","*** Begin Patch\n*** Add File: a.go\n+a\n*** End Patch"]}`,
			`{"metadata":{"exit_code":0}}`) +
		codexCall("exec_command", `{"cmd":"go test"}`, "Process running with session ID 7\nOutput:\n") +
		codexCall("write_stdin", `{"session_id":7}`, "Process exited with code 0\nOutput:\n") + codexCount(2) + complete
	h.log(".codex/archived_sessions/rollout-1.jsonl", meta(1, "")+first)
	h.log(".codex/sessions/2026/01/02/rollout-3.jsonl", meta(3, "")+meta(1, "")+first+
		codexTurn(id(4), "# Context from my IDE setup:\n\n## My request for Codex:\nsecond")+
		codexCall("shell_command", `{"command":"rm a.go"}`, "exec command rejected by user")+codexCount(3)+
		codexLine("response_item", `"type":"custom_tool_call","name":"exec","input":"await tools.exec_command({cmd:\"sleep 9\"})"`)+
		codexCount(4)+
		codexLine("event_msg", `"type":"turn_aborted","reason":"interrupted"`))
	h.log(".codex/sessions/2026/01/02/rollout-5.jsonl",
		meta(5, `,"source":{"subagent":{"thread_spawn":{"parent_thread_id":"`+id(3)+`"}}}`)+meta(1, "")+first+codexTurn(id(6), "inner")+
			codexCall("shell_command", `{"command":"ls"}`, "Exit code: 0\nOutput:\n")+codexCount(3)+complete)
	h.log(".codex/sessions/rollout-bare.jsonl", `
{"id":"bare","timestamp":"NOW"}
{"type":"message","role":"user","content":[{"text":"<environment_context><cwd>DIR</cwd></environment_context>"}]}
{"type":"message","role":"user","content":[{"text":"third"}]}
{"type":"message","role":"assistant","content":[{"text":"done"}]}
`)
	h.importHistory()
	h.holds("first | go test=1, create a.go, go test=0 | check-passed finished | gpt×2 {200 80 10}",
		"second | rm a.go (no), sleep 9, ls=0 (subagent) | declined interrupted | gpt×3 {300 120 15}",
		"third |  | finished |  {0 0 0}")
}

func TestGeminisDocumentsAndRejections(t *testing.T) {
	const used = `"type":"gemini","timestamp":"NOW","model":"pro","tokens":{"input":100,"cached":40,"output":3,"thoughts":2}`
	h := newHome(t)
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(h.Dir)))
	h.log(".gemini/tmp/"+hash+"/chats/session-1.json", `{"sessionId":"one","projectHash":"`+hash+`","messages":[
{"id":"1","timestamp":"NOW","type":"user","content":"first"},
{"id":"2",`+used+`,"toolCalls":[{"id":"a","name":"run_shell_command","args":{"command":"nope"},"status":"success","result":[
{"functionResponse":{"response":{"output":"Output: x\nExit Code: 127\nSignal: 0\nBackground PIDs: (none)\nProcess Group PGID: 1"}}}]},
{"id":"b","name":"replace","args":{"file_path":"a.go"},"status":"success","result":[{"functionResponse":{}}]}]},
{"id":"3",`+used+`,"content":"done"}]}`)
	h.log(".gemini/tmp/app/.project_root", "DIR")
	h.log(".gemini/tmp/app/chats/session-2.jsonl", `
{"sessionId":"two"}
{"id":"4","timestamp":"NOW","type":"user","content":[{"text":"second"}]}
{"id":"5",`+used+`}
{"id":"5",`+used+`,"toolCalls":[{"id":"c","name":"run_shell_command","args":{"command":"rm x"},"status":"scheduled"}]}
{"id":"6","timestamp":"NOW","type":"user","content":[{"functionResponse":{"id":"c",
	"response":{"error":"Tool \"run_shell_command\" was canceled by the user."}}}]}
{"id":"7","timestamp":"NOW","type":"user","content":[{"text":"third"}]}
{"id":"8",`+used+`,"toolCalls":[{"id":"d","name":"run_shell_command","args":{"command":"sleep 9"},"status":"success",
	"result":[{"functionResponse":{"response":{"output":"Command cancelled by user."}}}]}]}
`)
	h.importHistory()
	h.holds("first | nope=127, modify a.go | finished | pro×2 {200 80 10}",
		"second | rm x (no) | declined | pro×1 {100 40 5}", "third | sleep 9 | interrupted | pro×1 {100 40 5}")
}

func TestOpencodesTreeOfFiles(t *testing.T) {
	const storage = ".local/share/opencode/storage/"
	h := newHome(t)
	message := func(id, fields string, parts ...string) {
		h.log(storage+"message/s/"+id+".json", `{"id":"`+id+`","time":{"created":NOWMS},`+fields+`}`)
		for i, part := range parts {
			h.log(fmt.Sprint(storage, "part/", id, "/", i, ".json"), part)
		}
	}
	const used = `"role":"assistant","modelID":"m","cost":0.5,"tokens":{"input":60,"output":5,"cache":{"read":40}}`
	message("0", `"role":"user"`, `{"type":"text","text":"copied by a fork"}`)
	h.log(storage+"session/p/s.json", `{"id":"s","directory":"DIR","time":{"created":NOWMS}}`)
	message("1", `"role":"user"`, `{"type":"text","text":"first"}`, `{"type":"text","text":"a file's text","synthetic":true}`)
	message("2", used, `{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"false"},"metadata":{"exit":1}}}`,
		`{"type":"tool","tool":"write","state":{"status":"error","input":{"filePath":"DIR/a"},
	"error":"The user rejected permission to use"}}`)
	message("3", `"role":"user"`, `{"type":"text","text":"second"}`)
	message("4", `"role":"assistant","error":{"name":"MessageAbortedError"}`)
	h.importHistory()
	h.holds("first | false=1, modify a (no) | declined | m×1 {100 40 5}", "second |  | interrupted |  {0 0 0}")
	if first := h.tasks()[0]; first.Models[0].Cost != 0.5 || len(first.Files) > 0 {
		t.Errorf("the first task is %+v", first)
	}
}

func TestCopilotsTotalsAndRejections(t *testing.T) {
	line := func(kind, data string) string {
		return `{"type":"` + kind + `","id":"NOW","timestamp":"NOW","data":{` + data + "}}\n"
	}
	total := func(requests int) string {
		return line("session.shutdown", fmt.Sprintf(`"modelMetrics":{"m":{"usage":{"inputTokens":%d,"cacheReadTokens":%d}}}`,
			100*requests, 40*requests))
	}
	runs := func(command string) string {
		return line("assistant.message", `"model":"m","outputTokens":5,"toolRequests":[{}]`) +
			line("tool.execution_start", `"toolCallId":"c","toolName":"bash","arguments":{"command":"`+command+`"}`)
	}
	h := newHome(t)
	h.log(".copilot/session-state/s/events.jsonl", line("session.start", `"context":{"cwd":"DIR"}`)+
		line("user.message", `"content":"first"`)+runs("false")+
		line("tool.execution_complete", `"toolCallId":"c","success":true,"result":{"content":"<exited with exit code 1>"}`)+runs("rm x")+
		line("permission.completed", `"toolCallId":"c","result":{"kind":"denied-interactively-by-user"}`)+line("abort", "")+total(2)+
		line("user.message", `"content":"second"`)+line("user.message", `"content":"a notice","source":"system"`)+
		runs("sleep 9")+line("abort", "")+total(3))
	h.importHistory()
	h.holds("first | false=1, rm x (no) | declined | m×2 {200 80 10}", "second | sleep 9 | interrupted | m×1 {100 40 5}")
}
