package agents

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"
)

// Echo returns the event as a further project hears of it. Tokens are counted once,
// in the project that the conversation began in.
func (e Event) Echo() Event {
	e.Actions, e.log, e.logLags, e.outcome.Tokens = slices.Clone(e.Actions), nil, false, Tokens{}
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
