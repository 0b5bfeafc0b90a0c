package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"guard/interceptors/hints"
	"guard/interceptors/policy"
	"guard/interceptors/wording"
	"guard/proxy/agents"
	"guard/recorder"
	"guard/recorder/history"
	"guard/recorder/report/backtest"
)

type historyOptions struct{ all, again bool }

// importedHistory is what guard import --history prints.
type importedHistory struct {
	history.Result
	// Actions counts the commands and edits that were judged. WouldStop holds those that today's rules deny or ask about.
	Actions   int               `json:"actions"`
	WouldStop []backtest.Change `json:"would_stop"`
}

func (o historyOptions) run(c call) error {
	sources, err := historySources(c.args, agents.Invocation{Env: os.Environ(), Dir: c.dir})
	if err != nil {
		return err
	}
	settings, _, err := policy.LoadUser()
	if err != nil {
		return err
	}
	store, err := recorder.Open()
	if err != nil {
		return err
	}
	defer store.Close()
	meter := newProgress()
	defer meter.clear()
	request := history.Request{
		Sources: sources, Here: c.project, Dir: c.dir, All: o.all || !c.project.IsRepository(), Again: o.again,
		RecordPrompts: settings.RecordPrompts,
		Progress:      meter.showBytes,
	}
	found := importedHistory{WouldStop: []backtest.Change{}}
	if found.Result, err = history.Import(c.Context(), store, request); err != nil {
		return err
	}
	unjudged := found.judge(store, request, meter)
	meter.clear()
	for _, d := range found.Damaged {
		remark(wording.Printable(d.Path + ": " + d.Reason))
	}
	if unjudged != nil {
		remark("the tasks were imported, but not judged: " + wording.Printable(unjudged.Error()))
	}
	if c.asJSON {
		return printJSON(found)
	}
	found.print(request.All)
	return nil
}

func historySources(names []string, in agents.Invocation) (sources []history.Source, err error) {
	for _, name := range names {
		if known := knownAgents(); !slices.Contains(known, name) {
			return nil, hints.Add(fmt.Errorf("guard knows no history of %q", name), "name "+wording.List(known, "or")+", or none for all of them")
		}
	}
	for _, agent := range agents.Known() {
		if len(names) == 0 || slices.Contains(names, agent.Name) {
			sources = append(sources, agent.History(in))
		}
	}
	return sources, nil
}

// judge puts the new tasks' commands and edits to today's rules.
func (h *importedHistory) judge(store *recorder.Store, request history.Request, meter *progress) error {
	if len(h.Tasks) == 0 {
		return nil
	}
	result, err := backtest.Run(store, backtest.Request{
		Tasks: h.Tasks, Here: request.Here, Policy: policy.Load, Absent: true,
		Progress: func(done int) { meter.show("judged", done, len(h.Tasks)) },
	})
	if err != nil {
		return err
	}
	h.Actions = result.Events
	for _, c := range slices.Concat(result.Stopped, result.Uncertain) {
		if c.After.Stops() {
			h.WouldStop = append(h.WouldStop, c)
		}
	}
	return nil
}

func (h importedHistory) print(all bool) {
	var first time.Time
	seen := false
	for _, found := range h.Agents {
		if line := describeFound(found); line != "" {
			printHanging(bold.paint(fmt.Sprintf("%-9s", found.Agent)), line)
			seen = true
		}
		if !found.First.IsZero() && (first.IsZero() || found.First.Before(first)) {
			first = found.First
		}
	}
	if !seen {
		h.printNothing(all)
	}
	if h.Elsewhere > 0 {
		fmt.Printf("Other projects have %s: add --all.\n", wording.Count(h.Elsewhere, "more session"))
	}
	if slices.ContainsFunc(h.Agents, func(f history.Found) bool { return f.Pruned > 0 }) {
		fmt.Println("--again brings back what was pruned.")
	}
	if len(h.Tasks) == 0 {
		return
	}
	h.printStops()
	scope := " --since " + first.Local().Format(time.DateOnly)
	if all {
		scope += " --all"
	}
	fmt.Printf("\nNext: guard report%s\n      guard rules backtest%s\n", scope, scope)
}

func (h importedHistory) printNothing(all bool) {
	if all {
		fmt.Println("No past sessions were found. guard looked in:")
	} else {
		fmt.Println("No past sessions of this project were found. guard looked in:")
	}
	for _, found := range h.Agents {
		fmt.Printf("  %-9s%s\n", found.Agent, wording.Printable(strings.Join(found.Homes, ", ")))
	}
}

func describeFound(f history.Found) string {
	var parts, counts []string
	add := func(list *[]string, n int, noun, after string) {
		if n > 0 {
			*list = append(*list, wording.Count(n, noun)+after)
		}
	}
	if f.Added+f.Updated > 0 {
		days := slices.Compact([]string{f.First.Local().Format("2 Jan 2006"), f.Last.Local().Format("2 Jan 2006")})
		add(&counts, f.Commands, "command", "")
		add(&counts, f.Edits, "edit", "")
		add(&counts, f.Rejections, "rejection", "")
		add(&counts, f.Interrupts, "interrupt", "")
		parts = append(parts, fmt.Sprintf("%s in %s, %s: %s", wording.Count(f.Added+f.Updated, "task"),
			wording.Count(f.Sessions, "session"),
			strings.Join(days, " to "), strings.Join(append(counts, wording.Short(f.Tokens.Input+f.Tokens.Output)+" tokens"), ", ")))
	} else if f.Unchanged+f.Recorded+f.Pruned > 0 {
		parts = append(parts, "nothing new")
	}
	add(&parts, f.Updated, "task", " updated")
	add(&parts, f.Unchanged, "session", " read before")
	add(&parts, f.Recorded, "task", " recorded by guard already")
	add(&parts, f.Pruned, "task", " older than a prune")
	return strings.Join(parts, "; ")
}

// printStops gives each rule a line, with its commonest deed.
func (h importedHistory) printStops() {
	if h.Actions == 0 {
		return
	} else if len(h.WouldStop) == 0 {
		fmt.Printf("\nToday's rules would have let all of %s pass.\n", wording.Count(h.Actions, "action"))
		return
	}
	deeds := slices.Clone(h.WouldStop)
	slices.SortStableFunc(deeds, func(a, b backtest.Change) int { return b.Times - a.Times })
	var rules []backtest.Change
	for _, c := range deeds {
		if at := slices.IndexFunc(rules, func(r backtest.Change) bool { return r.Rule == c.Rule && r.After == c.After }); at >= 0 {
			rules[at].Times += c.Times
			rules[at].TreeGone = rules[at].TreeGone || c.TreeGone
		} else {
			rules = append(rules, c)
		}
	}
	slices.SortStableFunc(rules, func(a, b backtest.Change) int { return cmp.Or(cmp.Compare(b.After, a.After), b.Times-a.Times) })
	fmt.Println("\n" + bold.paint("Of "+wording.Count(h.Actions, "action")+", today's rules would have stopped or asked about these"))
	columns, doubtful := pageColumns(), false
	for _, r := range rules {
		colour, name := yellow, wording.Clip(r.Rule, 22)
		if r.After == policy.Deny {
			colour = red
		}
		if r.TreeGone {
			name, doubtful = name+" *", true
		}
		fmt.Printf("  %s %4d× %-24s %s\n", colour.paint(fmt.Sprintf("%-4s", r.After)), r.Times, name,
			dim.paint(wording.Clip(r.Subject, columns-38)))
	}
	if doubtful {
		fmt.Println("* The verdict depends on files or git's state at the time; today's stood in for them.")
	}
}
