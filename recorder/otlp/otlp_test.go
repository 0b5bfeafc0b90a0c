package otlp

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"

	"guard/interceptors/policy"
	"guard/recorder"
)

// parse has the collector's own parser read what is written of the tasks.
func parse(t *testing.T, tasks ...recorder.Task) ptrace.SpanSlice {
	t.Helper()
	var text bytes.Buffer
	w := NewWriter(&text)
	for _, task := range tasks {
		if err := w.Write(task); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	traces, err := (&ptrace.JSONUnmarshaler{}).UnmarshalTraces(text.Bytes())
	if err != nil {
		t.Fatalf("%v in %s", err, &text)
	}
	if name, _ := traces.ResourceSpans().At(0).Resource().Attributes().Get("service.name"); name.Str() != "guard" {
		t.Errorf("the service is %q", name.Str())
	}
	return traces.ResourceSpans().At(0).ScopeSpans().At(0).Spans()
}

func TestTheCollectorReadsTasksAndHits(t *testing.T) {
	start, tokens := time.Date(2026, 1, 15, 10, 0, 0, 0, time.UTC), recorder.Tokens{Input: 1 << 54, Output: 20, Cached: 5}
	const prompt = "修复 \"it\"\n\x1b<b>"
	spans := parse(t, recorder.Task{
		ID: "a.1", Agent: "codex", Conversation: "c", Text: prompt, Result: recorder.Failed, Start: start, End: start.Add(time.Minute),
		Tokens: tokens, Models: []recorder.ModelUse{{Model: "small", CostUSD: 0.25}, {Model: "big", Tokens: tokens, CostUSD: 1}},
		Hits: []recorder.Hit{
			{Rule: "pnpm-only", Decision: policy.Deny, Subject: "npm ci", Time: start.Add(time.Second)},
			{Rule: "db-migrate", Decision: policy.Ask, Answer: recorder.Once},
		},
	}, recorder.Task{ID: "a.2", Start: start})
	var got []string
	for _, s := range spans.All() {
		got = append(got, fmt.Sprint(s.Name(), " ", s.StartTimestamp().AsTime().Sub(start), s.EndTimestamp().AsTime().Sub(start),
			s.Status().Code(), s.TraceID() == spans.At(0).TraceID(), s.ParentSpanID() == spans.At(0).SpanID()))
		if s.TraceID().IsEmpty() || s.SpanID().IsEmpty() || s.Kind() != ptrace.SpanKindInternal {
			t.Errorf("%s lacks an id or its kind", s.Name())
		}
	}
	if want := []string{
		"invoke_agent codex 0s 1m0s Error true false", "execute_tool pnpm-only 1s 1s Error true true",
		"execute_tool db-migrate 0s 0s Unset true true", "invoke_agent 0s 0s Unset false false",
	}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := spans.At(0).Attributes().AsRaw(), (map[string]any{
		"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "codex", "gen_ai.conversation.id": "c", "gen_ai.response.model": "big",
		"gen_ai.usage.input_tokens": int64(1 << 54), "gen_ai.usage.output_tokens": int64(20), "gen_ai.usage.cache_read.input_tokens": int64(5),
		"guard.task.id": "a.1", "guard.task.prompt": prompt, "guard.task.result": "failed", "guard.task.intervention": false,
		"guard.task.cost_usd": 1.25, "error.type": "task_failed",
	}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestNoTasksAreStillARequest(t *testing.T) {
	if n := parse(t).Len(); n != 0 {
		t.Errorf("%d spans", n)
	}
}
