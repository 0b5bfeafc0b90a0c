package main

import (
	"bytes"
	"log"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// codex runs a Go benchmark, since only the tests' harness may start a real agent: it cuts it off from the network.
func (b *bench) codex() {
	cmd := exec.Command("go", "test", "-run=^$", "-bench=CodexTask", "-benchtime=3x", "-v", "./cmd/guard/e2e/speed")
	cmd.Env = append(cmd.Environ(), "GUARD_TEST_BINARY="+b.work+"/bin/guard")
	output, err := cmd.CombinedOutput()
	if err == nil && bytes.Contains(output, []byte("--- SKIP")) {
		log.Printf("the Codex task was left out:\n%s", output)
		return
	}
	metric := func(name string) time.Duration {
		found := regexp.MustCompile(`(\d+) ` + name + `-ns`).FindSubmatch(output)
		if err != nil || found == nil {
			log.Fatalf("the Codex task did not run:\n%s", output)
		}
		return time.Duration(must(strconv.ParseInt(string(found[1]), 10, 64)))
	}
	timeRow("A real Codex task of 50 commands and edits, against the scripted model", "without guard", 1.25,
		metric("guarded"), metric("bare"))
}
