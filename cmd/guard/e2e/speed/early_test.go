package speed_test

import (
	"regexp"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// hooksScript makes one call to start whatever is needed, and traces the initialisation of two more.
const hooksScript = `
call() {
	guard hook claude $1 <<<'{"hook_event_name":"PreToolUse","session_id":"s","cwd":"'$PWD'","tool_name":"Bash",
		"tool_input":{"command":"'$2'"}}'
}
call "$1" ls >/dev/null
echo "passed: [$(GODEBUG=inittrace=1 call "$1" ls)]"
GODEBUG=inittrace=1 call "$1" yarn
guard hook claude $1 <<<'{"hook_event_name":"SessionEnd","session_id":"s"}'
`

// An import added to package early can move it behind every library, and nothing but time would show it.
func TestAHookIsAnsweredBeforeTheLibrariesInitialise(t *testing.T) {
	for kind, line := range map[string]string{"launched": "guard run -- bash hooks.sh", "installed": "bash hooks.sh --everywhere"} {
		t.Run(kind, func(t *testing.T) {
			p := guardtest.New(t)
			p.Write(".guard/policy.toml", "[[rule]]\nid = 'no-yarn'\ncommand = 'yarn'\n")
			p.Write("hooks.sh", hooksScript)
			result := p.Shell(line).Expect(0).Says("passed: []", `"deny"`, "no-yarn", "init runtime @")
			for _, match := range regexp.MustCompile(`(?m)^init (\S+) @`).FindAllStringSubmatch(result.Stderr, -1) {
				name := match[1]
				// Nearly every library needs os or time. The launcher comes as early as the hook, and only looks at its arguments.
				if name == "os" || name == "time" || strings.HasPrefix(name, "guard/") && name != "guard/interceptors/kernel/launcher" {
					t.Errorf("%s was initialised", name)
				}
			}
		})
	}
}

func TestAHookThatIsNotAnsweredEarlyLosesNoInput(t *testing.T) {
	p := guardtest.New(t)
	p.Write(".guard/policy.toml", "[[rule]]\nid = 'no-yarn'\ncommand = 'yarn'\n")
	p.Write(p.Base+"/large.json", `{"hook_event_name":"PreToolUse","cwd":"`+p.Dir+`","padding":"`+strings.Repeat("x", 3<<20)+
		`","tool_name":"Bash","tool_input":{"command":"yarn"}}`)
	p.Guard("run", "--", "sh", "-c", "cat ../large.json | guard hook claude").Expect(0).Says("no-yarn")
	p.Guard("run", "--", "sh", "-c", "echo {} | guard hook nobody").Expect(2).Says("no hook dialect")
}
