// Package scripted is a model server for tests. It speaks the wire format of
// each agent that guard supports, plays a fixed script, and keeps what it was
// sent.
package scripted

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// The usage that every reply reports. InputTokens includes CachedTokens.
const (
	InputTokens  = 1000
	CachedTokens = 400
	OutputTokens = 50
)

// Model is an http.Handler that answers as a model would.
type Model struct {
	agent string
	// Toolless has scripts answer requests that offer no tools too. Set it before the agent starts.
	Toolless bool

	mu       sync.Mutex
	scripts  map[string][]Step
	requests []Request
}

// Request is one call of the model.
type Request struct {
	// Prompt names the script that answered, and Step counts the tool results
	// that followed it. Prompt is "" for a side request, such as for a title.
	Prompt string
	Step   int
	// Text holds all that the model was told, without its own earlier turns.
	// News holds the part of it that came after the model's last turn.
	Text string
	News string
	// Tools lists the tools on offer.
	Tools []string
	Body  string
}

// New returns a model that calls the tools of this agent.
func New(agent string) *Model { return &Model{agent: agent, scripts: map[string][]Step{}} }

// On gives the steps that answer a user's message which contains prompt. Once
// they run out, the model says "finished".
func (m *Model) On(prompt string, steps ...Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts[prompt] = steps
}

// Requests returns all calls so far, side requests included.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Request returns the latest call that followed so many steps of a script.
func (m *Model) Request(prompt string, step int) (Request, bool) {
	for _, r := range slices.Backward(m.Requests()) {
		if r.Prompt == prompt && r.Step == step {
			return r, true
		}
	}
	return Request{}, false
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	format := formatOf(r.URL.Path)
	if err != nil || format == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	c, err := format.read(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	step, request, serial := m.choose(c, string(body))
	if step.hang {
		<-r.Context().Done()
		return
	}
	answer := answer{id: fmt.Sprintf("call_%d", serial), text: step.text}
	if step.call != nil {
		answer.call = step.call(m.agent, request)
	}
	if slices.Contains(request.Tools, "functions.exec") {
		answer.call = answer.call.inCodeMode()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	format.write(w, answer)
}

func (m *Model) choose(c conversation, body string) (Step, Request, int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	request := Request{Tools: c.tools, Body: body}
	for _, turn := range c.turns {
		if turn.role == assistant {
			request.News = ""
			continue
		}
		request.Text += turn.text + "\n"
		request.News += turn.text + "\n"
		if turn.role == result {
			request.Step++
		} else if prompt := m.promptIn(turn); prompt != "" && (len(c.tools) > 1 || m.Toolless) {
			// A side request has no tools, or in Codex just one.
			request.Prompt, request.Step = prompt, 0
		}
	}
	m.requests = append(m.requests, request)
	step := Say("finished")
	if steps := m.scripts[request.Prompt]; request.Step < len(steps) {
		step = steps[request.Step]
	} else if slices.Contains(c.tools, "complete_task") {
		// Gemini's subagents may end in no other way.
		step = Call("complete_task", `{"result": {"response": "finished"}}`)
	}
	return step, request, len(m.requests)
}

// promptIn returns the script's prompt that stands last in a user's turn.
func (m *Model) promptIn(t turn) string {
	found, last := "", -1
	for prompt := range m.scripts {
		if at := strings.LastIndex(t.text, prompt); t.role == user && at > last {
			found, last = prompt, at
		}
	}
	return found
}
