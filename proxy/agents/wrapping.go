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

// commandWords returns the unquoted words of the command that text begins with, or nil.
func commandWords(text string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return nil
	}
	for node := range syntax.Preorder(file) {
		if call, isCall := node.(*syntax.CallExpr); isCall {
			words, _ := expand.Fields(&expand.Config{}, call.Args...)
			return words
		}
	}
	return nil
}
