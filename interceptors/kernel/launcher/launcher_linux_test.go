package launcher_test

import (
	"os/exec"
	"strings"
	"testing"

	"guard/interceptors/kernel/launcher"
)

// An import can move this package behind every library, and nothing but time would show it.
func TestTheLauncherRunsBeforeTheLibrariesInitialise(t *testing.T) {
	// Its channel is an empty standard input, so it gets no filter and no order.
	cmd := &exec.Cmd{Path: launcher.OwnBinary, Args: []string{launcher.Name, "0", "0"}, Env: []string{"GODEBUG=inittrace=1"}}
	out, _ := cmd.CombinedOutput()
	trace := string(out)
	if cmd.ProcessState.ExitCode() != 125 || !strings.Contains(trace, "init runtime @") {
		t.Fatalf("%v\n%s", cmd.ProcessState, trace)
	}
	// Nearly every library needs one of these.
	for _, name := range []string{"os", "time", "unicode"} {
		if strings.Contains(trace, "init "+name+" @") {
			t.Errorf("%s was initialised", name)
		}
	}
}
