package agents

import (
	"encoding/json"
	"path/filepath"

	"guard/recorder/history/reported"
)

// geminiStream is the Agent Client Protocol, over which Gemini has the editor write its files.
type geminiStream struct{ acpStream }

func (gemini) stream() Stream { return geminiStream{} }

// hidesTools holds for an editor's Gemini, which calls only BeforeAgent and AfterAgent.
func (g gemini) hidesTools(args []string) bool {
	return g.parse(Invocation{Args: args}).Has("--acp --experimental-acp")
}

func (geminiStream) Call(request Message) StreamCall {
	if request.Method != "fs/write_text_file" {
		return nil
	}
	return reported.Lenient[geminiWrite](request.Params)
}

type geminiWrite struct{ Path, Content string }

// payload is what Gemini would send, had its hooks not been silent. The announcement of its file tells its conversation.
func (w geminiWrite) payload(event string, response json.RawMessage) []byte {
	input := marshal(map[string]string{"file_path": w.Path, "content": w.Content})
	return marshal(payload{Event: event, Cwd: filepath.Dir(w.Path), Tool: "write_file", ToolInput: input, ToolResponse: response})
}

func (w geminiWrite) Before(func(Message) Message) []byte { return w.payload("BeforeTool", nil) }

func (geminiWrite) Judged(output []byte) string { return reported.Lenient[reply](output).Reason }

// Refusal is a bare string, since Gemini shows its model an error object as "[object Object]".
func (geminiWrite) Refusal(reason string) Message { return Message{Error: marshal(reason)} }

func (w geminiWrite) HostWrites() string { return w.Path }

// After claims an error, which keeps context for an event that can carry it.
func (w geminiWrite) After(Message) []byte { return w.payload("AfterTool", []byte(`{"error":{}}`)) }

func (geminiWrite) Amended(response Message, _ []byte) (Message, bool) { return response, false }
