package everywhere_test

import (
	"fmt"
	"strings"
	"testing"
)

// The payloads have the fields that each editor's documents give. No editor was run.
func TestEditorsAreToldByTheirPayloads(t *testing.T) {
	const claudeDenies = `"permissionDecision":"deny"`
	for _, editor := range []struct {
		name, common, start, prompt, before, stop, briefs, denies string
		// yarn and passing are commands; each of frozen changes a frozen file.
		yarn, passing string
		frozen        []string
	}{{
		name: "vscode", common: `"timestamp":"2026-02-09T10:30:00.000Z","cwd":"$DIR","session_id":"s","transcript_path":"/none.jsonl"`,
		start: "SessionStart", prompt: "UserPromptSubmit", before: "PreToolUse", stop: "Stop", briefs: "additionalContext", denies: claudeDenies,
		yarn:    `"run_in_terminal","tool_input":{"command":"yarn","explanation":"x","isBackground":false}`,
		passing: `"run_in_terminal","tool_input":{"command":"ls"}`,
		frozen: []string{
			`"editFiles","tool_input":{"files":["src/main.ts","frozen/a.txt"]}`,
			`"create_and_run_task","tool_input":{"workspaceFolder":"$DIR","task":{"type":"shell","command":"rm","args":["frozen/a.txt"]}}`,
			`"create_file","tool_input":{"filePath":"$DIR/frozen/b.txt","content":"b"}`,
			`"replace_string_in_file","tool_input":{"filePath":"$DIR/frozen/a.txt","oldString":"a","newString":"b"}`,
			`"multi_replace_string_in_file","tool_input":{"replacements":[{"filePath":"$DIR/frozen/a.txt","oldString":"a","newString":"b"}]}`,
			`"apply_patch","tool_input":{"input":"*** Begin Patch\n*** Delete File: frozen/a.txt\n*** End Patch\n"}`,
		},
	}, {
		name:   "cursor",
		common: `"conversation_id":"c","generation_id":"g","cursor_version":"2.4.7","workspace_roots":["$DIR"],"transcript_path":null`,
		start:  "sessionStart", prompt: "beforeSubmitPrompt", before: "preToolUse", stop: "stop", briefs: "additional_context",
		denies:  `"permission":"deny"`,
		yarn:    `"Shell","tool_input":{"command":"yarn","working_directory":"$DIR"}`,
		passing: `"Shell","tool_input":{"command":"ls","cwd":""}`,
		frozen: []string{
			`"Write","tool_input":{"file_path":"$DIR/frozen/a.txt","content":"b"}`,
			`"ApplyPatch","tool_input":"*** Begin Patch\n*** Delete File: frozen/a.txt\n*** End Patch\n"`,
			`"EditNotebook","tool_input":{"target_notebook":"frozen/a.ipynb","old_string":"a","new_string":"b"}`,
			`"delete_file","tool_input":{"target_file":"frozen/a.txt"}`,
			`"Delete","tool_input":{"file_path":"$DIR/frozen/a.txt"}`,
			`"Shell","tool_input":{"command":"rm a.txt","working_directory":"$DIR/frozen"}`,
		},
	}, {
		name: "trae", common: `"session_id":"s","cwd":"$DIR","workspace_roots":["$DIR"],"agent_id":"solo_coder","agent_type":"solo_coder"`,
		start: "SessionStart", prompt: "UserPromptSubmit", before: "PreToolUse", stop: "Stop", briefs: "additionalContext", denies: claudeDenies,
		yarn:    `"RunCommand","llm_tool_name":"RunCommand","tool_input":{"command":"yarn"}`,
		passing: `"RunCommand","llm_tool_name":"RunCommand","tool_input":{"command":"ls"}`,
		frozen: []string{
			`"Edit","llm_tool_name":"SearchReplace","tool_input":{"file_path":"$DIR/frozen/a.txt","old_string":"a","new_string":"b"}`,
			`"DeleteFile","tool_input":{"file_paths":["$DIR/frozen/a.txt"]}`,
		},
	}} {
		t.Run(editor.name, func(t *testing.T) {
			t.Parallel()
			p := shop(t)
			h := startHost(p)
			payload := func(name, fields string) string {
				return fmt.Sprintf(`{"hook_event_name":%q,%s%s}`, name, editor.common, fields)
			}
			tool := func(id int, call string) string {
				return payload(editor.before, fmt.Sprintf(`,"tool_use_id":"tool-%d","tool_name":%s`, id, call))
			}
			// Each event comes twice, as where the editor reads two files of hooks.
			h.call(payload(editor.start, ""), editor.briefs, "no-yarn")
			h.call(payload(editor.start, ""))
			for range 2 {
				h.call(payload(editor.prompt, `,"prompt":"tidy up"`))
			}
			for range 2 {
				h.call(tool(0, editor.yarn), editor.denies, "this repository uses pnpm")
			}
			h.call(tool(1, editor.passing))
			h.call("\ufeff" + tool(100, editor.passing))
			h.call(tool(101, `"mcp_redis_run","tool_input":{"command":"GET (a"}`))
			for i, call := range editor.frozen {
				h.call(tool(2+i, call), editor.denies, "it is frozen")
			}
			h.call(payload(editor.stop, `,"status":"completed"`))
			h.exit()
			all := tasks(p)
			if len(all) != 1 || all[0].Agent != editor.name || all[0].Task != "tidy up" || strings.Count(fmt.Sprint(all[0].Hooks), "no-yarn") != 1 {
				t.Errorf("the record has %+v", all)
			}
		})
	}
}
