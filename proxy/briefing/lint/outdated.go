package lint

import (
	"fmt"
	"strconv"
	"strings"
)

// merged makes one finding of a stale path or command that a file names on
// several lines. The findings are in order.
func merged(findings []Finding) []Finding {
	type fault struct{ file, text string }
	first, more := map[fault]int{}, map[int][]string{}
	var kept []Finding
	for _, f := range findings {
		k := fault{f.File, strings.Replace(f.Message, "no longer exists", "does not exist", 1)}
		if at, seen := first[k]; seen && strings.HasPrefix(f.Check, "stale-") {
			more[at] = append(more[at], strconv.Itoa(f.Line))
			continue
		}
		first[k], kept = len(kept), append(kept, f)
	}
	for at, lines := range more {
		kept[at].Message += " (also on line " + strings.Join(lines, ", ") + ")"
	}
	return kept
}

// outdated makes one finding of a file's stale paths, and one of its stale
// commands, where it has so many that the file is what needs rewriting.
func outdated(findings []Finding) []Finding {
	const most = 5
	type kind struct {
		file, check string
		severity    Severity
	}
	groups := map[kind][]Finding{}
	for _, f := range findings {
		if k := (kind{f.File, f.Check, f.Severity}); f.Check == "stale-path" || f.Check == "stale-command" {
			groups[k] = append(groups[k], f)
		}
	}
	kept := []Finding{}
	for _, f := range findings {
		if group := groups[kind{f.File, f.Check, f.Severity}]; len(group) > most {
			if f != group[0] {
				continue
			}
			var faults []string
			for _, other := range group {
				faults = append(faults, fmt.Sprintf("line %d: %s", other.Line, other.Message))
			}
			f.Message = fmt.Sprintf("the file is out of date in %d places: %s", len(group), strings.Join(faults, "; "))
			f.Fix = "go through the file; if it describes another project, say so with <!-- guard-lint: ignore-file " + f.Check + " -->"
		}
		kept = append(kept, f)
	}
	return kept
}
