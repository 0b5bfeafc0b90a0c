package agents

import (
	"encoding/json"

	"guard/recorder/history/reported"
)

// geminiStream is the Agent Client Protocol, over which Gemini has the editor write its files.
type geminiStream struct{}

func (gemini) stream() Stream { return geminiStream{} }

func (geminiStream) FromAgent() bool { return true }

func (geminiStream) Cancelled(Message) json.RawMessage { return nil }

func (geminiStream) Call(request Message) StreamCall {
	if request.Method != "fs/write_text_file" {
		return nil
	}
	return reported.Lenient[geminiWrite](request.Params)
}

type geminiWrite struct{ Path, Content string }

func (w geminiWrite) Before(func(Message) Message) []byte {
	return RelayedWrite(BeforeTool, w.Path, w.Content)
}

func (geminiWrite) Judged(output []byte) string { return RelayedRefusal(output) }

// Refusal is a bare string, since Gemini shows its model an error object as "[object Object]".
func (geminiWrite) Refusal(reason string) Message { return Message{Error: marshal(reason)} }

func (w geminiWrite) HostWrites() string { return w.Path }

func (w geminiWrite) After(Message) []byte { return RelayedWrite(AfterTool, w.Path, w.Content) }

func (geminiWrite) Amended(response Message, _ []byte) (Message, bool) { return response, false }
