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

// outOfClaudeSandbox takes off the shells that start Claude's sandbox and its proxies. Each ends by handing the next its text.
func outOfClaudeSandbox(text string) string {
	// The outermost only watches over the rest, which it has as its last argument.
	const watchdog = "{ unset -f command && TMOUT= command read -r claude_start_line "
	if strings.HasPrefix(text, watchdog) {
		return ""
	}
	if before, _, watched := strings.Cut(text, " -c $'"+watchdog); watched && !strings.Contains(before, " ") {
		if words := commandWords(text); len(words) > 0 {
			text = words[len(words)-1]
		}
	}
	for strings.Contains(text, "_srt_sock=") && strings.Contains(text, " && pwd -P >| ") {
		inner := lastShellText(text)
		if inner == "" {
			break
		}
		text = inner
	}
	return text
}

// lastShellText returns the TEXT of the last command in text that ends in -c TEXT, or "".
func lastShellText(text string) (inner string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return ""
	}
	for node := range syntax.Preorder(file) {
		if call, isCall := node.(*syntax.CallExpr); isCall && len(call.Args) > 2 && call.Args[len(call.Args)-2].Lit() == "-c" {
			inner, _ = expand.Literal(&expand.Config{}, call.Args[len(call.Args)-1])
		}
	}
	return inner
}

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
