package policy_test

import (
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// screenAgent has the screen, and does not end a hook at Ctrl-C.
const screenAgent = `#!/bin/sh
stty raw -echo; printf '\033]2;own title\007drawn'
hook() { echo "{\"hook_event_name\":\"$1\",\"cwd\":\"$PWD\",\"prompt\":\"work\"$2}" | guard hook claude; }
hook UserPromptSubmit >/dev/null
hook PreToolUse ',"tool_name":"Bash","tool_input":{"command":"echo 1 >new.txt"}'
echo 1 >new.txt
echo "stop gave <$(hook Stop)>"
`

func TestRunningCheckIsShownAndInterruptEndsIt(t *testing.T) {
	p := guardtest.New(t)
	p.Write(".guard/policy.toml", "[done]\nchecks = 'sleep 600'\n")
	p.Write(p.Bin+"/claude", screenAgent)
	p.Commit("Start")
	window := guardtest.OnTerminal(t, p.Command(guardtest.Binary(t), "--trust", "claude"), 120, 30)
	const title = "\x1b]2;guard: running the check `sleep 600`"
	window.Until("the title", func() bool { return strings.Contains(window.Output(), title) })
	window.Type("\x03")
	if status := window.Wait().ExitStatus(); status != 0 {
		t.Errorf("status %d", status)
	}
	_, after, _ := strings.Cut(window.Output(), title)
	if !strings.Contains(after, "stop gave <>") || !strings.Contains(after, "\x1b]2;own title") || strings.Contains(after, "not done") {
		t.Errorf("after the title came %q", after)
	}
	p.Guard("show").Expect(0).Says("interrupted")
}
