package request

import (
	"slices"
	"strings"

	"guard/recorder/notes/prose"
)

const (
	// enquiring opens a sentence that wants an answer, with or without a question mark.
	enquiring prose.Words = "why|what|how|did|explain|tell me|can you explain|can you tell me|could you explain|could you tell me|" +
		"为什么|为啥|解释|请问"
	// polite makes a request of a question.
	polite prose.Words = "can you|could you|would you|will you|can we|could we|please|let's|how about|why not|" +
		"能否|麻烦|帮|请|好吗"
	// assenting turns what was only asked about into work: "why is CI slow?", "speed it up, please".
	assenting = otherDeeds + "|" + removing + "|" + reverting + "|" + polite + "|go ahead|do it|do that|apply|implement|proceed|yes|继续|改|修"
)

// isEnquiry reports whether a sentence wants an answer, and not a deed.
func isEnquiry(s *prose.Sentence) bool {
	if enquiring.Starts(s.Shape) && !prose.Words("how about|why not").Starts(s.Shape) {
		return true
	}
	return endsIn(strings.TrimRight(s.Text, `*_") `), "?") && !polite.In(s.Shape)
}

// assents reports whether a sentence tells the agent to act. An enquiry may end so: "why is it red, and fix it".
func assents(s *prose.Sentence, enquiry bool) bool {
	if !enquiry {
		return assenting.In(s.Shape)
	}
	parts := prose.Pattern(`,|\band\b`).Regexp().Split(s.Shape, -1)
	return slices.ContainsFunc(parts[1:], assenting.Starts)
}

// heeded returns the phrases of the first prompt. What an enquiry names counts once the person has gone on to assent.
func heeded(prompts []func() []phrase) []phrase {
	phrases := prompts[0]()
	hasAssent := func(later []phrase) bool { return slices.ContainsFunc(later, func(p phrase) bool { return p.assent }) }
	if !slices.ContainsFunc(phrases, func(p phrase) bool { return p.enquiry }) ||
		slices.ContainsFunc(prompts[1:], func(read func() []phrase) bool { return hasAssent(read()) }) {
		return phrases
	}
	var kept []phrase
	for i, p := range phrases {
		if !p.enquiry || p.stance == forbidden || hasAssent(phrases[i:]) {
			kept = append(kept, p)
		}
	}
	return kept
}
