package agents

import (
	"encoding/json"
	"strconv"
)

// Message is one of JSON-RPC.
type Message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

// Line returns the message as it travels.
func (m Message) Line() []byte {
	m.Version = "2.0"
	return append(marshal(m), '\n')
}

// IDKey is the same for each spelling of an id, since a response need not keep its request's.
func IDKey(id json.RawMessage) string {
	var text string
	if json.Unmarshal(id, &text) == nil {
		return strconv.Quote(text)
	}
	number, _ := strconv.ParseFloat(string(id), 64)
	return strconv.FormatFloat(number, 'g', -1, 64)
}

// Stream says how tool calls show between a host and an agent that is [Agent.Relayed]. A call is a
// request from one of the two, which the other carries out.
type Stream interface {
	// FromAgent reports whether the agent makes the calls.
	FromAgent() bool
	// Call returns the tool call that a request is, or nil.
	Call(request Message) StreamCall
	// Cancelled returns the id of the call that a message takes back, or nil.
	Cancelled(m Message) json.RawMessage
}

// StreamCall is one tool call in a [Stream].
type StreamCall interface {
	// Before returns the payload that the agent's hook would have sent. ask puts a request of guard's own to the side that does the work.
	Before(ask func(Message) Message) []byte
	// Judged takes the hook's output, and returns the reason of a refusal, or "".
	Judged(output []byte) string
	// Refusal returns the response that tells of one, without its id.
	Refusal(reason string) Message
	// HostWrites returns the file that the host will write, out of the kernel interceptor's sight, or "".
	HostWrites() string
	// After returns the payload for the call's end.
	After(response Message) []byte
	// Amended returns a response with what the hooks had to tell the model. It reports false where the response is to stay as it is.
	Amended(response Message, output []byte) (Message, bool)
}

// Relayed reports whether the agent, run with these arguments, needs guard between it and its host:
// its hooks leave out its tools, or the end of a turn that would keep other conversations from its files.
func (a *Agent) Relayed(args []string) bool {
	return a.HidesTools(args) || a.Stream() != nil && a.ConversationVariable(args) != ""
}

// Stream returns nil for an agent that is never relayed.
func (a *Agent) Stream() Stream {
	// A described agent has only the methods that all adapters have.
	if base := Find(a.Dialect, nil); base != nil {
		if relayed, ok := base.adapter.(interface{ stream() Stream }); ok {
			return relayed.stream()
		}
	}
	return nil
}
