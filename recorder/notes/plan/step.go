package plan

import (
	"slices"
	"strings"

	"guard/recorder/notes/document"
)

// readSteps takes each item with a box for a step. With bare set it also takes
// top-level items that lack one, which are open unless marked ✅: a forgotten
// box must not let a plan be closed.
func readSteps(lines []document.Line, bare bool) []Step {
	found := []Step{}
	margin := -1
	for i, line := range lines {
		if step, ok := looseStep(line); ok {
			found = append(found, step)
		}
		if line.Kind != document.Item || line.Text == "" {
			continue
		}
		if margin < 0 {
			margin = line.Indent
		}
		step := Step{Line: line.Number, Text: wrapped(lines[i:]), Done: line.Box == document.Ticked, boxed: line.Box != document.NoBox}
		groups := slices.ContainsFunc(children(lines[i:]), func(l document.Line) bool { return l.Box != document.NoBox })
		if !step.boxed && (!bare || line.Indent >= margin+2 || groups) {
			continue
		}
		if !step.boxed && (strings.HasPrefix(step.Text, "✅") || strings.HasSuffix(step.Text, "✅")) {
			step.Done, step.boxed = true, true
		}
		found = append(found, step)
	}
	return found
}

// looseStep reads "-[ ] x" and "2.[x] y". Markdown wants a space there, but an
// open step must not be lost for the lack of one.
func looseStep(line document.Line) (Step, bool) {
	box, text, _ := strings.Cut(strings.TrimLeft(line.Text, "-*+0123456789.)"), "]")
	step := Step{Line: line.Number, Text: strings.TrimSpace(text), Done: strings.EqualFold(box, "[x"), boxed: true}
	return step, line.Kind == document.Prose && step.Text != "" && !strings.HasPrefix(text, "(") && (step.Done || box == "[ " || box == "[")
}
