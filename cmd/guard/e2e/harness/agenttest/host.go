package agenttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// Host plays an editor. It runs an agent as editors do, with a line of JSON for each message:
// Codex's app-server, Claude's stream-json, and the Agent Client Protocol for the others.
type Host struct {
	// Written lists the files that the agent has had the host write.
	Written []string

	t      testing.TB
	agent  string
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *json.Decoder
	stderr bytes.Buffer
	calls  int
	// ended holds the conversations whose latest turn is over.
	ended map[string]bool
	// prompts holds the conversation of each ACP prompt, by the request's id. Its response ends the turn.
	prompts map[string]string
}

// hostMessage holds what the host reads of any protocol's messages.
type hostMessage struct {
	ID           json.RawMessage
	Type, Method string
	Params       struct {
		Path, Content string
		ThreadID      string
		Options       []struct{ OptionID, Kind string }
	}
	Result json.RawMessage
	Error  json.RawMessage
}

// Serve starts the agent in dir, behind the words of a launcher such as guard.
func (a *Agent) Serve(dir string, launcher ...string) *Host {
	args := map[string][]string{
		"codex":    {"app-server"},
		"claude":   {"-p", "--input-format=stream-json", "--output-format=stream-json", "--verbose", "--allowedTools=Bash,Read,Write,Edit"},
		"gemini":   {"--acp", "--skip-trust"},
		"opencode": {"acp"},
		"copilot":  {"--acp", "--allow-all"},
	}[a.Name]
	argv := append(append(launcher, a.Name), args...)
	h := &Host{t: a.project.T, agent: a.Name, ended: map[string]bool{}, prompts: map[string]string{}, cmd: a.Command(argv[0], argv[1:]...)}
	h.cmd.Dir, h.cmd.Stderr = dir, &h.stderr
	var err error
	h.input, err = h.cmd.StdinPipe()
	guardtest.Check(h.t, err)
	output, err := h.cmd.StdoutPipe()
	guardtest.Check(h.t, err)
	h.output = json.NewDecoder(output)
	guardtest.Check(h.t, h.cmd.Start())
	switch a.Name {
	case "claude":
	case "codex":
		h.request("initialize", `{"clientInfo":{"name":"host","version":"1"}}`)
		fmt.Fprintln(h.input, `{"method":"initialized"}`)
	default:
		h.request("initialize", `{"protocolVersion":1,"clientCapabilities":{"fs":{"readTextFile":true,"writeTextFile":true}}}`)
	}
	return h
}

// Open begins a conversation in dir, and returns its id. Claude has just the one, where it was started.
func (h *Host) Open(dir string) string {
	var opened struct {
		SessionID string
		Thread    struct{ ID string }
	}
	switch h.agent {
	case "claude":
	case "codex":
		guardtest.Check(h.t, json.Unmarshal(h.request("thread/start", fmt.Sprintf(`{"cwd":%q}`, dir)), &opened))
	default:
		guardtest.Check(h.t, json.Unmarshal(h.request("session/new", fmt.Sprintf(`{"cwd":%q,"mcpServers":[]}`, dir)), &opened))
	}
	return opened.SessionID + opened.Thread.ID
}

// StopAsking has Gemini use its tools in one conversation without the host's permission, as its subagents must.
func (h *Host) StopAsking(conversation string) {
	if h.agent == "gemini" {
		h.request("session/set_mode", fmt.Sprintf(`{"sessionId":%q,"modeId":"yolo"}`, conversation))
	}
}

// Say sends the person's message, and returns at the end of the turn.
func (h *Host) Say(conversation, text string) {
	h.Begin(conversation, text)
	h.Await(conversation)
}

// Begin sends the person's message, and leaves the turn running.
func (h *Host) Begin(conversation, text string) {
	delete(h.ended, conversation)
	content := fmt.Sprintf(`[{"type":"text","text":%q}]`, text)
	switch h.agent {
	case "claude":
		fmt.Fprintf(h.input, `{"type":"user","message":{"role":"user","content":%s}}`+"\n", content)
	case "codex":
		h.request("turn/start", fmt.Sprintf(`{"threadId":%q,"input":%s}`, conversation, content))
	default:
		h.prompts[h.send("session/prompt", fmt.Sprintf(`{"sessionId":%q,"prompt":%s}`, conversation, content))] = conversation
	}
}

// Cancel interrupts a turn over ACP. Another goroutine may call it.
func (h *Host) Cancel(conversation string) {
	fmt.Fprintf(h.input, `{"jsonrpc":"2.0","method":"session/cancel","params":{"sessionId":%q}}`+"\n", conversation)
}

// Await returns once the turn that Begin left running has ended.
func (h *Host) Await(conversation string) {
	if !h.ended[conversation] {
		h.until(func(hostMessage) bool { return h.ended[conversation] })
	}
}

// Close ends the agent's input, and waits for it to leave.
func (h *Host) Close() { _, _ = h.input.Close(), h.cmd.Wait() }

func (h *Host) send(method, params string) (id string) {
	h.calls++
	fmt.Fprintf(h.input, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", h.calls, method, params)
	return fmt.Sprint(h.calls)
}

func (h *Host) request(method, params string) json.RawMessage {
	id := h.send(method, params)
	return h.until(func(m hostMessage) bool { return m.Method == "" && string(m.ID) == id }).Result
}

// until serves the agent's requests up to a message. All of its output must be JSON.
func (h *Host) until(wanted func(hostMessage) bool) hostMessage {
	for {
		var line json.RawMessage
		if err := h.output.Decode(&line); err != nil {
			h.Close()
			h.t.Fatalf("read %s's output: %v\n%s", h.agent, err, &h.stderr)
		}
		var m hostMessage
		_ = json.Unmarshal(line, &m)
		switch conversation, prompted := h.prompts[string(m.ID)]; {
		case m.ID != nil && m.Error != nil:
			h.t.Fatalf("%s answered %s", h.agent, line)
		case m.Method == "turn/completed", m.Type == "result":
			h.ended[m.Params.ThreadID] = true
		case m.Method == "" && prompted:
			h.ended[conversation] = true
		}
		if wanted(m) {
			return m
		}
		if m.ID != nil && m.Method != "" {
			fmt.Fprintf(h.input, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", m.ID, h.serve(m))
		}
	}
}

// serve returns the result of one of the agent's requests. It allows all that the agent asks about.
func (h *Host) serve(m hostMessage) string {
	switch m.Method {
	case "fs/read_text_file":
		// As in an editor, a file that is not there opens empty.
		text, _ := os.ReadFile(m.Params.Path)
		return fmt.Sprintf(`"result":{"content":%q}`, text)
	case "fs/write_text_file":
		h.Written = append(h.Written, m.Params.Path)
		guardtest.Check(h.t, os.WriteFile(m.Params.Path, []byte(m.Params.Content), 0o644))
		return `"result":{}`
	}
	for _, option := range m.Params.Options {
		if option.Kind == "allow_once" {
			return fmt.Sprintf(`"result":{"outcome":{"outcome":"selected","optionId":%q}}`, option.OptionID)
		}
	}
	return `"error":{"code":-32601,"message":"no such method"}`
}
