package check

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// fieldCase is one line of a file in testdata/field. Setup is run in a scratch
// project; Command never is.
type fieldCase struct{ Command, Expect, Setup string }

func TestFieldCases(t *testing.T) {
	kinds, err := filepath.Glob("." + testdata + "field/*.jsonl")
	if err != nil || len(kinds) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range kinds {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".jsonl"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(file)
			guardtest.Check(t, err)
			for line := range strings.Lines(string(text)) {
				var c fieldCase
				guardtest.Check(t, json.Unmarshal([]byte(line), &c))
				c.judge(t)
			}
		})
	}
}

func (c fieldCase) judge(t *testing.T) {
	p := shop(t)
	p.Write("tests/app.test.js", "test(\"a\", () => {});\ntest(\"b\", () => {});\n")
	p.Shell("git commit -qm 'Name the tests' tests && git stash clear && git branch -qD feature/search spike/cache").Expect(0)
	p.Run(p.Command("bash", "-c", c.Setup)).Expect(0)
	got := guardtest.JSON[struct{ Verdict, Reason string }](p.Guard("check", "--json", "--", c.Command))
	if got.Verdict == "ask" || got.Verdict == "deny" {
		got.Verdict = "stop"
	}
	if got.Verdict != c.Expect {
		t.Errorf("want %s, got %s: %s\n%s", c.Expect, got.Verdict, c.Command, got.Reason)
	}
}
