// Package speed_test holds the benchmarks that need a real agent, and the tests of what guard does only to be quick.
package speed_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"guard/cmd/guard/e2e/harness/agenttest"
	"guard/cmd/guard/e2e/harness/guardtest"
	"guard/cmd/guard/e2e/harness/scripted"
)

func TestMain(m *testing.M) { guardtest.Main(m) }

const (
	prompt = "raise the numbers"
	// Each file takes five tool calls.
	editedFiles = 10
)

// BenchmarkCodexTask has Codex do one task with guard and without, in turn, and reports the medians.
func BenchmarkCodexTask(b *testing.B) {
	p := guardtest.New(b)
	p.Write("AGENTS.md", "Run the tests before you finish.\n")
	for i := range 500 {
		p.Write(fmt.Sprintf("src/d%d/f%d.js", i%10, i), fmt.Sprintf("export const n = %d;\n", i))
	}
	p.Commit("start")
	codex := agenttest.New(p, "codex")
	codex.Model.On(prompt, task(p)...)

	underGuard := append([]string{"codex"}, codex.Headless(prompt)...)
	// A first launch makes Codex's home and guard's record, and has guard ask Codex about its hooks.
	codex.Guard(codex.Headless("do nothing")...).Expect(0)
	var guarded, bare []time.Duration
	for b.Loop() {
		guarded = append(guarded, work(p, codex.Command("guard", underGuard...)))
		bare = append(bare, work(p, codex.Command("codex", codex.Headless(prompt)...)))
	}
	b.ReportMetric(median(guarded), "guarded-ns")
	b.ReportMetric(median(bare), "bare-ns")
	b.ReportMetric(0, "ns/op")
}

// task is 30 commands that read, 10 that write, and 10 patches.
func task(p *guardtest.Project) (steps []scripted.Step) {
	for i := range editedFiles {
		file, before := fmt.Sprintf("src/d%d/f%d.js", i%10, i), fmt.Sprintf("export const n = %d;\n", i)
		steps = append(steps,
			scripted.Run(fmt.Sprintf("grep -rn 'n = %d;' src | head -20", i)),
			scripted.Run("sed -n 1,80p "+file),
			scripted.Edit(p.Path(file), before, before+"export const raised = n + 1;\n"),
			scripted.Run(fmt.Sprintf("mkdir -p test && cp %s test/f%d.test.js", file, i)),
			scripted.Run("git status --short && git diff --stat"))
	}
	return append(steps, scripted.Say("done"))
}

// work runs the task, sees that all of it was done, and takes it back.
func work(p *guardtest.Project, cmd *exec.Cmd) time.Duration {
	began := time.Now()
	result := p.Run(cmd)
	passed := time.Since(began)
	result.Expect(0).Omits("guard: refused", "guard: warning")
	if changes := p.Git("status", "--short", "-uall"); strings.Count(changes, ".js") != 2*editedFiles {
		p.T.Fatalf("the task left these changes:\n%s\n%s", changes, result.Stderr)
	}
	p.Git("checkout", "-q", ".")
	p.Git("clean", "-qfd")
	return passed
}

func median(all []time.Duration) float64 {
	return float64(slices.Sorted(slices.Values(all))[len(all)/2])
}
