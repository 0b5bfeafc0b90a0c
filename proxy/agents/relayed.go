package agents

import "encoding/json"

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

// Stream says how tool calls show between a host and an agent that [Agent.HidesTools]. A call is a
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

// Stream returns nil for an agent that never hides its tools.
func (a *Agent) Stream() Stream {
	if hider, ok := a.adapter.(interface{ stream() Stream }); ok {
		return hider.stream()
	}
	return nil
}
