package lint

import (
	"fmt"
	"strings"
)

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
