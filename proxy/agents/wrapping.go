package agents

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Proposed returns the model's own command line, given the text that the agent
// ran a shell with. It returns "" for what the agent runs for itself, such as a
// snapshot of the user's shell, and the whole text where it knows no wrapping.
func (a *Agent) Proposed(text string) string { return a.adapter.proposed(text) }

// argumentOf returns the unquoted word at index in the command that text begins with.
func argumentOf(text string, index int) (word string, ok bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return "", false
	}
	for node := range syntax.Preorder(file) {
		if call, isCall := node.(*syntax.CallExpr); isCall {
			words, err := expand.Fields(&expand.Config{}, call.Args...)
			if err != nil || len(words) != index+1 {
				break
			}
			return words[index], true
		}
	}
	return "", false
}
