package briefing

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/recorder/notes/document"
	"guard/recorder/notes/memory"
	"guard/recorder/notes/plan"
)

// Budgets, in bytes, and counts of what is listed.
const (
	memoryBudget  = 6000
	sectionBudget = 1500
	plansShown    = 10
)

func (b *builder) memory() {
	file, ok := b.read(filepath.Join(b.Project.Root, memory.FileName), KindMemory, document.MaxNotes)
	if !ok {
		b.note(b.misnamed(b.Project.Root, KindMemory, memory.FileName, "memory.md", "Memory.md")...)
		return
	}
	duty := "Before you finish, record each new lasting decision in MEMORY.md: " +
		b.dutyCommand(`memory add "DECISION" --why "REASON" --affects "SCOPE"`) + "."
	item := Item{Path: file.Name, Kind: KindMemory}
	if _, held := b.own.holder(file); held {
		item.Why = "only the reminder: the agent loads the file"
		b.passage(item, titled("Project memory", duty))
		return
	}
	excerpt, shown, left := memory.Excerpt(file.Text, b.now, memoryBudget)
	if shown > 0 {
		duty += " What holds so far, newest first:"
	}
	var rest string
	if left > 0 {
		rest = fmt.Sprintf("MEMORY.md has %d more that still hold. Search it before you change how something is done.", left)
	}
	item.Why = fmt.Sprintf("%d of %d live entries", shown, shown+left)
	b.passage(item, join("# Project memory", duty, excerpt, rest))
}

func (b *builder) plans() {
	plans, faults := plan.List(b.Project, plan.ActiveDir)
	for _, err := range faults {
		if fault, ok := errors.AsType[*document.Fault](err); ok {
			b.skip(document.File{Name: fault.Name}, KindPlan, fault)
		} else {
			b.warn("left out of the briefing: " + err.Error())
		}
	}
	if len(plans) == 0 {
		return
	}
	active := plan.Current(b.Project, plans)
	if name := b.getenv("GUARD_PLAN"); name != "" {
		var err error
		if active, err = plan.Pick(plans, name); err != nil {
			b.warn("GUARD_PLAN: " + err.Error())
			return
		}
	}
	b.result.Plan = active.Name
	text := join(b.describePlan(active), b.previousSession(active), otherPlans(plans, active))
	b.passage(Item{Path: active.Path, Kind: KindPlan, Why: progress(active)}, text)
}

func (b *builder) describePlan(p plan.Plan) string {
	var open, checks []string
	for _, step := range p.Open() {
		open = append(open, "- [ ] "+step.Text)
	}
	for _, check := range p.Checks {
		if check.Command != "" && check.Outcome == plan.Pending {
			check.Text += " (guard has not run this command)"
		}
		checks = append(checks, "- "+check.Text)
	}
	upkeep := "tick steps and note decisions there"
	if !b.mayWrite(p.Path) {
		upkeep = "say which steps you did, since your role cannot edit it"
	}
	verify := b.dutyCommand(shell.Join([]string{"plan", "verify", p.Name}))
	duty := "If your task is part of it, " + upkeep + ", and run " + verify + " before you finish."
	return join("# Active plan: "+p.Name, p.Path+": "+progress(p)+". "+duty,
		section("Goal", p.Goal), section("Constraints", p.Constraints), section("Open steps", strings.Join(open, "\n")),
		section("Decisions", p.Decisions), section("Handoff", p.Handoff), section("Last verification", strings.Join(checks, "\n")))
}

// dutyCommand is a command that the agent must not fail to find. An agent may run its
// lines in a login shell, where Debian's profile sets PATH anew.
func (b *builder) dutyCommand(arguments string) string {
	line, path := b.command(arguments), b.guardOnPath()
	if !strings.HasPrefix(line, "`guard ") || path == "" || slices.Contains([]string{"/usr/bin", "/usr/local/bin"}, filepath.Dir(path)) {
		return line
	}
	return line + " (if guard is not found, it is " + shell.Join([]string{path}) + ")"
}

func section(heading, body string) string {
	if body == "" {
		return ""
	}
	if len(body) > sectionBudget {
		body = document.Shorten(body, sectionBudget) + " (the rest is in the file)"
	}
	return "## " + heading + "\n\n" + body
}

func progress(p plan.Plan) string {
	return fmt.Sprintf("%d of %d steps done", len(p.Steps)-len(p.Open()), len(p.Steps))
}

func otherPlans(plans []plan.Plan, active plan.Plan) string {
	var lines []string
	for _, p := range plans {
		if p.Path != active.Path {
			lines = append(lines, "- "+p.Path+": "+progress(p))
		}
	}
	return section("Other active plans", strings.Join(wording.First(lines, plansShown), "\n"))
}
