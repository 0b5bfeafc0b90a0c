package agents

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"
	"syscall"

	"guard/interceptors/wording"
	"guard/recorder/history/reported"
)

// claudeStream is the Model Context Protocol, over which claude mcp serve offers its tools to another program's model.
type claudeStream struct{}

func (claude) stream() Stream { return claudeStream{} }

func (c claude) hidesTools(args []string) bool { return c.serves(c.parse(Invocation{Args: args})) }

const mcpCall = "tools/call"

func (claudeStream) FromAgent() bool { return false }

func (claudeStream) Cancelled(m Message) json.RawMessage {
	if m.Method != "notifications/cancelled" {
		return nil
	}
	return reported.Lenient[struct{ RequestID json.RawMessage }](m.Params).RequestID
}

func (claudeStream) Call(request Message) StreamCall {
	if request.Method != mcpCall {
		return nil
	}
	params := reported.Lenient[mcpParams](request.Params)
	// A host may use an id again, and the session takes each for one call.
	return &claudeCall{payload: payload{Tool: params.Name, ToolInput: params.Arguments, Call: rand.Text()}}
}

type mcpParams struct {
	Name      string          `json:"name"`
	Arguments json.RawMessage `json:"arguments"`
}

type mcpResult struct {
	Content []mcpText `json:"content"`
	IsError bool      `json:"isError"`
}

type mcpText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func mcpOutcome(response Message) (text string, failed bool) {
	result := reported.Lenient[mcpResult](response.Result)
	if len(result.Content) > 0 {
		text = result.Content[0].Text
	}
	return text, result.IsError || response.Result == nil
}

type claudeCall struct {
	payload payload
	// context is what the first hook had to tell the model.
	context string
}

func (c *claudeCall) Before(ask func(Message) Message) []byte {
	c.payload.Event, c.payload.Cwd = "PreToolUse", claudeWorkdir(ask)
	return marshal(c.payload)
}

// claudeWorkdir returns where Claude's tools work. That follows each cd, while its process stays
// where it is. Only its errors tell: the one for reading a folder has the whole path.
func claudeWorkdir(ask func(Message) Message) string {
	text, _ := mcpOutcome(ask(Message{Method: mcpCall, Params: marshal(mcpParams{"Read", []byte(`{"file_path":"."}`)})}))
	if _, quoted, _ := strings.Cut(text, "'"); strings.HasPrefix(text, "EISDIR") && filepath.IsAbs(quoted) {
		return strings.TrimSuffix(quoted, "'")
	}
	// The folder has gone, so the best guess is where Claude began.
	dir, _ := syscall.Getwd()
	return dir
}

func claudeReply(output []byte) specificReply {
	return *cmp.Or(reported.Lenient[reply](output).Specific, &specificReply{})
}

func (c *claudeCall) Judged(output []byte) string {
	c.context = claudeReply(output).Context
	return claudeReply(output).Reason
}

func (*claudeCall) Refusal(reason string) Message {
	return Message{Result: marshal(mcpResult{Content: []mcpText{{"text", reason}}, IsError: true})}
}

func (*claudeCall) HostWrites() string { return "" }

func (c *claudeCall) After(response Message) []byte {
	after := struct {
		payload
		Error string `json:"error,omitempty"`
	}{payload: c.payload}
	text, failed := mcpOutcome(response)
	if after.Event = "PostToolUse"; failed {
		after.Event, after.Error = "PostToolUseFailure", text
	} else if json.Valid([]byte(text)) {
		after.ToolResponse = []byte(text)
	}
	return marshal(after)
}

func (c *claudeCall) Amended(response Message, output []byte) (Message, bool) {
	context := wording.Paragraphs(c.context, claudeReply(output).Context)
	if context == "" {
		return response, false
	}
	result := reported.Lenient[map[string]json.RawMessage](response.Result)
	if result == nil {
		return response, false
	}
	result["content"] = marshal(append(reported.Lenient[[]json.RawMessage](result["content"]), marshal(mcpText{"text", context})))
	response.Result = marshal(result)
	return response, true
}
