package kernel_test

import (
	"encoding/xml"
	"maps"
	"testing"

	"guard/cmd/guard/e2e/harness/guardtest"
)

// pythonResults runs CPython's tests of the calls that guard intercepts, and returns how each ended.
func pythonResults(t *testing.T, wrapper string) map[string]string {
	p := newProject(t, "").unprivileged()
	const python = "/usr/bin/python3"
	if p.bare(python+" -c 'import test.test_os'").Status != 0 {
		guardtest.Missing(t, "CPython's test suite")
	}
	ran := p.bare(wrapper + python + " -B -m test --junit-xml $PWD/../results.xml test_os test_shutil test_posix </dev/null")
	var report struct {
		Cases []struct {
			Name     string `xml:"name,attr"`
			Outcomes []struct {
				XMLName xml.Name
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	guardtest.Check(t, xml.Unmarshal([]byte(p.Read("../results.xml")), &report))
	results := map[string]string{}
	for _, c := range report.Cases {
		results[c.Name] = "passed"
		for _, outcome := range c.Outcomes {
			if kind := outcome.XMLName.Local; kind == "error" || kind == "failure" {
				results[c.Name] = kind
				t.Logf("%s%s: %s", wrapper, c.Name, outcome.Text)
			} else if kind == "skipped" {
				results[c.Name] = kind
			}
		}
	}
	if len(results) < 500 {
		t.Fatalf("only %d tests ran:\n%s%s", len(results), ran.Stdout, ran.Stderr)
	}
	return results
}

func TestCPythonsTestsEndAsTheyDoBare(t *testing.T) {
	t.Parallel()
	bare, guarded := pythonResults(t, ""), pythonResults(t, "guard run -- ")
	t.Logf("%d tests", len(bare))
	if maps.Equal(bare, guarded) {
		return
	}
	for name, want := range bare {
		if guarded[name] != want {
			t.Errorf("%s: %s bare, but %q under guard", name, want, guarded[name])
		}
	}
	t.Errorf("%d tests ran bare, and %d under guard", len(bare), len(guarded))
}
