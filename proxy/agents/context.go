package agents

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"

	"guard/interceptors/wording"
	"guard/recorder"
)

// Echo returns the event as a further project hears of it. Tokens are counted once,
// in the project that the conversation began in.
func (e Event) Echo() Event {
	e.Actions, e.log, e.logLags, e.outcome.Tokens = slices.Clone(e.Actions), nil, false, recorder.Tokens{}
	return e
}

// ContextLimit returns how many characters of a hook's context reach the model whole, or 0 for any number.
func (a *Agent) ContextLimit() int { return a.adapter.facts().contextLimit }

// Portion returns as much of text as fits a limit, cut between lines where it can, and the rest.
func Portion(text string, limit int) (first, rest string) {
	if limit == 0 || len(text) <= limit {
		return text, ""
	}
	end := cmp.Or(strings.LastIndexByte(text[:limit], '\n')+1, limit)
	for end > 1 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end], text[end:]
}

// EncodeWithNotice is [Agent.Encode] with a remark for the user. An agent that shows
// none from a hook has its model pass it on. The event must take context.
func (a *Agent) EncodeWithNotice(e Event, r Reply, notice string) []byte {
	if notice == "" {
		return a.Encode(e, r)
	}
	if !a.adapter.facts().showsNotices {
		r.Context = wording.Paragraphs(r.Context, "Tell the user: "+notice)
		return a.Encode(e, r)
	}
	fields := map[string]json.RawMessage{"systemMessage": marshal(notice)}
	_ = json.Unmarshal(a.Encode(e, r), &fields)
	return marshal(fields)
}

// HidesTools reports whether the agent, run with these arguments, calls no hook around its tools.
func (a *Agent) HidesTools(args []string) bool { return a.adapter.hidesTools(args) }
