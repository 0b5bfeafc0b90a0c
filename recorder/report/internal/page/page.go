// Package page draws a report for a terminal, as Markdown and as HTML. Every
// string in a Page is plain text: each format escapes it where it writes it.
package page

import "guard/interceptors/wording"

// Page is all that a report shows.
type Page struct {
	Kicker, Title, Period, Against string

	Notes   []string
	Figures []Figure
	// Advice and Urgent are what a person can act on, and come before Trend and Sections.
	Advice   []Advice
	Urgent   []Section
	Trend    Chart
	Sections []Section
	// Timeline is drawn only in HTML.
	Timeline     []TaskDay
	TimelineNote string
}

// Tone is a colour by its meaning, and its class in HTML.
type Tone string

// The tones.
const (
	Plain  Tone = ""
	Good   Tone = "good"
	Warn   Tone = "warn"
	Bad    Tone = "bad"
	Accent Tone = "accent"
	Faint  Tone = "faint"
)

// Change sets a value against the period before.
type Change struct {
	Arrow, Text string
	Tone        Tone
}

func (c Change) String() string { return wording.Join(" ", c.Arrow, c.Text) }

// Figure is a headline number.
type Figure struct {
	Label, Value string
	Change       Change
}

// Segment is part of a bar, whose whole length is at most 1.
type Segment struct {
	Length float64
	Tone   Tone
}

// Chart is a titled row of columns. One with none is not drawn.
type Chart struct {
	Title, Foot string
	Columns     []Column
}

// Column is one value of a chart.
type Column struct {
	Label, Value, Note string
	// Height is at most 1.
	Height float64
	Tone   Tone
}

// Section is a titled list of one bar or more.
type Section struct {
	Title, Lead, Foot string
	// Heads names the labels and the values, for a table.
	Heads [2]string
	// Tasks is set where the labels are prompts, which need more room.
	Tasks bool
	Rows  []Row
}

// Row is one bar.
type Row struct {
	Label string
	// Code is set where Label is an id or a path.
	Code   bool
	Bar    []Segment
	Value  string
	Change Change
	// Aside and Tag are a few words beside the bar; Detail and Origin are a line each below it.
	Aside, Tag, Detail, Origin string
}

// TaskDay is one day of the timeline.
type TaskDay struct {
	Label string
	Tasks []Task
}

// Task is one task's timeline.
type Task struct {
	Time, Text, Took, Facts string
	Tone                    Tone
	// Length is its share of the longest task's time.
	Length float64
	// Looks is what a reviewer must see, which comes first.
	Looks []string
	Steps []Step
	Diffs []Diff
}

// Diff is what a task did to one file. Note says what Hunks lacks.
type Diff struct{ Path, Counts, Hunks, Note string }

// Step is an action or, with a Tone, a rule's hit.
type Step struct {
	// At is how far through the task it came, from 0 to 1; below 0 if that is not known.
	At               float64
	Time, Text, Note string
	Tone             Tone
}

// Advice is a suggestion.
type Advice struct {
	Title, Tag string
	Tone       Tone
	Evidence   []string
	// Where says what to do with Code, which takes the place of Old.
	Where, Old, Code, Language string
}
