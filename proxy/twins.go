package proxy

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"guard/interceptors/checksum"
	"guard/proxy/agents"
)

// twins finds the second call for one event, which an editor makes where two of the files that it reads name guard.
type twins struct {
	mu     sync.Mutex
	recent []*firstCall
}

type firstCall struct {
	event string
	at    time.Time
	reply func() agents.Reply
}

const (
	// twinWindow is how far apart the calls may be for an event that has no id.
	twinWindow = 2 * time.Second
	keptCalls  = 64
)

// once judges an event the first time that it is told. Its twin gets the same refusal, and no context.
func (t *twins) once(e agents.Event, judge func() agents.Reply) agents.Reply {
	call := &firstCall{event: fmt.Sprint(e.Kind, e.Call, e.Subagent, e.Prompt, e.Paths), at: time.Now(), reply: sync.OnceValue(judge)}
	for _, action := range e.Actions {
		call.event += action.Line
		if action.Content != nil {
			call.event += checksum.Of(*action.Content)
		}
	}
	t.mu.Lock()
	at := slices.IndexFunc(t.recent, func(old *firstCall) bool {
		return old.event == call.event && (e.Call != "" || old == t.recent[len(t.recent)-1] && time.Since(old.at) < twinWindow)
	})
	if at < 0 {
		if e.Kind == agents.Prompt {
			t.recent = nil
		}
		t.recent = append(t.recent[max(0, len(t.recent)-keptCalls+1):], call)
		t.mu.Unlock()
		return call.reply()
	}
	// The first call is spent: a third of its kind is an event of its own.
	first := t.recent[at]
	t.recent = slices.Delete(t.recent, at, at+1)
	t.mu.Unlock()
	reply := first.reply()
	reply.Context = ""
	return reply
}
