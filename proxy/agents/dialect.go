package agents

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"guard/interceptors/files"
	"guard/interceptors/wording"
	"guard/proxy/agents/internal/argv"
	"guard/recorder/history/reported"
)

// payload is a hook's input in the dialect that Claude Code began. The others
// vary it a little, and guard's plugin for opencode speaks it too.
type payload struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Source     string `json:"source"`
	Prompt     string `json:"prompt"`
	Summary    string `json:"last_assistant_message"`
	// Model is a name, or in some versions an object.
	Model json.RawMessage `json:"model"`
	Again bool            `json:"stop_hook_active"`

	AgentID         string `json:"agent_id"`
	AgentType       string `json:"agent_type"`
	AgentTranscript string `json:"agent_transcript_path"`

	Tool         string          `json:"tool_name"`
	Call         string          `json:"tool_use_id"`
	ToolInput    json.RawMessage `json:"tool_input"`
	ToolResponse json.RawMessage `json:"tool_response"`
}

// sharedFields are those that several agents send, used or not.
const sharedFields = "hook_event_name session_id transcript_path cwd source prompt last_assistant_message model stop_hook_active " +
	"agent_id agent_type agent_transcript_path tool_name tool_use_id tool_input tool_response " +
	"permission_mode timestamp error reason trigger custom_instructions"

// vocabulary holds what the words of the dialect mean.
type vocabulary struct {
	events map[string]Kind
	fields map[string]bool
	tools  map[string]toolKind
}

// knownNames is one table for all agents, since one may call hooks by another's names. No two give one name two meanings.
var knownNames = sync.OnceValue(func() vocabulary {
	all := vocabulary{fields: map[string]bool{}, tools: map[string]toolKind{}, events: map[string]Kind{
		"SessionStart": SessionStart, "UserPromptSubmit": Prompt, "PreToolUse": BeforeTool, "PermissionRequest": Waiting,
		"PostToolUse": AfterTool, "PostToolUseFailure": AfterTool, "SubagentStart": SubagentStart, "SubagentStop": SubagentStop,
		"Stop": Stop, "StopFailure": Stop, "Interrupt": Interrupt, "SessionEnd": SessionEnd,
	}}
	for _, a := range adapters {
		f := a.facts()
		maps.Copy(all.events, f.events)
		for name := range strings.FieldsSeq(sharedFields + " " + f.fields) {
			all.fields[name] = true
		}
		f.tools.addTo(all.tools)
	}
	return all
})

// readPayload reads all of an event but its tool's input. An event that does not
// name itself is an error, unless unnamed gives its name.
func readPayload(raw []byte, unnamed string) (payload, Event, error) {
	var fields map[string]skipped
	if err := json.Unmarshal(raw, &fields); err != nil {
		return payload{}, sniff(raw), fmt.Errorf("the hook's payload is not a JSON object: %w", err)
	}
	p := reported.Lenient[payload](raw)
	if p.Event = cmp.Or(p.Event, unnamed); p.Event == "" {
		return p, Event{}, errors.New("the hook's payload names no event")
	}
	e := p.event()
	for name := range fields {
		if !knownNames().fields[name] {
			e.Unknown = append(e.Unknown, "field "+name)
		}
	}
	slices.Sort(e.Unknown)
	if e.Kind == BeforeTool && (e.Tool == "" || !filepath.IsAbs(e.Dir)) {
		return p, e, errors.New("the hook's payload names no tool, or no working directory")
	}
	return p, e, nil
}

// readEvent reads a whole event. See [Event.noteOpened] for openers.
func readEvent(raw []byte, unnamed, openers string) (payload, Event, error) {
	p, e, err := readPayload(raw, unnamed)
	if err == nil {
		err = e.readTool(p.ToolInput)
	}
	e.noteOpened(openers)
	return p, e, err
}

// noteOpened takes the tools that make the agent load nested instructions, though
// not for a file that is not there to be read.
func (e *Event) noteOpened(openers string) {
	if e.Kind == BeforeTool && argv.Listed(openers, e.Tool) && (len(e.Actions) > 0 || slices.ContainsFunc(e.Paths, files.IsRegular)) {
		e.Opens = e.Paths
	}
}

func (p payload) event() Event {
	e := Event{
		Kind: cmp.Or(knownNames().events[p.Event], Other), Name: p.Event, Conversation: p.Session, Dir: p.Cwd,
		Transcript: cmp.Or(p.AgentTranscript, p.Transcript), Tool: p.Tool, Call: p.Call, Summary: p.Summary,
		model: reported.Lenient[string](p.Model),
	}
	if p.AgentID != "" {
		e.Subagent = Subagent{p.AgentID, p.AgentType}
	}
	switch e.Kind {
	case SessionStart:
		e.TakesContext, e.Forgot = true, p.Source == "compact" || p.Source == "clear"
	case Prompt:
		e.TakesContext, e.Prompt, e.Continues = true, p.Prompt, strings.HasPrefix(p.Prompt, SentBackLead)
	case BeforeTool, AfterTool, SubagentStart:
		e.TakesContext = true
	case Other:
		if e.Forgot = p.Event == "PreCompact" || p.Event == "PostCompact"; !e.Forgot {
			e.Unknown = []string{"event " + p.Event}
		}
	}
	if p.AgentID != "" && (e.Kind == Prompt || e.Kind == Stop || e.Kind == Interrupt) {
		e.Kind, e.Prompt, e.Summary = Other, "", ""
	}
	if e.Kind == Stop || e.Kind == Interrupt {
		e.outcome = Outcome{Summary: e.Summary, Interrupted: e.Kind == Interrupt, Failed: p.Event == "StopFailure"}
		e.CanSendBack, e.StoppedBefore = e.Kind == Stop && !e.outcome.Failed, p.Again
	}
	return e
}

// skipped is a JSON value that is not kept.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

// sniff finds the event's name in a payload that is cut short or too large, so
// that a tool's huge output is not answered as a tool about to run.
func sniff(raw []byte) Event {
	stream := json.NewDecoder(bytes.NewReader(raw))
	if start, _ := stream.Token(); start != json.Delim('{') {
		return Event{}
	}
	for {
		var value json.RawMessage
		key, err := stream.Token()
		if err != nil || stream.Decode(&value) != nil {
			return Event{}
		}
		if name := reported.Lenient[string](value); key == "hook_event_name" && name != "" {
			return payload{Event: name}.event()
		}
	}
}

// reply is a hook's output. Each agent reads some of these fields.
type reply struct {
	Decision string         `json:"decision,omitempty"`
	Reason   string         `json:"reason,omitempty"`
	Message  string         `json:"systemMessage,omitempty"`
	Specific *specificReply `json:"hookSpecificOutput,omitempty"`
}

type specificReply struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

// texts returns what an event can carry of a reply: a refusal, or else context.
func (r Reply) texts(e Event) (refusal, context string) {
	switch {
	case r.Deny && (e.Kind == BeforeTool || e.Kind == ""):
		// Codex runs the tool if a refusal has no reason.
		return wording.Paragraphs(cmp.Or(r.Reason, "guard refused this."), r.Context), ""
	case !e.TakesContext:
		return "", ""
	case e.Kind == AfterTool:
		return "", wording.Paragraphs(r.Reason, r.Context)
	}
	return "", r.Context
}

func encodeReply(e Event, r Reply) []byte {
	switch refusal, context := r.texts(e); {
	case r.SendBack != "":
		return marshal(reply{Decision: "block", Reason: r.SendBack})
	case r.Tell != "":
		return marshal(reply{Message: r.Tell})
	case refusal != "":
		return marshal(reply{Specific: &specificReply{Event: "PreToolUse", Decision: "deny", Reason: refusal}})
	case context != "":
		return marshal(reply{Specific: &specificReply{Event: e.Name, Context: context}})
	}
	return nil
}

// marshal encodes a value that holds nothing which JSON cannot express.
func marshal[T any](value T) []byte {
	text, _ := json.Marshal(value)
	return text
}

// hookGroup is one element of an event's list in a settings or plugin file.
type hookGroup struct {
	Hooks []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Name      string `json:"name,omitempty"`
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int64  `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
	codexHandler
}

// plugin maps each event to its hooks, in a plugin of Claude Code's format.
type plugin map[string][]hookGroup

// newPlugin returns a plugin that runs command on these events.
func newPlugin(command string, events ...string) plugin {
	hooks := plugin{}
	for _, event := range events {
		handler := hookHandler{Type: "command", Command: command, Timeout: int64(HookTimeout.Seconds())}
		if event == "PreToolUse" {
			handler.OnFailure = "block"
		}
		hooks[event] = []hookGroup{{Hooks: []hookHandler{handler}}}
	}
	return hooks
}

func (hooks plugin) files() []file {
	return []file{
		{"plugin/.claude-plugin/plugin.json", `{"name":"guard","description":"Holds this session to the project's rules"}`},
		{"plugin/hooks/hooks.json", `{"hooks":` + string(marshal(hooks)) + `}`},
	}
}
