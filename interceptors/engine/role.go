package engine

import (
	"cmp"
	"fmt"
	"strings"

	"guard/interceptors"
	"guard/interceptors/policy"
)

// confine keeps a write in the project within the paths of each role in force.
func (j *judgement) confine(c *change) error {
	if j.config.Role == "" && j.action.Role == "" || c.zone != inProject || c.entry.Output || c.entry.Incidental || isInGitFolder(c.rel) {
		return nil
	}
	// A folder is no change that git would see, and guard keeps the shared
	// memory and plans on every role's behalf.
	if c.cmd != nil && c.cmd.Program == "mkdir" || j.byGuard() {
		return nil
	}
	// The audit sees only the result, and so cannot tell that guard made it.
	if j.action.Interceptor == interceptors.Audit && (c.rel == "MEMORY.md" || strings.HasPrefix(c.rel, "docs/plans/")) {
		return nil
	}
	return cmp.Or(j.confineTo(j.config.Role, c), j.confineTo(j.action.Role, c))
}

func (j *judgement) confineTo(role string, c *change) error {
	paths, known := j.rules.roles[role]
	if !known || paths.Match(c.globPath()) {
		return nil
	}
	// A cached answer may not know yet that the path is ignored.
	if j.quick {
		return ErrMustWait
	}
	why := fmt.Sprintf("the role %s may change nothing in the project", role)
	if globs := j.config.Policy.Roles[role].Paths; len(globs) > 0 {
		why = fmt.Sprintf("the role %s may change only %s", role, strings.Join(globs, ", "))
	}
	j.add(c.cmd, j.about(interceptors.Match{
		Rule: interceptors.RuleRole, Decision: policy.Deny, Why: why,
		Instead: "keep to those paths, and say what you need changed elsewhere",
	}, c))
	return nil
}
