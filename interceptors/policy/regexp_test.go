package policy

import "testing"

func TestEachBuiltInExpressionCompiles(t *testing.T) {
	found := 0
	for _, rule := range builtins().rules {
		for _, re := range []*Regexp{rule.Input, rule.Adds, rule.Removes} {
			if re == nil {
				continue
			}
			if found++; re.Compiled().String() != re.String() {
				t.Errorf("%s: %s was compiled as %s", rule.ID, re, re.Compiled())
			}
		}
	}
	if found == 0 {
		t.Error("the packs have no expression")
	}
}
