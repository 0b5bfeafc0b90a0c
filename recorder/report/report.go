// Package report turns the record into a weekly retro: what happened, against
// the week before, and what to change. It reads those two weeks, and outlines
// of twelve, so it takes no longer as history grows.
package report

import (
	"time"

	"guard/interceptors"
	"guard/recorder"
	"guard/recorder/redact"
)

// Report is what a period came to. No list in it is nil.
type Report struct {
	Period
	// Project is "" where the report covers every project.
	Project string `json:"project"`
	Totals
	// SmallSample is set where there are too few tasks to tell a trend from chance.
	SmallSample bool     `json:"small_sample"`
	Before      Previous `json:"before"`
	// Days is empty for a period of more than three months.
	Days []Day `json:"days"`
	// Weeks holds the twelve up to Until, oldest first.
	Weeks []Week `json:"weeks"`

	// Flagged holds the tasks that a reviewer must look at, the latest first.
	Flagged []FlaggedTask `json:"flagged_tasks"`
	Circles []Circle      `json:"circles"`
	Models  []Model       `json:"models"`
	// Rules holds those that fired, most hits first, and QuietRules those that
	// fired only in the period before.
	Rules      []Rule  `json:"rules"`
	QuietRules []Rule  `json:"quiet_rules"`
	Retries    []Retry `json:"retries"`
	// Kinds begins with the kind that needs a person most.
	Kinds     []Kind     `json:"kinds"`
	LongTasks []LongTask `json:"long_tasks"`
	Agents    []Agent    `json:"agents"`
	// People is empty unless some tasks were imported.
	People       []Person      `json:"people"`
	Projects     []Project     `json:"projects"`
	Files        []File        `json:"files"`
	WeakSessions []WeakSession `json:"weak_sessions"`
	Suggestions  []Suggestion  `json:"suggestions"`
	// Proposals counts those that wait for guard memory review.
	Proposals int `json:"waiting_proposals"`
	// Notes says what the report leaves out, or why it is empty.
	Notes []string `json:"notes"`

	// timelines holds the tasks that the HTML page tells step by step.
	timelines []*task
	// secrets has masked the exported fields, and masks the timelines as they are drawn.
	secrets *redact.Shared
}

// Previous is the period that a report is measured against.
type Previous struct {
	Period
	Totals
}

// Totals is all of a period's tasks and sessions, counted.
type Totals struct {
	Tally
	Sessions     int `json:"sessions"`
	WeakSessions int `json:"weak_session_count"`
	LongTasks    int `json:"long_task_count"`
}

// Tally is some tasks, counted.
type Tally struct {
	Tasks int `json:"tasks"`
	// RatedTasks leaves out those that changed nothing.
	RatedTasks int `json:"rated_tasks"`
	// Interventions counts the rated tasks in which a person stepped in, and
	// InterventionRate is their share, from 0 to 1.
	Interventions    int     `json:"interventions"`
	InterventionRate float64 `json:"intervention_rate"`
	Results          Results `json:"results"`
	Hits             int     `json:"hits"`
	// Refusals counts an action once, however many rules stopped it.
	Refusals int `json:"refusals"`
	Retries  int `json:"retry_count"`
	// WorkedMS leaves out WaitedMS, the time spent waiting for a person.
	WorkedMS int64           `json:"worked_ms"`
	WaitedMS int64           `json:"waited_ms"`
	Tokens   recorder.Tokens `json:"tokens"`
	// CostUSD is the sum of what agents have reported.
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// Results counts tasks by how they went.
type Results struct {
	Success int `json:"success"`
	Partial int `json:"partial"`
	Failed  int `json:"failed"`
	Unknown int `json:"unknown"`
	// Unchanged counts those that changed nothing, which the others leave out.
	Unchanged int `json:"unchanged"`
}

// Day is the tasks that began on one date.
type Day struct {
	Date string `json:"date"`
	Tally
}

// Group is the tasks that have something in common, in both periods.
type Group struct {
	Tally
	SmallSample bool  `json:"small_sample"`
	Before      Tally `json:"before"`
}

// Kind is the tasks of one kind.
type Kind struct {
	Kind recorder.Kind `json:"kind"`
	Group
}

// Agent is the tasks of one agent.
type Agent struct {
	Agent string `json:"agent"`
	Group
}

// Person is the tasks of one person.
type Person struct {
	Person string `json:"person"`
	Group
}

// Project is the tasks of one repository, in all its clones.
type Project struct {
	Project string   `json:"project"`
	Paths   []string `json:"paths"`
	Group
}

// Rule is how often one rule fired.
type Rule struct {
	ID string `json:"id"`
	// Hits is the sum of the next five.
	Hits    int `json:"hits"`
	Stopped int `json:"stopped"`
	// Approved counts the questions that a person saw, and answered with a yes.
	Approved int `json:"approved"`
	// Covered counts what passed unasked, under an earlier answer or the person's own request.
	Covered int `json:"covered"`
	Warned  int `json:"warned"`
	// Reported counts changes that the audit found after nothing had stopped them.
	Reported int `json:"reported"`
	// Retries counts the times it stopped a task that it had stopped already.
	Retries    int    `json:"retries"`
	Tasks      int    `json:"tasks"`
	HitsBefore int    `json:"hits_before"`
	Why        string `json:"why,omitempty"`
	Source     string `json:"source,omitempty"`
	// Subjects holds the commands or paths that met it most often.
	Subjects []Repeat `json:"subjects"`
}

// Repeat is a text, and how often it came up.
type Repeat struct {
	Text  string `json:"text"`
	Times int    `json:"times"`
}

// TaskRef names a task.
type TaskRef struct {
	ID     string    `json:"id"`
	Task   string    `json:"task"`
	Start  time.Time `json:"start"`
	Agent  string    `json:"agent,omitempty"`
	Person string    `json:"person,omitempty"`
}

// Retry is a task that one rule stopped several times.
type Retry struct {
	TaskRef
	Rule     string   `json:"rule"`
	Attempts int      `json:"attempts"`
	Tried    []Repeat `json:"tried"`
}

// LongTask is a task that took far longer than others of its kind.
type LongTask struct {
	TaskRef
	Kind     recorder.Kind   `json:"kind"`
	Result   recorder.Result `json:"result"`
	WorkedMS int64           `json:"worked_ms"`
	// UsualMS is the median of the kind's other tasks in both periods, and Peers their number.
	UsualMS     int64 `json:"usual_ms"`
	Peers       int   `json:"peers"`
	SmallSample bool  `json:"small_sample"`
	// Repeated holds the commands, edits and rule hits that came up most often.
	Repeated []Repeat `json:"repeated"`
}

// File is one of the files that the most tasks changed.
type File struct {
	Path        string `json:"path"`
	Project     string `json:"project"`
	Tasks       int    `json:"tasks"`
	TasksBefore int    `json:"tasks_before"`
}

// WeakSession is a session that ran with less protection than guard can give.
type WeakSession struct {
	ID           string                     `json:"id"`
	Agent        string                     `json:"agent"`
	Start        time.Time                  `json:"start"`
	Title        string                     `json:"title"`
	Interceptors []interceptors.Interceptor `json:"interceptors"`
	Gap          string                     `json:"gap"`
}

// Advice is a sort of suggestion.
type Advice string

// The sorts of suggestion.
const (
	// RecurringCorrection is a line for what a person has had to say more than once.
	RecurringCorrection Advice = "recurring-correction"
	// SaveDetour is a line that names the command that works.
	SaveDetour Advice = "save-detour"
	// AddInstruction is a new line for a rule that keeps firing.
	AddInstruction Advice = "add-instruction"
	// SharpenInstruction rewrites or moves a line that agents did not follow.
	SharpenInstruction Advice = "sharpen-instruction"
	// NarrowRule is an exception for what people always approve.
	NarrowRule Advice = "narrow-rule"
	// InstructionEffect says whether a change to the instructions lowered a rule's hits.
	InstructionEffect Advice = "instruction-effect"
	// PlanFirst is for a kind of task in which people usually step in.
	PlanFirst Advice = "plan-first"
)

// Suggestion is something to change, or how a change worked out.
type Suggestion struct {
	Type    Advice `json:"type"`
	Title   string `json:"title"`
	Rule    string `json:"rule,omitempty"`
	Project string `json:"project,omitempty"`
	// Text is exactly what to write in File. It takes the place of Line, which
	// now reads Replaces, or else goes at the end.
	File        string   `json:"file,omitempty"`
	Line        int      `json:"line,omitempty"`
	Replaces    string   `json:"replaces,omitempty"`
	Text        string   `json:"text,omitempty"`
	Evidence    []string `json:"evidence"`
	SmallSample bool     `json:"small_sample"`
	Effect      *Effect  `json:"effect,omitempty"`
	// Times and Tasks say how often, and in which tasks, a correction or a detour came up.
	Times int      `json:"times,omitempty"`
	Tasks []string `json:"task_ids,omitempty"`
}

// Effect is a rule's hits on each side of a change to the instructions.
type Effect struct {
	Changed     time.Time `json:"changed"`
	HitsBefore  int       `json:"hits_before"`
	TasksBefore int       `json:"tasks_before"`
	HitsAfter   int       `json:"hits_after"`
	TasksAfter  int       `json:"tasks_after"`
	// Lowered is set where the hits for each task fell by a quarter or more.
	Lowered bool `json:"lowered"`
}
