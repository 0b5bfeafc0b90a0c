package agents

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"strings"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/shell"
	"guard/proxy/agents/internal/argv"
	"guard/recorder/history/reported"
)

// editor is an editor's own agent, which calls the hooks in another agent's settings. All
// that is known of each comes from its makers' documents: none was run.
type editor struct {
	hookless
	name string
	// sends reports whether a payload is this editor's.
	sends func(p editorPayload, hook *Agent) bool
	// events maps its names for events to Claude Code's, where they differ.
	events map[string]string
	// tools lists its tools under the name of the one that they act like.
	tools map[string]string
	// namesMainAgent is set where agent_id does not tell of a subagent.
	namesMainAgent bool
	// flatReplies is set where a reply has Cursor's fields.
	flatReplies bool
	// nestsSendBack is set where the reply to a Stop goes into hookSpecificOutput.
	nestsSendBack bool
}

// deleteTool stands for a tool that deletes a file, which no command-line agent has.
const deleteTool = "Delete"

// editors is the one table of them. The first that knows a payload has sent it.
func editors() []editor {
	return []editor{{
		name: "cursor",
		sends: func(p editorPayload, _ *Agent) bool {
			return p.CursorVersion != "" || p.ConversationID != "" && p.Roots != nil
		},
		events: map[string]string{
			"sessionStart": "SessionStart", "sessionEnd": "SessionEnd", "beforeSubmitPrompt": "UserPromptSubmit", "stop": "Stop",
			"preToolUse": "PreToolUse", "postToolUse": "PostToolUse", "postToolUseFailure": "PostToolUseFailure",
			"subagentStart": "SubagentStart", "subagentStop": "SubagentStop", "preCompact": "PreCompact",
		},
		tools:       map[string]string{"Bash": "Shell", "Edit": "StrReplace", deleteTool: "Delete"},
		flatReplies: true,
	}, {
		name:           "trae",
		sends:          func(p editorPayload, _ *Agent) bool { return p.Roots != nil || p.ModelTool != "" },
		tools:          map[string]string{"Bash": "RunCommand", "Read": "LS", "Edit": "SearchReplace", deleteTool: "DeleteFile"},
		namesMainAgent: true,
	}, {
		name: "vscode", nestsSendBack: true,
		sends: func(p editorPayload, hook *Agent) bool {
			// Claude Code itself dates no payload.
			return p.EventCamel != "" || strings.Contains(p.Transcript, "copilot-chat") || p.Timestamp != nil && hook.adapter == adapter(claude{})
		},
		tools: map[string]string{
			"Bash":  "run_in_terminal runTerminalCommand send_to_terminal",
			"Write": "create_file createFile",
			"Edit":  "replace_string_in_file multi_replace_string_in_file insert_edit_into_file edit_notebook_file editFiles",
			"Read":  "read_file list_dir grep_search file_search", deleteTool: "deleteFile",
			"Task": "runSubagent manage_todo_list semantic_search get_errors get_terminal_output fetch_webpage create_directory",
		},
	}}
}

// editorArguments maps the editors' names for a tool's arguments to those of [reported.ToolInput].
func editorArguments() map[string]string {
	return map[string]string{
		"working_directory": "workdir", "cwd": "workdir", "workspaceFolder": "workdir", "contents": "content",
		"input": "patchText", "patch": "patchText", "target_file": "file_path", "target_notebook": "notebook_path",
	}
}

// editorPayload is what the editors add to Claude Code's dialect, or spell otherwise.
type editorPayload struct {
	payload
	EventCamel     string          `json:"hookEventName"`
	SessionCamel   string          `json:"sessionId"`
	ConversationID string          `json:"conversation_id"`
	CursorVersion  string          `json:"cursor_version"`
	Roots          []string        `json:"workspace_roots"`
	ModelTool      string          `json:"llm_tool_name"`
	Timestamp      json.RawMessage `json:"timestamp"`
	Status         string          `json:"status"`
}

// Caller returns the agent that has sent a payload to this one's installed hook: an editor's, or else this one.
func (a *Agent) Caller(payload []byte) *Agent {
	p := reported.Lenient[editorPayload](payload)
	for _, e := range editors() {
		if e.sends(p, a) {
			return &Agent{Name: e.name, Dialect: e.name, adapter: e}
		}
	}
	return a
}

// IsEditor reports whether the agent is an editor's own, which may read several
// files of hooks and so call guard twice for one event.
func (a *Agent) IsEditor() bool {
	_, is := a.adapter.(editor)
	return is
}

func (ed editor) decode(raw []byte) (Event, error) {
	if !json.Valid(raw) {
		return claude{}.decode(raw)
	}
	given := reported.Lenient[editorPayload](raw)
	p := given.payload
	p.Event = cmp.Or(ed.events[p.Event], p.Event, given.EventCamel)
	p.Session = cmp.Or(given.ConversationID, p.Session, given.SessionCamel)
	if p.Cwd == "" && len(given.Roots) > 0 {
		p.Cwd = given.Roots[0]
	} else if p.Cwd == "" {
		// An editor runs its hooks in the workspace, and the supervisor stays where the first of them ran.
		p.Cwd, _ = os.Getwd()
	}
	if ed.namesMainAgent {
		p.AgentID = ""
	}
	if p.Event == "Stop" {
		p.Event = cmp.Or(map[string]string{"aborted": "Interrupt", "error": "StopFailure"}[given.Status], p.Event)
	}
	_, e, err := readPayload(marshal(p), "")
	if err != nil || e.Kind != BeforeTool && e.Kind != AfterTool {
		return e, err
	}
	if ed.flatReplies && e.Kind == BeforeTool {
		e.TakesContext = false
	}
	return ed.readTool(e, p.ToolInput)
}

func (ed editor) readTool(e Event, input json.RawMessage) (Event, error) {
	own := e.Tool
	for like, names := range ed.tools {
		if argv.Listed(names, own) {
			e.Tool = like
		}
	}
	known := e.Tool != own || kindOfTool(own) != unknownTool
	for _, one := range eachFile(input) {
		if !known {
			e.Tool = actsLike(own, one)
		}
		if e.Tool == deleteTool {
			e.readDelete(reported.Lenient[reported.ToolInput](one))
		} else if err := e.readTool(one); err != nil {
			return e, err
		}
	}
	e.Tool = own
	return e, nil
}

// actsLike tells what a tool does by its arguments, since the editors add and rename
// tools without documenting them. An MCP server's arguments may mean anything.
func actsLike(tool string, input json.RawMessage) string {
	in, name := reported.Lenient[reported.ToolInput](input), strings.ToLower(tool)
	hasPath := cmp.Or(in.FilePath, in.FilePathCamel, in.NotebookPath, in.Path) != ""
	switch {
	case strings.HasPrefix(name, "mcp"):
	case strings.HasPrefix(strings.TrimSpace(cmp.Or(in.PatchText, reported.Lenient[string](input))), "*** Begin Patch"):
		return "apply_patch"
	case hasPath && strings.HasPrefix(name, "delete"):
		return deleteTool
	case hasPath && (in.Content != nil || in.Replacement != reported.Replacement{} || len(in.Edits) > 0):
		return "Edit"
	case !hasPath && in.Command != "":
		return "Bash"
	}
	return tool
}

// readDelete takes a delete of no path for one of the working directory, which no rule lets pass.
func (e *Event) readDelete(in reported.ToolInput) {
	path := files.Absolute(e.Dir, cmp.Or(in.FilePath, in.FilePathCamel, in.Path))
	if e.Paths = append(e.Paths, path); e.Kind == BeforeTool {
		e.Actions = append(e.Actions, interceptors.Action{
			Op: interceptors.Delete, Interceptor: interceptors.Hook, Path: path, Recursive: files.IsFolder(path),
		})
	}
}

// eachFile returns a tool's input in the usual spelling, once for each file that it lists.
func eachFile(input json.RawMessage) (inputs []json.RawMessage) {
	// Some send the input as a string of JSON.
	if text := reported.Lenient[string](input); json.Valid([]byte(text)) {
		input = []byte(text)
	}
	lists := reported.Lenient[struct {
		Replacements []json.RawMessage
		Files        []string
		FilePaths    []string `json:"file_paths"`
		// Task is what VS Code is to add to tasks.json, and run.
		Task struct {
			Command string
			Args    []string
		}
	}](input)
	inputs = lists.Replacements
	for _, path := range append(lists.Files, lists.FilePaths...) {
		inputs = append(inputs, marshal(map[string]string{"file_path": path}))
	}
	fields := reported.Lenient[map[string]json.RawMessage](input)
	switch {
	case len(inputs) > 0:
		return inputs
	case fields == nil:
		return []json.RawMessage{input}
	}
	if task := lists.Task; task.Command != "" {
		fields["command"] = marshal(strings.TrimSpace(task.Command + " " + shell.Join(task.Args)))
	}
	for theirs, value := range maps.Clone(fields) {
		if ours := editorArguments()[theirs]; ours != "" && fields[ours] == nil {
			fields[ours] = value
		}
	}
	return []json.RawMessage{marshal(fields)}
}

func (ed editor) encode(e Event, r Reply) []byte {
	if ed.nestsSendBack && r.SendBack != "" {
		return marshal(map[string]map[string]string{"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": r.SendBack}})
	}
	if !ed.flatReplies {
		return encodeReply(e, r)
	}
	type flat struct {
		Permission string `json:"permission,omitempty"`
		ToUser     string `json:"user_message,omitempty"`
		ToAgent    string `json:"agent_message,omitempty"`
		Context    string `json:"additional_context,omitempty"`
		SendBack   string `json:"followup_message,omitempty"`
	}
	switch refusal, context := r.texts(e); {
	case refusal != "":
		return marshal(flat{Permission: "deny", ToUser: refusal, ToAgent: refusal})
	case r.SendBack != "":
		return marshal(flat{SendBack: r.SendBack})
	case context != "":
		return marshal(flat{Context: context})
	}
	return nil
}
