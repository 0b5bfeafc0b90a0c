package agents_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

// bytesPerCall runs a Codex task of commands, and returns the size of the events from the first of them on.
// Numbers and the index take about 60 bytes a row.
func bytesPerCall(w workshop, calls int) int {
	var steps []scripted.Step
	for i := range calls {
		steps = append(steps, scripted.Run(fmt.Sprintf("sh inner.sh | head -%d", i+1)))
	}
	w.Write("inner.sh", "uname\n")
	w.agent.Model.On(work, append(steps, scripted.Say("done"))...)
	w.agent.Guard(w.agent.Headless(work)...).Expect(0)
	const query = `SELECT sum(60 + length(task || interceptor || op || verdict || dir || path || line || argv || under || note))
		FROM events WHERE seq >= (SELECT min(seq) FROM events WHERE interceptor = 'hook' AND op = 'run')`
	out := w.Run(w.Command(guardtest.Tool(w.T, "sqlite3"), "-cmd", ".timeout 60000", w.Home+"/.local/share/guard/guard.db",
		query)).Expect(0).Stdout
	size, err := strconv.Atoi(strings.TrimSpace(out))
	guardtest.Check(w.T, err)
	return size / calls
}

func TestCodexsSandboxStaysOutOfTheRecordAndBacktestsSeeInside(t *testing.T) {
	w := newWorkshop(t, "codex")
	size := bytesPerCall(w, 6)
	t.Logf("%d bytes a call", size)
	if size > 2<<10 {
		t.Errorf("a tool call takes %d bytes", size)
	}
	w.Write(".guard/policy.toml", rules+"\n[[rule]]\nid = \"no-uname\"\ncommand = [\"uname\"]\nwhy = \"only a script runs it\"\n")
	w.Guard("rules", "backtest").Says("no-uname")
}
