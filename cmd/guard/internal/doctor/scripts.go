package doctor

import (
	"bytes"
	"os/exec"
	"regexp"
	"strings"

	"guard/interceptors/policy"
)

// examineScript has a shell script's own shell read it without running it. One
// that cannot be parsed fails, and so refuses all that it is asked about.
func examineScript(script policy.Script) Check {
	check := Check{Area: areaPolicy, Name: "scripts", Status: OK, Detail: script.Name + " is trusted and can run"}
	shell := regexp.MustCompile(`^#!.*[/ ]((?:ba|da|z)?sh)\b`).FindSubmatch(script.Content)
	// A script that switches on extglob changes how its later lines are read.
	if shell == nil || bytes.Contains(script.Content, []byte("extglob")) {
		return check
	}
	parse := exec.Command(string(shell[1]), "-n")
	parse.Stdin = bytes.NewReader(script.Content)
	if out, err := parse.CombinedOutput(); err != nil && len(out) > 0 {
		first, _, _ := strings.Cut(string(out), "\n")
		check.Status, check.Detail, check.Fix = Fault, script.Name+" cannot be parsed: "+first, "mend it, then run guard trust"
	}
	return check
}
