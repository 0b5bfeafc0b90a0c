package processes

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

func TestBothTablesTellWhoseAProcessIs(t *testing.T) {
	child := exec.Command("sleep", "60")
	child.Env = []string{SessionVariable + "=one"}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = child.Process.Kill(); _ = child.Wait() })
	tables := []func(int) (Process, bool){fromPS()}
	if runtime.GOOS == "linux" {
		tables = append(tables, fromProc)
	}
	for _, find := range tables {
		for session, want := range map[Session]int{{}: 1, {ID: "two"}: 1, {ID: "one"}: 0, {Root: os.Getpid()}: 0, {Root: os.Getppid()}: 0} {
			if got := session.others([]int{child.Process.Pid, 1 << 30}, find); len(got) != want || want == 1 && got[0].Name() != "sleep" {
				t.Errorf("%+v: got %v, want %d", session, got, want)
			}
		}
	}
}
