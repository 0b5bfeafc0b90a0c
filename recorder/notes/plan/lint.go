package plan

import (
	"slices"

	"guard/recorder/notes/document"
)

// Lint asks of an active plan's text whether a newcomer could tell the goal,
// what is done, what is left, the evidence and the decisions.
func Lint(text string) []document.Finding {
	plan := Parse(text)
	var findings []document.Finding
	add := func(line int, check, message, fix string) {
		findings = append(findings, document.Finding{Line: max(line, 1), Check: check, Message: message, Fix: fix})
	}
	if plan.Goal == "" {
		add(plan.headings[goal], "plan-no-goal", "a newcomer could not tell the goal", "say under Goal what is true when the plan is done")
	}
	if len(plan.Steps) == 0 {
		add(plan.headings[steps], "plan-no-steps", "a newcomer could not tell what is done or what is left",
			`list the work under Steps as "- [ ] …"`)
	}
	if at := slices.IndexFunc(plan.Steps, func(s Step) bool { return !s.boxed }); at >= 0 {
		add(plan.Steps[at].Line, "plan-no-progress", "a newcomer could not tell whether this step is done", `start it with "[ ]" or "[x]"`)
	}
	begun := len(plan.Open()) < len(plan.Steps)
	finished := begun && len(plan.Open()) == 0
	if len(plan.Checks) == 0 {
		add(plan.headings[verification], "plan-no-evidence", "a newcomer could not find the evidence",
			"list checks under Verification as \"- unit: `pnpm test`\"")
	} else if at := slices.IndexFunc(plan.Checks, func(c Check) bool { return c.Command != "" && c.Outcome == Pending }); finished && at >= 0 {
		add(plan.Checks[at].Line, "plan-no-evidence", "every step is ticked, but this command has not been run", "run guard plan verify")
	}
	// A plan that nobody has begun need not have decided anything yet.
	if plan.Decisions == "" && (begun || plan.headings[decisions] == 0) {
		add(plan.headings[decisions], "plan-no-decisions", "a newcomer could not tell which decisions must stand",
			`note them under Decisions, or write "None."`)
	}
	return findings
}
