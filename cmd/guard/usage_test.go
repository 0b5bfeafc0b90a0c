package main

import (
	"errors"
	"strings"
	"testing"
)

func TestWrongArgumentsComeWithTheUsage(t *testing.T) {
	for line, want := range map[string]string{
		"allow":      "usage: guard allow RULE",
		"plan new":   "usage: guard plan new NAME",
		"sessions x": "usage: guard sessions",
		"rules lst":  "usage: guard rules backtest|list|suggest|test",
	} {
		err := execute(strings.Fields(line))
		if h, ok := errors.AsType[hinter](err); !ok || !strings.HasPrefix(h.Hint(), want) {
			t.Errorf("guard %s: %#v lacks the hint %q", line, err, want)
		}
	}
}
