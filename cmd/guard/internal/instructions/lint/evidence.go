package lint

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// strength says how much more it takes to report something that is missing.
type strength int

const (
	// onceTracked may be no name of this project, as try/except is none. It is reported
	// only if git once had it, and the line is older than its removal.
	onceTracked strength = iota
	// whileNew is also reported on a line that is uncommitted, or newer than --since.
	whileNew
	// unlessRetold is reported unless the line was written after its removal.
	unlessRetold
	always
)

// claim is a line's mention of something that the project lacks.
type claim struct {
	Finding
	strength strength
	// name is what is missing. Claims with the same name and scope are one finding.
	name, scope string
	// places are the paths where it was looked for.
	places []string
	// lastHeld stands in for places where the name is no path. It returns the last revision that had it.
	lastHeld func(context.Context) string
	// ifRemoved replaces the message where git once had it.
	ifRemoved string
}

// reportClaims asks git about all the claims at once, and reports those that it bears out.
func (l *linter) reportClaims(ctx context.Context) {
	claims := slices.DeleteFunc(l.claims, func(c claim) bool { return l.silenced(c.Finding) })
	var places []string
	for _, c := range claims {
		places = append(places, c.places...)
	}
	ignored, held := l.tree.Ignored(ctx, places), l.tree.LastHeld(ctx, places)
	var proven []claim
	for _, c := range claims {
		if slices.ContainsFunc(c.places, func(place string) bool { return ignored[place] }) {
			continue
		}
		revision := ""
		if at := slices.IndexFunc(c.places, func(place string) bool { return held[place] != "" }); at >= 0 {
			revision = held[c.places[at]]
		} else if c.lastHeld != nil {
			revision = c.lastHeld(ctx)
		}
		if !l.proves(ctx, c, revision) {
			continue
		}
		if revision != "" && c.ifRemoved != "" {
			c.Message = c.ifRemoved
		}
		if c.Fix == "" {
			c.Fix = l.pathFix(c.File, c.name)
		}
		proven = append(proven, c)
	}
	l.findings = append(l.findings, summarised(merged(proven))...)
}

// proves weighs a claim, given the last revision that had what it names, or "".
func (l *linter) proves(ctx context.Context, c claim, revision string) bool {
	switch {
	case c.strength == always, c.strength == unlessRetold && revision == "":
		return true
	case revision == "HEAD", revision != "" && l.tree.HadLine(ctx, revision, c.File, c.Line):
		return true
	}
	return c.strength >= whileNew && !l.tree.HadLine(ctx, l.base, c.File, c.Line)
}

// merged makes one finding of the claims about one thing.
func merged(claims []claim) []Finding {
	type fault struct{ scope, name string }
	first, more := map[fault]int{}, map[int][]string{}
	var kept []Finding
	for _, c := range claims {
		at, seen := first[fault{c.scope, c.name}]
		switch {
		case !seen:
			first[fault{c.scope, c.name}], kept = len(kept), append(kept, c.Finding)
		case c.File != kept[at].File:
			more[at] = append(more[at], c.place())
		case c.Line != kept[at].Line:
			more[at] = append(more[at], fmt.Sprint("line ", c.Line))
		}
	}
	for at, places := range more {
		kept[at].Message += " (also at " + strings.Join(slices.Compact(places), ", ") + ")"
	}
	return kept
}

// summarised makes one finding of a file's stale paths, and one of its stale
// commands, where it has so many that the file is what needs rewriting.
func summarised(findings []Finding) (kept []Finding) {
	const most = 5
	groups := map[Finding][]Finding{}
	for _, f := range findings {
		kind := Finding{File: f.File, Check: f.Check, Severity: f.Severity}
		groups[kind] = append(groups[kind], f)
	}
	for _, group := range groups {
		if len(group) > most {
			slices.SortStableFunc(group, func(a, b Finding) int { return a.Line - b.Line })
			var faults []string
			for _, f := range group {
				faults = append(faults, fmt.Sprintf("line %d: %s", f.Line, f.Message))
			}
			group = group[:1]
			group[0].Message = fmt.Sprintf("the file is out of date in %d places: %s", len(faults), strings.Join(faults, "; "))
			group[0].Fix = "go through the file; if it describes another project, say so with " +
				"<!-- guard-lint: ignore-file " + group[0].Check + " -->"
		}
		kept = append(kept, group...)
	}
	return kept
}
