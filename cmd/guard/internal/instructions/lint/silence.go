package lint

import (
	"fmt"
	"slices"
	"strings"

	"guard/interceptors/files/glob"
	"guard/recorder/notes/document"
	"guard/recorder/notes/prose"
)

// Checks returns the name of every check.
func Checks() []string {
	return strings.Fields(`size budget vague stale-command stale-path repeated contradiction secret file-name hidden skill
		unreadable source-drift context-stale companion
		memory-expired memory-date memory-no-reason memory-no-scope memory-duplicate memory-size
		plan-no-goal plan-no-steps plan-no-progress plan-no-evidence plan-no-decisions`)
}

func (l *linter) silenced(f Finding) bool {
	if slices.Contains(l.Policy.Lint.Off, f.Check) || glob.Covers(l.Policy.Lint.Ignore, f.File) {
		return true
	}
	return slices.ContainsFunc(l.silencers(f), func(checks []string) bool { return len(checks) == 0 || slices.Contains(checks, f.Check) })
}

// misspelt says why a comment that was meant to silence a finding does not, or is "".
func (l *linter) misspelt(f Finding) string {
	for _, checks := range l.silencers(f) {
		if len(checks) > 0 && !slices.Contains(Checks(), checks[0]) {
			return fmt.Sprintf("; to silence it, write %s in the comment, not %s", f.Check, checks[0])
		}
	}
	return ""
}

// silencers returns the checks that are named by each comment that reaches a finding.
func (l *linter) silencers(f Finding) (named [][]string) {
	text := l.tree.Text(f.File)
	if !strings.Contains(text, "guard-lint") {
		return nil
	}
	const directive prose.Pattern = `(<!--|#)\s*guard-lint:?\s*ignore(-file)?\b((?:[ ,]+[a-z][a-z-]*[a-z])*)`
	lines := document.Lines(text)
	for i, line := range lines {
		raw := strings.TrimSpace(prose.Fold(line.Plain()))
		match := directive.Groups(raw)
		if match == nil {
			continue
		}
		if match[2] != "" || line.Number == f.Line || strings.HasPrefix(raw, match[0]) && covers(lines[i+1:], line, f.Line) {
			named = append(named, strings.Fields(strings.ReplaceAll(match[3], ",", " ")))
		}
	}
	return named
}

// covers reports whether a comment that stands alone reaches a line. It reaches
// the next one, or from outside a fenced block, all of that.
func covers(after []document.Line, comment document.Line, number int) bool {
	for len(after) > 0 && after[0].Kind == document.Blank {
		after = after[1:]
	}
	for _, line := range after {
		if line.Number == number {
			return line.Number == after[0].Number || line.Kind == document.Code
		}
		if line.Kind != document.Code || comment.Kind == document.Code {
			break
		}
	}
	return false
}
