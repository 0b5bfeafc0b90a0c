// Package otlp writes tasks as OpenTelemetry traces, in OTLP's JSON and by the conventions for generative AI.
package otlp

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"

	"guard/interceptors"
	"guard/interceptors/checksum"
	"guard/recorder"
)

// Writer writes one request for a collector's /v1/traces, a task at a time.
type Writer struct {
	out   *bufio.Writer
	spans int
}

// NewWriter begins the request. Faults in writing come with Close.
func NewWriter(to io.Writer) *Writer {
	w := &Writer{out: bufio.NewWriter(to)}
	fmt.Fprint(w.out, `{"resourceSpans":[{"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"guard"}}]},`+
		`"scopeSpans":[{"scope":{"name":"guard"},"spans":[`)
	return w
}

// Write adds a trace: a span for the task, and below it one for each hit.
func (w *Writer) Write(t recorder.Task) error {
	spans := []span{taskSpan(t)}
	for i, hit := range t.Hits {
		spans = append(spans, hitSpan(t, hit, i, spans[0]))
	}
	for _, s := range spans {
		text, err := json.Marshal(s)
		if err != nil {
			return err
		}
		if w.spans++; w.spans > 1 {
			text = append([]byte{','}, text...)
		}
		if _, err := w.out.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the request.
func (w *Writer) Close() error {
	fmt.Fprint(w.out, "]}]}]}\n")
	return w.out.Flush()
}

// OTLP's numbers for a span's kind and status.
const (
	kindInternal = 1
	statusError  = 2
)

type span struct {
	TraceID    string     `json:"traceId"`
	SpanID     string     `json:"spanId"`
	ParentID   string     `json:"parentSpanId,omitempty"`
	Name       string     `json:"name"`
	Kind       int        `json:"kind"`
	Start      int64      `json:"startTimeUnixNano,string"`
	End        int64      `json:"endTimeUnixNano,string"`
	Attributes attributes `json:"attributes"`
	Status     status     `json:"status,omitzero"`
}

type status struct {
	Code int `json:"code"`
}

// id is the same in every export, so that a backend can tell a span that it already has.
func id(t recorder.Task, of string, bytes int) string {
	return checksum.Of(fmt.Sprintf("%s %d %s", t.ID, t.Start.UnixMilli(), of))[:2*bytes]
}

func taskSpan(t recorder.Task) span {
	s := span{
		TraceID: id(t, "trace", 16), SpanID: id(t, "task", 8), Name: "invoke_agent", Kind: kindInternal,
		Start: t.Start.UnixNano(), End: cmp.Or(t.End, t.Start).UnixNano(),
	}
	if t.Agent != "" {
		s.Name += " " + t.Agent
	}
	var main recorder.ModelUse
	var cost float64
	for _, use := range t.Models {
		if cost += use.CostUSD; use.Input+use.Output > main.Input+main.Output {
			main = use
		}
	}
	a := &s.Attributes
	a.text("gen_ai.operation.name", "invoke_agent")
	a.text("gen_ai.agent.name", t.Agent)
	a.text("gen_ai.conversation.id", cmp.Or(t.Conversation, t.Session))
	a.text("gen_ai.response.model", main.Model)
	a.count("gen_ai.usage.input_tokens", t.Tokens.Input)
	a.count("gen_ai.usage.output_tokens", t.Tokens.Output)
	a.count("gen_ai.usage.cache_read.input_tokens", t.Tokens.Cached)
	a.text("user.name", t.Person)
	a.text("vcs.ref.head.name", t.Branch)
	a.text("guard.project", t.Project)
	a.text("guard.repository", t.Repository)
	a.text("guard.task.id", t.ID)
	a.text("guard.task.prompt", t.Text)
	a.text("guard.task.kind", string(t.Kind))
	a.text("guard.task.result", string(t.Result))
	a.add("guard.task.intervention", value{Bool: &t.Intervention})
	a.count("guard.task.files", int64(len(t.Files)))
	a.count("guard.task.lines_added", int64(t.Added))
	a.count("guard.task.lines_removed", int64(t.Removed))
	if cost > 0 {
		a.add("guard.task.cost_usd", value{Double: cost})
	}
	if t.Result == recorder.Failed {
		s.fail("task_failed")
	}
	return s
}

func hitSpan(t recorder.Task, hit recorder.Hit, number int, parent span) span {
	at := cmp.Or(hit.Time, t.Start).UnixNano()
	s := span{
		TraceID: parent.TraceID, SpanID: id(t, strconv.Itoa(number), 8), ParentID: parent.SpanID,
		Name: "execute_tool " + hit.Rule, Kind: kindInternal, Start: at, End: at,
	}
	a := &s.Attributes
	a.text("gen_ai.operation.name", "execute_tool")
	// The record knows the rule that a tool met, and not the agent's name for the tool.
	a.text("gen_ai.tool.name", hit.Rule)
	a.text("guard.rule", hit.Rule)
	a.text("guard.verdict", string(hit.Decision))
	a.text("guard.answer", string(hit.Answer))
	a.text("guard.interceptor", string(hit.Interceptor))
	a.text("guard.subject", hit.Subject)
	if hit.Decision.Stops() && !hit.Answer.Approves() && hit.Interceptor != interceptors.Audit {
		s.fail("refused")
	}
	return s
}

func (s *span) fail(sort string) {
	s.Status.Code = statusError
	s.Attributes.text("error.type", sort)
}

// attributes leaves out empty texts and counts of 0, which the record cannot tell from unknown ones.
type attributes []attribute

type attribute struct {
	Key   string `json:"key"`
	Value value  `json:"value"`
}

type value struct {
	String string  `json:"stringValue,omitempty"`
	Int    int64   `json:"intValue,omitempty,string"`
	Double float64 `json:"doubleValue,omitempty"`
	Bool   *bool   `json:"boolValue,omitempty"`
}

func (a *attributes) add(key string, v value) {
	if v != (value{}) {
		*a = append(*a, attribute{key, v})
	}
}

func (a *attributes) text(key, text string)     { a.add(key, value{String: text}) }
func (a *attributes) count(key string, n int64) { a.add(key, value{Int: n}) }
