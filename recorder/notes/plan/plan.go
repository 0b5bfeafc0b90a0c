// Package plan keeps the plans under docs/plans: Markdown files that say what a
// long piece of work is for, how far it has come, and what proves that.
package plan

import (
	"cmp"
	"slices"

	"guard/recorder/notes/document"
)

// Plan is one plan file. Its passages are as they were written.
type Plan struct {
	// Name is the file's name without its date and extension.
	Name string `json:"name"`
	// Path is from the project's root.
	Path        string  `json:"path"`
	Goal        string  `json:"goal"`
	Constraints string  `json:"constraints"`
	Steps       []Step  `json:"steps"`
	Decisions   string  `json:"decisions"`
	Handoff     string  `json:"handoff,omitempty"`
	Checks      []Check `json:"verification"`

	modified int64
	// headings holds the line of each section's first heading, or 0.
	headings [sectionCount]int
}

// Step is one item of the work.
type Step struct {
	Line int    `json:"line"`
	Text string `json:"text"`
	Done bool   `json:"done"`

	boxed bool
}

// Open returns the steps that are not ticked.
func (p Plan) Open() []Step {
	return slices.DeleteFunc(slices.Clone(p.Steps), func(s Step) bool { return s.Done })
}

// Parse reads a plan's text. Its sections may have English or Chinese headings
// of any level, and a heading of another name belongs to the section above it.
func Parse(text string) Plan {
	var plan Plan
	var bodies [sectionCount][]document.Line
	// within holds the section that is open at each level of heading.
	var within [7]section
	current, preamble := other, true
	for _, line := range document.Lines(text) {
		if named, value := labelled(line); named != other && preamble {
			// Above its first section, a plan may have "**Goal:** …" in place of a heading.
			current, plan.headings[named] = named, cmp.Or(plan.headings[named], line.Number)
			// A check keeps its whole line, at whose end its result is written.
			if named != verification || value == "" {
				line.Raw, line.Text = value, value
			}
		} else if line.Kind == document.Prose && preamble && isBoldLabel(line) {
			current = other
		}
		if line.Kind != document.Heading {
			bodies[current] = append(bodies[current], line)
			continue
		}
		above := within[line.Level-1]
		if current = sectionNamed(line.Text, (above == other || above == phase) && line.Level > 1); current == other {
			current = above
			bodies[current] = append(bodies[current], line)
		} else {
			plan.headings[current] = cmp.Or(plan.headings[current], line.Number)
			if _, value, _ := document.Label(line.Text); value != "" {
				bodies[current] = append(bodies[current], document.Line{Raw: value, Kind: document.Heading})
			}
		}
		preamble = preamble && line.Level == 1 && current == other
		for level := line.Level; level < len(within); level++ {
			within[level] = current
		}
	}
	plan.Goal, plan.Constraints = document.Join(bodies[goal]), document.Join(bodies[constraints])
	plan.Decisions, plan.Handoff = document.Join(bodies[decisions]), document.Join(bodies[handoff])
	plan.Steps = append(readSteps(bodies[steps], true), readSteps(slices.Concat(bodies[phase], bodies[progress]), false)...)
	plan.Checks = readChecks(bodies[verification])
	return plan
}

// children returns the lines that are indented under the first.
func children(lines []document.Line) []document.Line {
	for i, line := range lines[1:] {
		if line.Kind != document.Blank && line.Indent < lines[0].Indent+2 {
			return lines[1 : i+1]
		}
	}
	return lines[1:]
}

// wrapped returns an item's text with the lines that it runs on to.
func wrapped(lines []document.Line) string {
	text := lines[0].Text
	for _, line := range children(lines) {
		if line.Kind != document.Prose {
			break
		}
		text += " " + line.Text
	}
	return text
}
