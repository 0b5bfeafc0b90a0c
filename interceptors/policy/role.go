package policy

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// CheckRole returns an error that lists the known roles, unless role is one or "".
func (p *Policy) CheckRole(role string) error {
	if _, known := p.Roles[role]; known || role == "" {
		return nil
	}
	if len(p.Roles) == 0 {
		return fmt.Errorf("unknown role %q: the policy has no [role.NAME] table", role)
	}
	return fmt.Errorf("unknown role %q: the roles are %s", role, strings.Join(slices.Sorted(maps.Keys(p.Roles)), ", "))
}
