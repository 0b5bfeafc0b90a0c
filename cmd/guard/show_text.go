package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"guard/interceptors"
	"guard/interceptors/files"
	"guard/interceptors/gate"
	"guard/interceptors/lists"
	"guard/interceptors/policy"
	"guard/interceptors/shell"
	"guard/interceptors/wording"
	"guard/recorder"
)

// showPage prints labelled lines, cut short unless it is verbose.
type showPage struct{ verbose bool }

func (v shown) print(verbose bool) error {
	page := showPage{verbose}
	if v.Session != nil {
		page.session(*v.Session)
	}
	for _, t := range v.Tasks {
		page.task(t, v.Session)
	}
	if v.Session == nil || len(v.Receipt) == 0 {
		return nil
	}
	fmt.Println("\n" + bold.paint("instructions"))
	return printStoredReceipt(v.Receipt)
}

// text makes recorded text one safe line.
func (p showPage) text(text string) string {
	if p.verbose {
		return wording.Clip(text, math.MaxInt)
	}
	return wording.Clip(text, 300)
}

// field prints lines that are already safe beside a label.
func (p showPage) field(label string, lines ...string) {
	const most = 30
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	if !p.verbose && len(lines) > most+1 {
		lines = append(lines[:most], dim.paint(fmt.Sprintf("and %d more lines; --verbose shows them", len(lines)-most)))
	}
	for _, line := range lines {
		printHanging("  "+dim.paint(fmt.Sprintf("%-12s", label))+" ", line)
		label = ""
	}
}

// printHanging wraps text at the edge of a terminal, and keeps it clear of its label.
func printHanging(label, text string) {
	indent := ansi.StringWidth(label)
	if room := screenColumns(0) - indent; room >= 20 && ansi.StringWidth(text) > room {
		text = strings.ReplaceAll(ansi.Wrap(text, room-2, ""), "\n", "\n"+strings.Repeat(" ", indent+2))
	}
	fmt.Println(label + text)
}

func (p showPage) session(s recorder.Session) {
	fmt.Println(bold.paint("session " + s.ID))
	p.field("command", p.text(shell.Join(s.Command)))
	p.field("folder", p.text(s.Dir))
	p.field("time", timeSpan(s.Start, s.End)+", "+sessionState(s))
	var live []string
	for _, interceptor := range s.Interceptors {
		if live = append(live, string(interceptor)); interceptor == interceptors.Hook && !s.HooksFired {
			live[len(live)-1] += " (never fired)"
		}
	}
	if s.FromHistory() {
		p.field("interceptors", "none: it was imported from the agent's own log")
		return
	}
	p.field("interceptors", cmp.Or(strings.Join(live, ", "), "none"))
	if s.Briefed {
		p.field("briefed", "yes")
	} else {
		p.field("briefed", "no")
	}
	p.field("role", p.text(s.Role))
	p.field("plan", p.text(s.Plan))
	p.field("versions", fmt.Sprintf("instructions %s, policy %s", cmp.Or(s.InstructionsVersion, "none"), cmp.Or(s.PolicyVersion, "built-in")))
}

func timeSpan(start, end time.Time) string {
	if end.IsZero() {
		return localMinute(start)
	}
	return localMinute(start) + ", " + roundDuration(end.Sub(start))
}

func (p showPage) task(t shownTask, session *recorder.Session) {
	fmt.Println()
	printHanging(bold.paint("task "+p.text(recorder.ShortID(t.ID)))+"  ", p.text(t.Text))
	p.field("look at this", lists.Map(t.Looks, describeLook)...)
	p.field("person", p.text(t.Person))
	p.field("kind", string(t.Kind))
	p.field("branch", p.text(t.Branch))
	when := timeSpan(t.Start, t.End)
	if t.End.IsZero() && session != nil {
		when += ", " + string(session.State)
	} else if t.WaitedMS > 0 {
		when += ", of which " + roundDuration(time.Duration(t.WaitedMS)*time.Millisecond) + " waiting for a person"
	}
	p.field("time", when)
	outcome := []string{resultStyle(t.Result).paint(string(t.Result))}
	if t.Intervention {
		outcome[0] += ", with an intervention"
	}
	for _, e := range t.Evidence {
		outcome = append(outcome, "- "+p.text(e.Text))
	}
	p.field("result", outcome...)
	p.field("rules", p.hits(t.Hits)...)
	p.field("commands", p.events(t)...)
	p.field("checks", lists.Map(t.Checks, p.check)...)
	p.field("files", p.files(t.Changes, true)...)
	p.field("unattributed", p.files(t.Changes, false)...)
	if t.Outputs > 0 {
		p.field("output", wording.Count(t.Outputs, "write")+" to ignored files")
	}
	if t.Tokens != (recorder.Tokens{}) {
		p.field("tokens", fmt.Sprintf("%d in, %d out", t.Tokens.Input, t.Tokens.Output))
	}
	models := lists.Map(t.Models, func(use recorder.ModelUse) string { return wording.Clip(use.Model, 80) })
	p.field("models", p.text(strings.Join(models, ", ")))
	p.field("summary", p.text(t.Summary))
}

func describeLook(look recorder.Look) string {
	return yellow.paint(wording.Printable(string(look.Kind))) + " " + look.String()
}

func (p showPage) hits(hits []recorder.Hit) (lines []string) {
	for i, hit := range hits {
		verdict, colour := string(hit.Decision), red
		if hit.Answer != "" {
			verdict += " (" + p.text(string(hit.Answer)) + ")"
		}
		if hit.Interceptor == interceptors.Audit {
			verdict = "not stopped"
		}
		if hit.Decision == policy.Warn || hit.Answer.Approves() {
			colour = yellow
		}
		line := colour.paint(verdict) + " " + p.text(hit.Rule)
		if hit.Subject != "" {
			line += ": " + p.text(hit.Subject)
		}
		if hit.Interceptor != "" {
			line += dim.paint(" [" + p.text(string(hit.Interceptor)) + "]")
		}
		// Hits in a row with one reason give it once, below the last.
		if lines = append(lines, line); hit.Why != "" && (i+1 == len(hits) || hits[i+1].Why != hit.Why) {
			lines = append(lines, dim.paint("  "+p.text(hit.Why)))
		}
	}
	return lines
}

func (p showPage) events(t shownTask) (lines []string) {
	for _, e := range t.Events {
		var line string
		switch {
		case e.Note != "":
			line = dim.paint(p.text(e.Note))
		case e.Op == interceptors.Run:
			line = p.text(cmp.Or(e.Command(), "a tool call that guard could not read"))
		case p.verbose && e.Op != "":
			line = string(e.Op) + " " + p.text(files.NameFrom(t.Root, e.Path))
		default:
			continue
		}
		if e.Count > 1 {
			line += dim.paint(fmt.Sprintf("  (%d times)", e.Count))
		}
		if slices.ContainsFunc(e.Matches, func(m interceptors.Match) bool { return m.Rule == gate.RuleDone }) {
			line += red.paint("  (done check, failed)")
		} else if e.Refused() {
			line += red.paint("  (refused)")
		}
		lines = append(lines, dim.paint(e.Time.Local().Format(time.TimeOnly))+" "+line)
	}
	return lines
}

func (p showPage) check(run recorder.CheckRun) string {
	verdict, by := green.paint("passed"), run.By+" gate"
	if run.Status < 0 {
		verdict = red.paint("cut off")
	} else if run.Status > 0 {
		verdict = red.paint(fmt.Sprintf("failed (%d)", run.Status))
	}
	if run.By == recorder.ByAgent {
		by = "run by the agent"
	} else if run.Remembered {
		by += ", from an earlier run"
	}
	return verdict + " " + p.text(run.Line) + dim.paint(" ["+p.text(by)+"]")
}

func (p showPage) files(files []recorder.File, attributed bool) (lines []string) {
	for _, f := range files {
		if f.Attributed == attributed {
			lines = append(lines, describeFile(f))
		}
	}
	return lines
}

func describeFile(f recorder.File) string {
	path := wording.Printable(f.Path)
	switch {
	case f.Op == "" && f.Added+f.Removed == 0:
		return path
	case f.Skipped != "":
		return fmt.Sprintf("%s %s  %s", f.Op, path, dim.paint("(not copied: "+f.Skipped+")"))
	case f.Added+f.Removed == 0:
		// The lines of a secret, or of a file that there was no room for, are not counted.
		return fmt.Sprintf("%s %s", f.Op, path)
	}
	counts := green.paint(fmt.Sprintf("+%d", f.Added)) + " " + red.paint(fmt.Sprintf("-%d", f.Removed))
	return strings.TrimPrefix(fmt.Sprintf("%s %s  %s", f.Op, path, counts), " ")
}
