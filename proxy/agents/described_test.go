package agents

import (
	"errors"
	"testing"

	"guard/interceptors/policy"
)

func TestAWrongDialectIsAFaultInThePolicy(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	for dialect, hint := range map[string]string{
		"cluade": `did you mean "claude"?`,
		"other":  "use one of codex, claude, gemini, opencode, copilot",
	} {
		write(t, policy.UserFile(), "[agent.mine]\ndialect = \""+dialect+"\"\n")
		_, _, err := policy.LoadUser()
		fault, ok := errors.AsType[*policy.Error](err)
		if !ok || fault.Error() != policy.UserFile()+`:2:11: unknown dialect "`+dialect+`"` || fault.Hint() != hint {
			t.Errorf("%s: %#v", dialect, err)
		}
	}
}
