package lint

import (
	"context"
	"path"
	"slices"

	"guard/cmd/guard/internal/instructions/tree"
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
	// own is set on a path in a folder beside the file.
	own bool
	// places are the paths where it was looked for.
	places []string
	// lastHeld stands in for places where the name is no path. It returns the last revision that had it.
	lastHeld func(context.Context) string
	// ifRemoved replaces the message where git once had it.
	ifRemoved string
}

// reportClaims asks git about all the claims at once, and reports those that it bears out.
func (l *linter) reportClaims(ctx context.Context) {
	var places []string
	for _, c := range l.claims {
		places = append(places, c.places...)
	}
	ignored, held := l.tree.Ignored(ctx, places), l.tree.LastHeld(ctx, places)
	var proven []Finding
	subjects := map[Finding]string{}
	for _, c := range l.claims {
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
		proven, subjects[c.Finding] = append(proven, c.Finding), c.scope+" "+c.name
	}
	proven = l.gathered(proven, 1, func(f Finding) string { return subjects[f] })
	// With so many, the file is what needs rewriting.
	l.findings = append(l.findings, l.gathered(proven, 5, func(f Finding) string { return f.File + f.Check + string(f.Severity) })...)
}

// proves weighs a claim, given the last revision that had what it names, or "".
func (l *linter) proves(ctx context.Context, c claim, revision string) bool {
	// Most skills are copied in with no mark of it, and may speak of any project.
	if path.Base(c.File) == tree.Skill && !c.own {
		c.strength = min(c.strength, whileNew)
	}
	switch {
	case c.strength == always, c.strength == unlessRetold && revision == "":
		return true
	case revision == "HEAD", revision != "" && l.tree.HadLine(ctx, revision, c.File, c.Line):
		return true
	}
	return c.strength >= whileNew && !l.tree.HadLine(ctx, l.base, c.File, c.Line)
}
