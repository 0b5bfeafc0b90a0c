package lint

import (
	"fmt"
	"strings"
)

// merged makes one finding of a stale path or command that a file names on
// several lines, and of a wrong package manager that several files name. The
// findings are in order.
func merged(findings []Finding) []Finding {
	type fault struct{ file, text string }
	first, more := map[fault]int{}, map[int][]string{}
	var kept []Finding
	for _, f := range findings {
		k := fault{f.File, strings.Replace(f.Message, "no longer exists", "does not exist", 1)}
		if strings.HasPrefix(f.Message, wrongManagerPrefix) {
			k.file = string(f.Severity)
		}
		if at, seen := first[k]; seen && strings.HasPrefix(f.Check, "stale-") {
			place := fmt.Sprint("line ", f.Line)
			if f.File != kept[at].File {
				place = fmt.Sprintf("%s:%d", f.File, f.Line)
			}
			more[at] = append(more[at], place)
			continue
		}
		first[k], kept = len(kept), append(kept, f)
	}
	for at, places := range more {
		kept[at].Message += " (also at " + strings.Join(places, ", ") + ")"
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
