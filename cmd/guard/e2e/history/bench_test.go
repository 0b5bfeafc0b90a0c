package history_test

import (
	"flag"
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/guardtest"
)

var megabytes = flag.Int("logs", 1000, "megabytes of logs for BenchmarkImport")

// BenchmarkImport runs the whole command, judging included, on logs of Claude's and Codex's.
// Like real ones, they have about 25 commands and edits in a megabyte, and are mostly what tools printed.
func BenchmarkImport(b *testing.B) {
	for b.Loop() {
		h := newHome(b)
		h.clock = h.clock.AddDate(0, -6, 0)
		for size, session := 0, 0; size < *megabytes<<20; session++ {
			name, records := benchSession(session)
			size += len(h.Read(h.log(name, records)))
		}
		for _, which := range []string{"first", "second"} {
			cmd, began := h.Command(guardtest.Binary(b), "import", "--history"), time.Now()
			if out, err := cmd.CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, out)
			}
			peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
			if runtime.GOOS == "darwin" {
				peak /= 1024
			}
			b.ReportMetric(time.Since(began).Seconds(), which+"-s")
			b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), which+"-cpu-s")
			b.ReportMetric(peak, which+"-MB")
		}
	}
}

func benchSession(n int) (name, records string) {
	source := strings.Repeat("\tif err := step(\"name\"); err != nil { return err }\n", 240)
	lines := []string{"go test ./pkg%d/...", "git diff --stat HEAD~%d", "rg -n name%d src | head", "sed -n 1,%dp README.md",
		"rm -f out%d.txt"}
	var out strings.Builder
	isCodex := n%3 == 0
	if name = claudeLog(fmt.Sprint(n)); isCodex {
		name = fmt.Sprint(".codex/sessions/2026/01/01/rollout-", n, ".jsonl")
		out.WriteString(codexLine("session_meta", fmt.Sprintf(`"id":"%d","cwd":"DIR"`, n)))
	}
	for step := range 16 {
		line, file := fmt.Sprintf(lines[step%len(lines)], n+step), fmt.Sprintf("src/file%d.go", (n+step)%300)
		if isCodex {
			if step%4 == 0 {
				out.WriteString(codexTurn(fmt.Sprint(step), "mend "+file))
			}
			out.WriteString(codexCall("shell_command", `{"command":"`+line+`"}`, "Exit code: 0\nOutput:\n"+source+source+source) +
				codexCount(step+1))
			continue
		}
		if step%4 == 0 {
			out.WriteString(asks("mend " + file))
		}
		out.WriteString(strings.Repeat(uses("Read", `{}`, `"content":`+quoted(source), `"toolUseResult":{"file":`+quoted(source)+`},`), 2))
		if out.WriteString(runs(line, 0)); step%2 == 0 {
			out.WriteString(writes(file, source[:2000]))
		}
	}
	return name, out.String()
}
